import json
import subprocess
import sys
from pathlib import Path

import pytest

from dialog_latent.commands.main import main
from dialog_latent.settings import config_folder


def test_allennlps_own_command_predicts_in_any_folder(cgan_archive, tmp_path):
    (tmp_path / "in.jsonl").write_text('\ufeff{"context": "Café?", "num_responses": 2}\r\n\r\n')
    allennlp = Path(sys.executable).with_name("allennlp")
    options = ["--include-package", "dialog_latent", "--output-file", "out.jsonl"]
    subprocess.run(
        [allennlp, "predict", cgan_archive, "in.jsonl", *options], cwd=tmp_path, check=True
    )
    output = json.loads((tmp_path / "out.jsonl").read_text())
    assert output["context"] == "Café?" and len(output["responses"]) == 2


def test_a_bad_line_is_named_before_any_output_is_lost(cgan_archive, tmp_path, capsys):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"context": "Hi"}\n\n{"context": ""}\n')
    output.write_text("precious")
    assert main(["predict", str(cgan_archive), str(source), "--output-file", str(output)]) == 1
    assert f'error: {source}, line 3: "context" is empty' in capsys.readouterr().err
    assert output.read_text() == "precious"


def test_help_and_inspect_do_not_import_torch():
    code = "from dialog_latent.commands import fit, inspect, main\n"
    code += "import sys; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("path", sorted(config_folder().rglob("*.jsonnet")), ids=lambda p: p.stem)
def test_every_config_takes_the_corpus_as_a_setting(config, path):
    assert config(str(path))["dataset_reader"]["type"] == "sample"
    own = config(str(path), data="my.csv")
    assert (own["dataset_reader"]["type"], own["train_data_path"]) == ("custom", "my.csv#train")
    with pytest.raises(RuntimeError, match="would ignore DIALOG_DATA"):
        config(str(path), data="my.csv", corpus="sample")
