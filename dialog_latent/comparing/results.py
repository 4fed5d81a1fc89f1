"""Scoring a comparison's finished runs."""

from pathlib import Path

from dialog_latent.comparing.schedule import Job, Schedule
from dialog_latent.errors import UserError
from dialog_latent.reporting.alignment import on_shared_pairs
from dialog_latent.reporting.record import Record, read_object
from dialog_latent.reporting.run import Evaluator, Run
from dialog_latent.reporting.source import Source

SETTLED = 5
"""A run has converged after this many epochs without a better validation score."""


def score(schedule: Schedule, evaluator: Evaluator, hardware: str | None) -> list[Run]:
    """A run for each job, all scored one way on the test pairs that they share."""
    sources = [Source.read(job.plan.folder)._replace(name=job.name) for job in schedule.jobs]
    shared = on_shared_pairs([source.replies.exchanges for source in sources])
    if not shared[0]:
        raise UserError("the systems share no test pair: their configs read the corpus differently")
    runs = evaluator.evaluate_all(
        [
            source._replace(replies=source.replies._replace(exchanges=exchanges))
            for source, exchanges in zip(sources, shared, strict=True)
        ]
    )
    most = max(len(source.replies.exchanges) for source in sources)
    count, notes = len(shared[0]), []
    if count < most:
        notes = [f"Scored on the {count:,} test pairs that all systems have, of {most:,}."]
    elif count == schedule.test_contexts:
        notes = [f"Scored on one sample of {count:,} test pairs."]
    for job, run in zip(schedule.jobs, runs, strict=True):
        run.record.system, run.record.hardware = job.recipe.name, hardware
        run.record.stopped_early = _was_cut_short(job, run.record, schedule.minutes)
        run.notes = [*run.notes, *notes]
    return runs


def save_records(schedule: Schedule, runs: list[Run], folder: Path) -> None:
    for job, run in zip(schedule.jobs, runs, strict=True):
        run.record.save(folder / f"{job.recipe.folder_name}.seed_{job.seed}.json")


def _was_cut_short(job: Job, record: Record, minutes: float) -> bool:
    """Whether its time ran out while its validation score was still getting better."""
    history = read_object(job.plan.folder / "metrics.json")
    seconds = (record.training_seconds or 0) + (record.stage_one_seconds or 0)
    idle_epochs = history.get("epoch", SETTLED) - history.get("best_epoch", 0)
    return seconds >= 0.9 * 60 * minutes and idle_epochs < SETTLED
