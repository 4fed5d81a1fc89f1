"""What an archive keeps of its training data, so that it works when that data is gone."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialog_latent.corpora.dialog import Dialog, digest, utterances
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.errors import UserError
from dialog_latent.files import atomic, read_json, write_json
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import Cleaning

FORMAT = 1
"""The version of archives and checkpoints. Raising it needs a migration for the earlier ones."""


class Manifest(NamedTuple):
    format: int
    corpus: str
    cleaning: str
    training_digest: str


class Assets:
    """The `assets` folder of a run or an unpacked archive."""

    def __init__(self, serialization_dir: str | Path) -> None:
        self.folder = Path(serialization_dir) / "assets"
        self._manifest = self.folder / "manifest.json"
        self._casing = self.folder / "casing.json"
        self._seen = self.folder / "seen.npz"
        self._ngrams = self.folder / "ngrams.npz"

    def exist(self) -> bool:
        return self._manifest.is_file()

    def record(
        self,
        dialogs: Sequence[Dialog],
        corpus: str,
        cleaning: Cleaning,
        for_replies: bool,
        near_duplicates: bool,
    ) -> None:
        """Save what is kept of the training dialogs. The manifest goes last, and vouches for it."""
        manifest = Manifest(FORMAT, corpus, cleaning.name, digest(dialogs))
        if self.exist():
            if self.manifest() != manifest:
                raise UserError(
                    f"{self.folder.parent} was started on other training data. Train into a new "
                    "folder; or, if this is validation or test data, read it with held_out: true"
                )
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        casing = Casing.learn(utterances(dialogs)) if cleaning.name == "readable" else Casing()
        write_json(self._casing, casing.to_json())
        if for_replies:
            with atomic(self._seen) as path:
                SeenText.from_dialogs(dialogs, near=near_duplicates).save(path)
            with atomic(self._ngrams) as path:
                NgramModel.train([cleaning.tokenize(t) for t in utterances(dialogs)]).save(path)
        write_json(self._manifest, manifest._asdict())

    def manifest(self) -> Manifest:
        if not self.exist():
            raise UserError("the model has no assets/manifest.json: dialog_latent did not train it")
        fields = read_json(self._manifest)
        if fields["format"] > FORMAT:
            raise UserError(
                f"the model has format {fields['format']}, and this dialog_latent reads up to "
                f"{FORMAT}: upgrade dialog_latent"
            )
        return Manifest(**fields)

    def casing(self) -> Casing:
        return Casing.from_json(read_json(self._casing))

    def seen(self) -> SeenText:
        return SeenText.load(self._seen)

    @cached_property
    def language_model(self) -> NgramModel:
        return NgramModel.load(self._ngrams)
