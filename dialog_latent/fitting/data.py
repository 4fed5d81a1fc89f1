"""The corpus that `fit` was asked to learn from."""

import os
from typing import NamedTuple

from dialog_latent.corpora.corpus import Corpus, detect_corpus, load_corpus
from dialog_latent.corpora.dialog import digest
from dialog_latent.corpora.options import ReadOptions
from dialog_latent.corpora.preview import preview
from dialog_latent.corpora.public import own_or_public
from dialog_latent.errors import UserError
from dialog_latent.fitting.defaults import default_size
from dialog_latent.fitting.options import FitOptions


class Data(NamedTuple):
    corpus: Corpus
    variables: dict[str, str]
    """What the configs read."""

    @classmethod
    def of(cls, options: FitOptions) -> "Data":
        given = {
            key: str(getattr(options, key) or os.environ.get(f"DIALOG_{key.upper()}", ""))
            for key in ("data", "corpus", "columns", "encoding", "reply_as", "size", "base")
        }
        path, reading = (
            given["data"],
            ReadOptions(*(given[key] for key in ReadOptions.__match_args__)),
        )
        name = given["corpus"] or (detect_corpus(path, reading) if path else "sample")
        if name == "sample" and path:
            raise UserError(f"the sample corpus is bundled, so {path} would be ignored")
        corpus = load_corpus(name, path or None, options=reading)
        given["corpus"] = given["corpus"] or own_or_public(name, corpus.splits["train"])
        given["data"] = path and os.path.abspath(os.path.expanduser(path))
        given["size"] = given["size"] or default_size(corpus.splits["train"])
        return cls(corpus, {f"DIALOG_{key.upper()}": value for key, value in given.items()})

    def digests(self) -> dict[str, str]:
        return {split: digest(dialogs) for split, dialogs in self.corpus.splits.items()}

    def description(self) -> str:
        splits = self.corpus.splits
        counts = ", ".join(f"{len(dialogs):,} {split}" for split, dialogs in splits.items())
        lines = [f"Dialogs: {counts}. Model size: {self.variables['DIALOG_SIZE']}."]
        lines += [f"  {note}" for note in self.corpus.notes]
        return "\n".join([*lines, preview(splits["train"][0])])
