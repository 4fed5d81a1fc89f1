"""Every packaged config trains, evaluates and predicts on a GPU."""

import json
import math
from pathlib import Path

import pytest

import dialog_latent
from dialog_latent.commands.main import main
from dialog_latent.settings import config_folder

CORPUS = Path(__file__).parents[2] / "fixtures" / "format1" / "corpus"
FILES = sorted(config_folder().rglob("*.jsonnet"))
CONFIGS = [path.relative_to(config_folder()).with_suffix("").as_posix() for path in FILES]
CONFIGS.remove("multi_gpu")  # Its workers are other processes, and need four GPUs.
SHORT = {"trainer.num_epochs": 1, "data_loader.batch_size": 16}


@pytest.fixture
def trained(gpu, config, train):
    """Trains a config on the GPU, and its stage 1 before it."""
    # `train` shares the archive of equal configs, so each kind of device has a seed of its own.
    overrides = {**SHORT, "random_seed": 101 if gpu else 102}

    def archive(name):
        is_stage_two = config(name, vae="?")["model"].get("pretrained_file", None) == "?"
        vae = archive(Path(name).with_name("vae").as_posix()) if is_stage_two else ""
        return train(name, overrides, data=CORPUS, vae=vae)

    return archive


@pytest.mark.parametrize("name", CONFIGS)
def test_train_evaluate_and_predict(trained, tmp_path, name):
    archive, output = str(trained(name)), tmp_path / "output.json"
    options = ["--cuda-device", "0", "--output-file", str(output)]
    few = {"model.replies": {"num_responses": 3, "max_length": 10}}
    replies = hasattr(model := dialog_latent.load(archive), "reply")
    assert model._model.device.type == "cuda"

    overrides = ["--overrides", json.dumps(few if replies else {})]
    assert main(["evaluate", archive, f"{CORPUS}#test", *options, *overrides]) == 0
    metrics = json.loads(output.read_text())
    assert math.isfinite(metrics["asl" if replies else "nll"])

    request = {"context": ["Hello.", "Where can I find the rice?"]} if replies else {"sample": 3}
    (tmp_path / "input.jsonl").write_text(json.dumps(request))
    assert main(["predict", archive, str(tmp_path / "input.jsonl"), *options, *overrides]) == 0
    assert len(json.loads(output.read_text())["responses" if replies else "sentences"]) == 3


@pytest.mark.parametrize("name", ["vae", "baselines/hred"])
def test_training_takes_the_gpu_unasked(gpu, untrained, name):
    assert untrained(name, data=CORPUS).model.device.type == "cuda"


@pytest.mark.parametrize(
    "name", [each for each in CONFIGS if Path(each).name not in ("vae", "retrieval")]
)
def test_no_decoding_step_waits_for_the_host(trained, count_waits, name):
    """Finished replies are dropped between steps, but only after every eighth."""
    model = dialog_latent.load(trained(name))

    def waits(steps):
        options = {"num_responses": 3, "min_length": steps, "max_length": steps}
        return count_waits(lambda: model.reply(["Hello.", "Is it free?"], **options))

    few = waits(2)
    assert not waits(7) - few
