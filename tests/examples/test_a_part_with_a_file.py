"""The way that docs/extending.md gives for a part to keep a file."""

import shutil
from pathlib import Path

from allennlp.common import Registrable

import dialog_latent
from dialog_latent.modules.conditions.condition import Condition
from dialog_latent.modules.conditions.speakers import SpeakerEmbedding

CORPUS = Path(__file__).parents[2] / "fixtures/format1/corpus"


class WithWords(SpeakerEmbedding):
    def __init__(self, serialization_dir: str, greeting: str, pretrained_file: str | None = None):
        super().__init__()
        kept = Path(serialization_dir) / "assets" / "words.txt"
        if pretrained_file:
            shutil.copyfile(pretrained_file, kept)
        self.words, self.greeting = kept.read_text(), greeting


def test_the_archive_holds_the_file_and_any_text(tmp_path, monkeypatch):
    monkeypatch.setitem(Registrable._registry[Condition], "with_words", (WithWords, None))
    (source := tmp_path / "words.txt").write_text("tea")
    greeting = 'Hi, Dr. No/客服 "#1"!'
    part = {"type": "with_words", "greeting": greeting, "pretrained_file": str(source)}
    overrides = {"model.conditions": [part], "model.metrics": {"names": ["asl"]}}
    dialog_latent.fit(
        CORPUS, tmp_path / "run", configs="baselines/hred", epochs=1, overrides=overrides
    )
    archive = (tmp_path / "run/model.tar.gz").rename(tmp_path / "alone.tar.gz")
    source.unlink()
    shutil.rmtree(tmp_path / "run")
    parts = dialog_latent.load(archive)._model.modules()
    (opened,) = [each for each in parts if isinstance(each, WithWords)]
    assert (opened.words, opened.greeting) == ("tea", greeting)
    assert tmp_path.name.encode() not in archive.read_bytes()
