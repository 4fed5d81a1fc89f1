import runpy
from pathlib import Path

import dialog_latent

ROOT = Path(__file__).parents[2]
SMALL = {"size": "tiny", "overrides": {"validation_dataset_reader.max_instances": 8}}


def test_the_tour_runs_with_less_training(tmp_path, monkeypatch):
    fit = dialog_latent.fit

    def briefly(data, folder, **options):
        return fit(data, folder, **options | {"epochs": 1} | ({} if data else SMALL))

    monkeypatch.setattr(dialog_latent, "fit", briefly)
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(ROOT / "examples/tour.py"))
    assert [len(each) for each in made["replies"]] == [5, 5]
    assert len(made["scores"]) == 3 and max(made["scores"]) < 0
    assert made["distances"][0] == 0 < made["distances"][2]
    assert 0 <= made["measured"]["bleu_max"] <= 1
    assert "rooibos" in made["tuned"]._model.vocab.get_token_to_index_vocabulary()
