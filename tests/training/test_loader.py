import numpy as np
import torch

from dialog_latent.dataset_readers.dialog_reader import CustomReader, SampleReader
from dialog_latent.training.loader import DialogLoader


def loader(**options):
    return DialogLoader(SampleReader(unit="utterances"), "#train", **options)


def test_each_epoch_has_every_instance_in_new_length_grouped_batches():
    grouped = loader(batch_size=32, shuffle=True, group_by_length=True)
    first, second = ([batch["utterances"] for batch in grouped] for _ in range(2))
    assert len(first) == len(grouped) and max(map(len, first)) <= 32
    assert sorted(u.text for batch in first for u in batch) == sorted(map(str, grouped.fields))
    assert list(map(str, first[0])) != list(map(str, second[0]))
    within = np.mean([np.std([len(u) for u in batch]) for batch in first])
    assert within < 0.3 * np.std([len(u) for u in grouped.fields])


def test_batches_of_long_sentences_are_smaller(tmp_path):
    lines = [f"{'la ' * length}{n}" for length in (5, 159) for n in range(100)]
    (tmp_path / "train.txt").write_text("\n".join(lines))
    for split in ("validation", "test"):
        (tmp_path / f"{split}.txt").write_text(f"Hello.\n{split}")
    reader = CustomReader(unit="utterances")
    grouped = DialogLoader(reader, f"{tmp_path}#train", 40, shuffle=True, group_by_length=True)
    batches = [batch["utterances"] for batch in grouped]
    assert sum(map(len, batches)) == 200 and len(batches) == len(grouped)
    assert max(sum(map(len, batch)) for batch in batches) <= 40 * 44


def test_random_numbers_depend_only_on_the_place_in_the_run():
    steady, disturbed = (loader(batch_size=500, shuffle=True, players=["a", "b"]) for _ in range(2))
    draws = [float(torch.rand(())) for _ in steady]
    assert len(set(draws)) == len(steady) == 10
    assert [(float(torch.rand(())), torch.rand(9))[0] for _ in disturbed] == draws
