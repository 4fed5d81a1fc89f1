"""What a run keeps of its training data, so that its archive works when that data is gone."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from dialog_latent.corpora.dialog import Dialog, digest, utterances
from dialog_latent.corpora.overlap.seen import SeenText
from dialog_latent.errors import UserError
from dialog_latent.files import atomic, read_json, write_json
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.text.casing import Casing
from dialog_latent.text.cleaning import get_cleaning
from dialog_latent.text.marks import SPECIAL
from dialog_latent.text.tokenization import Pieces, Tokenization, Words

if TYPE_CHECKING:
    from allennlp.data import Vocabulary

FORMAT = 2
"""The version of archives and checkpoints. Raising it needs a migration for the earlier ones."""

_COMMON_WORDS, _LEAST_COMMON = 10, 5
_REVEALING = ("seen.npz", "ngrams.npz")


class Manifest(NamedTuple):
    """The defaults describe format 1."""

    format: int
    corpus: str
    cleaning: str
    training_digest: str
    tokenization: str = "words"
    spelling: str = "plain"
    placeholders: bool = False
    private: bool = False
    """Whether the text is a user's own, of which the assets must tell no sentence."""

    def describes(self, dialogs: Sequence[Dialog]) -> bool:
        """Whether these are the training dialogs."""
        return self.training_digest == (outline if self.private else digest)(dialogs)


def outline(dialogs: Sequence[Dialog]) -> str:
    """A digest that tells corpora apart, yet confirms no guess at a sentence: it is of the
    dialogs' numbers of turns, and of the few words that most turns share.
    """
    counts = Counter(word for text in set(utterances(dialogs)) for word in set(text.split()))
    common = sorted((-count, word) for word, count in counts.items() if count >= _LEAST_COMMON)
    words = sorted(word for _, word in common[:_COMMON_WORDS])
    lengths = [len(dialog.turns) + len(dialog.references) for dialog in dialogs]
    return hashlib.sha256(ascii((lengths, words)).encode()).hexdigest()[:16]


class Assets:
    """The `assets` folder of a run or an unpacked archive, and the run's `private` folder, which
    no archive holds.
    """

    def __init__(self, serialization_dir: str | Path) -> None:
        self.folder = Path(serialization_dir) / "assets"
        self.private_folder = Path(serialization_dir) / "private"
        self.stage_one_source = self.private_folder / "stage_one.json"
        """Names the archive that a stage 2 took, which its config may have left open."""
        self._manifest = self.folder / "manifest.json"
        self._casing = self.folder / "casing.json"
        self._tokenizer = self.folder / "tokenizer.json"
        self._digest = self.private_folder / "digest.json"

    def exist(self) -> bool:
        return self._manifest.is_file()

    def record(
        self,
        manifest: Manifest,
        dialogs: Sequence[Dialog],
        texts: Sequence[str],
        tokenizer_json: str | None,
        seen: SeenText | None,
    ) -> None:
        """Saves what is kept of the training dialogs. `texts` are their turns as a model reads
        them, and a model that replies has `seen`. The manifest goes last, and vouches for the rest.
        """
        revealing = self.private_folder if manifest.private else self.folder
        for folder in (self.folder, revealing):
            folder.mkdir(parents=True, exist_ok=True)
        if manifest.private:
            write_json(self._digest, digest(dialogs))
        casing = Casing()
        if tokenizer_json is not None:
            with atomic(self._tokenizer) as path:
                path.write_text(tokenizer_json, encoding="utf-8")
        elif manifest.cleaning == "readable":
            casing = Casing.learn(SPECIAL.sub("0", text) for text in texts)
        self.save_casing(casing)
        if seen is not None:
            with atomic(revealing / "seen.npz") as path:
                seen.save(path)
            with atomic(revealing / "ngrams.npz") as path:
                tokenize = get_cleaning(manifest.cleaning).tokenize
                NgramModel.train([tokenize(text) for text in texts]).save(path)
        write_json(self._manifest, manifest._asdict())

    def save_casing(self, casing: Casing) -> None:
        write_json(self._casing, casing.to_json())

    def check_recorded(self, dialogs: Sequence[Dialog], cleaning: str) -> None:
        """Refuses to carry a run on with other data than it was started on."""
        manifest = self.manifest()
        same = manifest.cleaning == cleaning and manifest.describes(dialogs)
        if not same or (self._digest.exists() and read_json(self._digest) != digest(dialogs)):
            raise UserError(
                f"{self.folder.parent} was started on other training data. Train into a new "
                "folder; or, if this is validation or test data, read it with held_out: true"
            )

    def inherit(self, stage_one: "Assets", name: str, allow_other_data: bool) -> None:
        """Checks that the archive `name` suits this run, and takes the assets that this lacks."""
        theirs, ours = stage_one.manifest(), self.manifest()
        advice = "set DIALOG_VAE to the stage 1 that belongs to this config"
        if theirs.cleaning != ours.cleaning:
            raise UserError(
                f"{name} was trained with the {theirs.cleaning!r} cleaning, and this config "
                f"uses {ours.cleaning!r}: {advice}"
            )
        if theirs.tokenization != ours.tokenization or (
            ours.tokenization == "pieces"
            and read_json(stage_one._tokenizer) != read_json(self._tokenizer)
        ):
            raise UserError(f"{name} has another tokenization than this config: {advice}")
        digests = [ours.training_digest, self._digest.exists() and read_json(self._digest)]
        if theirs.training_digest not in digests and not allow_other_data:
            raise UserError(
                f"{name} was trained on other data: set DIALOG_VAE to this corpus's stage 1, or "
                "model.allow_other_data to true"
            )
        for file in filter(Path.is_file, stage_one.folder.rglob("*")):
            copy = self.folder / file.relative_to(stage_one.folder)
            if file.name not in _REVEALING and not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                with atomic(copy) as path:
                    shutil.copyfile(file, path)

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

    def tokenization(self, vocab: "Vocabulary | None" = None) -> Tokenization:
        manifest = self.manifest()
        cleaning = get_cleaning(manifest.cleaning)
        if manifest.tokenization == "pieces":
            return Pieces(cleaning, manifest.spelling, self._tokenizer.read_text(encoding="utf-8"))
        return Words(cleaning, manifest.spelling, Casing.from_json(read_json(self._casing)), vocab)

    def seen(self) -> SeenText | None:
        """None in the archive of a user's own corpus."""
        file = self._revealing("seen.npz")
        return SeenText.load(file) if file else None

    @property
    def language_model(self) -> NgramModel | None:
        """The trigram model that replies may depend on. A user's own corpus has none, so that the
        archive replies as the run did.
        """
        return None if self.manifest().private else self.scoring_language_model

    @cached_property
    def scoring_language_model(self) -> NgramModel | None:
        """The trigram model of `ppl`. That of a user's own corpus is only in the run folder."""
        file = self._revealing("ngrams.npz")
        return NgramModel.load(file) if file else None

    def _revealing(self, name: str) -> Path | None:
        if not self.manifest().private:
            return self.folder / name
        file = self.private_folder / name
        return file if file.is_file() else None
