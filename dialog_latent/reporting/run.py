"""From a replies file or run folder to its scores, intervals and floors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.errors import UserError
from dialog_latent.reporting import run_folder
from dialog_latent.reporting.record import MAX_LENGTH, Record
from dialog_latent.scoring import signature
from dialog_latent.scoring.floors import floors
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.replies_file import RepliesFile, read_replies
from dialog_latent.scoring.scorer import DEFAULT_CLEANING, Scorer
from dialog_latent.scoring.statistics import bootstrap
from dialog_latent.scoring.statistics.statistic import Statistic
from dialog_latent.text.cleaning import get_cleaning


@dataclass
class Run:
    record: Record
    replies: RepliesFile | None = None
    """None for a run read from a record, which keeps no text and no per-context scores."""
    statistics: dict[str, Statistic] = field(default_factory=dict)
    """Like `replies.exchanges`, in an order that is the same for all runs on the same data."""
    scorer: Scorer | None = None

    def differences(self, other: "Run") -> list[str]:
        return signature.differences(self.record.signature, other.record.signature)

    def compare(self, other: "Run", seed: int = 0) -> dict[str, bootstrap.Difference]:
        if differing := self.differences(other):
            ours, theirs = (signature.parse(run.record.signature) for run in (self, other))
            details = ", ".join(f"{name} ({ours[name]}, {theirs[name]})" for name in differing)
            hint = "; --max-responses evens out replies" if "replies" in differing else ""
            raise UserError(
                f"cannot pair {self.record.name} with {other.record.name}: "
                f"they differ in {details}{hint}"
            )
        return bootstrap.paired_test(self.statistics, other.statistics, seed)


class Evaluator:
    """Scores runs with one set of options. Those left as None are taken from each run."""

    def __init__(
        self,
        cleaning: str | None = None,
        train: Sequence[Dialog] = (),
        language_model: NgramModel | None = None,
        max_responses: int | None = None,
        with_floors: bool = True,
        seed: int = 0,
        **scorer_options: Any,
    ) -> None:
        self.cleaning = cleaning
        self.train = train
        self.language_model = language_model
        self.max_responses = max_responses
        self.with_floors = with_floors
        self.seed = seed
        self.scorer = Scorer(**scorer_options)
        self._trained_model = cache(self._train_model)

    def evaluate(self, path: Path, like: Scorer | None = None) -> Run:
        """With `like`, the run is scored exactly as another was, and gets no floors."""
        replies = read_replies(run_folder.replies_path(path))
        exchanges = [
            exchange._replace(responses=exchange.responses[: self.max_responses])
            for exchange in replies.exchanges
        ]
        scorer = like or self._scorer_for(path, replies.settings.get("cleaning"))
        exchanges = signature.in_canonical_order(exchanges, scorer.cleaning)

        others = {}
        if self.with_floors and not like:
            training_replies = [pair.references[0].text for pair in pairs(self.train)]
            others = floors(exchanges, training_replies, self.seed)
        # Only the random floor brings many new sentences, so only it is sampled for the encoder.
        scores, *floor_scores = scorer.score_systems(exchanges, list(others.values()), sampled=[0])

        record = Record(
            name=_name(path),
            signature=signature.signature(scorer, exchanges, replies.settings, scores.values),
            metrics=scores.values,
            intervals=bootstrap.intervals(scores.statistics, self.seed),
            floors={key: each.values for key, each in zip(others, floor_scores, strict=True)},
            missing=scores.missing,
            reference_length=float(scores.lengths["references"].mean()),
            lengths={
                name: np.bincount(np.minimum(lengths, MAX_LENGTH)).tolist()
                for name, lengths in scores.lengths.items()
            },
        )
        if path.is_dir():
            record.curves = run_folder.curves(path)
            record.training_seconds = run_folder.training_seconds(path)
        return Run(record, replies._replace(exchanges=exchanges), scores.statistics, scorer)

    def _scorer_for(self, path: Path, own_cleaning: str | None) -> Scorer:
        cleaning = self.cleaning or own_cleaning or DEFAULT_CLEANING
        model = self.language_model
        if model is None and "ppl" in self.scorer.keys:
            if self.train:
                model = self._trained_model(cleaning)
            elif path.is_dir():
                model = run_folder.language_model(path, cleaning)
        return replace(self.scorer, cleaning=cleaning, language_model=model)

    def _train_model(self, cleaning: str) -> NgramModel:
        return NgramModel.train(map(get_cleaning(cleaning).tokenize, utterances(self.train)))


def _name(path: Path) -> str:
    path = path.resolve()
    if path.is_dir():
        return path.name
    return (
        path.parent.name
        if path.name == run_folder.REPLIES
        else Path(path.name.removesuffix(".gz")).stem
    )
