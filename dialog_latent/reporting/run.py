"""From a replies file or run folder to its scores, intervals and floors."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from dialog_latent.corpora.dialog import Dialog, pairs, utterances
from dialog_latent.errors import UserError
from dialog_latent.reporting import alignment, run_folder
from dialog_latent.reporting.record import MAX_LENGTH, Record
from dialog_latent.reporting.source import Source
from dialog_latent.scoring import signature
from dialog_latent.scoring.floors import floors
from dialog_latent.scoring.ngrams.model import NgramModel
from dialog_latent.scoring.replies_file import RepliesFile
from dialog_latent.scoring.scorer import DEFAULT_CLEANING, Scorer
from dialog_latent.scoring.statistics import bootstrap
from dialog_latent.scoring.statistics.statistic import Statistic
from dialog_latent.text.cleaning import CLEANINGS, get_cleaning


@dataclass
class Run:
    record: Record
    replies: RepliesFile | None = None
    """None for a run read from a record, which keeps no text and no per-context scores."""
    statistics: dict[str, Statistic] = field(default_factory=dict)
    """Like `replies.exchanges`, in an order that is the same for all runs on the same data."""
    scorer: Scorer | None = None
    notes: list[str] = field(default_factory=list)
    """What was changed so that it could be compared with other runs."""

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

    def evaluate_all(
        self, sources: Sequence[Source], test_sets: Collection[tuple[str, str]] = ()
    ) -> list[Run]:
        """Sources with the same test pairs are scored one way, whatever their order.

        `test_sets` are the `cleaning` and `data` of signatures that cannot be scored anew. Sources
        on one of them take its cleaning, so that they can be compared with it.
        """
        groups: dict[object, dict[int, Source]] = {}
        for index, source in enumerate(sources):
            groups.setdefault(alignment.pairs_of(source.replies.exchanges), {})[index] = source
        runs: dict[int, Run] = {}
        for group in groups.values():
            runs.update(zip(group, self._together(list(group.values()), test_sets), strict=True))
        return [runs[index] for index in range(len(sources))]

    def _together(
        self, sources: Sequence[Source], test_sets: Collection[tuple[str, str]]
    ) -> Iterator[Run]:
        whole = alignment.with_same_contexts([each.replies.exchanges for each in sources])
        evened = alignment.with_same_reply_counts(whole)
        own = {each.replies.settings.get("cleaning") or DEFAULT_CLEANING for each in sources}
        matching = {
            cleaning
            for cleaning, data in test_sets
            if cleaning in CLEANINGS and signature.data_digest(whole[0], cleaning) == data
        }
        cleaning = self.cleaning or alignment.common_cleaning(matching or own)
        model = self._language_model(sources, cleaning)
        scorer = replace(self.scorer, cleaning=cleaning, language_model=model)

        notes = []
        if own != {cleaning} and not self.cleaning:
            notes.append(f"To compare them, all runs were scored under the {cleaning} cleaning.")
        if evened != whole:
            notes.append(
                "The runs differ in their number of replies, so each was scored on as many of its "
                "first replies as the run with the fewest has."
            )
        for source, exchanges in zip(sources, evened, strict=True):
            replies = source.replies._replace(exchanges=exchanges)
            yield replace(self._score(source._replace(replies=replies), scorer), notes=notes)

    def _score(self, source: Source, scorer: Scorer) -> Run:
        exchanges = [
            exchange._replace(responses=exchange.responses[: self.max_responses])
            for exchange in source.replies.exchanges
        ]
        exchanges = signature.in_canonical_order(exchanges, scorer.cleaning)
        others = {}
        if self.with_floors:
            others = floors(exchanges, self._training_replies, self.seed, scorer.language)
        scores, *floor_scores = scorer.score_systems(exchanges, list(others.values()))

        references = scores.lengths["references"]
        record = Record(
            name=source.name,
            signature=signature.signature(
                scorer, exchanges, source.replies.settings, scores.values
            ),
            metrics=scores.values,
            intervals=bootstrap.intervals(scores.statistics, self.seed),
            floors={key: each.values for key, each in zip(others, floor_scores, strict=True)},
            missing=scores.missing,
            reference_length=float(references.mean()) if len(references) else None,
            lengths={
                name: np.bincount(np.minimum(lengths, MAX_LENGTH)).tolist()
                for name, lengths in scores.lengths.items()
            },
        )
        if source.folder:
            record.curves = run_folder.curves(source.folder)
            record.training_seconds = run_folder.training_seconds(source.folder)
            record.stage_one_seconds = run_folder.stage_one_seconds(source.folder)
        return Run(record, source.replies._replace(exchanges=exchanges), scores.statistics, scorer)

    @cached_property
    def _training_replies(self) -> list[str]:
        return [pair.references[0].text for pair in pairs(self.train)]

    def _language_model(self, sources: Sequence[Source], cleaning: str) -> NgramModel | None:
        """The one given, or the training data's, or the one on which the runs' archives agree."""
        if self.language_model or "ppl" not in self.scorer.keys:
            return self.language_model
        if self.train:
            return NgramModel.train(map(get_cleaning(cleaning).tokenize, utterances(self.train)))
        models = (run_folder.language_model(s.folder, cleaning) for s in sources if s.folder)
        distinct = {model.signature: model for model in models if model}
        return distinct.popitem()[1] if len(distinct) == 1 else None
