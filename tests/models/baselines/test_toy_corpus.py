"""Every baseline learns a corpus in which the right reply depends on the context."""

import json
from collections import Counter

import pytest

import dialog_latent

THINGS = [("sky", "high", "blue"), ("grass", "soft", "green"), ("snow", "cold", "white")]
SINGLE_TURN = ["retrieval", "seq2seq", "seq2seq_mmi", "wed_s"]
MULTI_TURN = ["hred", "vhred", "cvae", "cvae_co", "vhcr", "dialogwae", "dialogwae_gmp"]


def dialog(thing, remark, colour):
    """The last reply depends on the first turn, not on the query before it."""
    return [f"look at the {thing}", f"so {remark}", "what colour", f"it is {colour}"]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    for split, repeats in {"train": 100, "validation": 1, "test": 1}.items():
        lines = [json.dumps({"turns": dialog(*each)}) for each in THINGS] * repeats
        (folder / f"{split}.jsonl").write_text("\n".join(lines))
    return folder


@pytest.mark.parametrize("name", SINGLE_TURN + MULTI_TURN)
def test_the_reply_follows_the_context(train, toy, name):
    faster = {"trainer.num_epochs": 8, "trainer.optimizer.lr": 0.01, "data_loader.batch_size": 48}
    if name in ("vhred", "cvae", "vhcr"):
        faster["model.kl_weight.steps"] = 20
    if name.startswith(("wed", "dialogwae")):  # Their priors learn slowly.
        faster |= {"trainer.num_epochs": 20, "trainer.optimizer.lr": 0.003}
    predictor = dialog_latent.load(train(f"baselines/{name}", faster, data=toy))
    for thing in THINGS:
        turns = dialog(*thing)
        for length in (1, 3) if name in MULTI_TURN else (1,):
            replies = predictor.reply(turns[:length], num_responses=3 if "seq2seq" in name else 21)
            assert Counter(replies).most_common(1)[0][0] == turns[length]
