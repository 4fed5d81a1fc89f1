"""Every baseline learns a corpus in which the right reply depends on the context."""

import json

import pytest

import dialog_latent

# The last reply depends on the earlier turns, not on the query before it.
DIALOGS = [
    ["look at that sky", "so high", "what colour", "blue"],
    ["grass grows here", "very soft", "what colour", "green"],
]
SINGLE_TURN = ["retrieval", "seq2seq", "seq2seq_mmi", "wed_s"]
MULTI_TURN = ["hred", "vhred", "cvae", "cvae_co", "vhcr", "dialogwae", "dialogwae_gmp"]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for split, repeats in {"train": 240, "validation": 1, "test": 1}.items():
        lines = [json.dumps({"turns": turns}) for turns in DIALOGS] * repeats
        (folder / f"{split}.jsonl").write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize("name", SINGLE_TURN + MULTI_TURN)
def test_the_reply_follows_the_context(train, toy, name):
    faster = {"trainer.num_epochs": 4, "trainer.optimizer.lr": 0.005, "data_loader.batch_size": 36}
    faster["validation_data_path"] = None  # Keeps the last epoch.
    if name in ("vhred", "cvae", "vhcr"):
        faster["model.kl_weight.steps"] = 20
    if name.startswith(("wed", "dialogwae")):  # Their priors learn slowly.
        faster["trainer.num_epochs"] = 12
    if name.startswith("dialogwae"):  # Prior and critic must keep up with the autoencoder.
        faster["trainer.optimizer.parameter_groups.0.1.lr"] = 0.001
    predictor = dialog_latent.load(train(f"baselines/{name}", faster, data=toy))
    for turns in DIALOGS:
        for length in (1, 3) if name in MULTI_TURN else (1,):
            assert predictor.reply(turns[:length], diversity=0)[0] == turns[length]
