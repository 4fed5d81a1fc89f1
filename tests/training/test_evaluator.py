import json

import pytest
from allennlp.commands.evaluate import evaluate_from_archive

from dialog_latent.commands.main import main


def test_score_and_any_batch_size_give_evaluates_numbers(cgan_archive, tmp_path, capsys):
    files = [tmp_path / "one.jsonl", tmp_path / "many.jsonl"]
    one, many = (
        evaluate_from_archive(cgan_archive, "#test", None, str(file), batch_size)
        for file, batch_size in zip(files, (1, 50), strict=True)
    )
    for key in ("loss", "perplexity", "unknown_rate"):  # Only the model can compute these.
        assert one.pop(key) == pytest.approx(many.pop(key), rel=1e-6)
    assert one == many
    assert len(files[0].read_text().splitlines()) == 122
    assert '"signature": "data:' in capsys.readouterr().out

    training = str(cgan_archive.parent / "assets" / "ngrams.npz")
    main(["score", str(files[0]), "--json", "--ngram-model", training])
    scored = json.loads(capsys.readouterr().out)
    assert {key: scored[key] for key in one} == pytest.approx(one, abs=1e-12)
