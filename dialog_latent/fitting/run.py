"""Trains the stages of a plan, and evaluates the last."""

import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from dialog_latent.files import atomic, read_json, write_json
from dialog_latent.fitting.data import Data
from dialog_latent.fitting.options import FitOptions
from dialog_latent.installation import load_plugin
from dialog_latent.training.run_folder import locked

if TYPE_CHECKING:
    from dialog_latent.fitting.plan import Plan


def fit_folder(options: FitOptions) -> Path:
    """Trains or resumes, and returns the run folder. A finished run stays as it is."""
    data = Data.of(options)  # Bad data is named before the wait for AllenNLP.
    print(data.description(), flush=True)
    return carry_out(make_plan(options, data))


def make_plan(options: FitOptions, data: Data | None = None) -> "Plan":
    """Checks the data, the configs and the folder, and writes nothing."""
    load_plugin()
    from dialog_latent.fitting.plan import Plan

    return Plan(options, data)


def carry_out(plan: "Plan", metric_names: Sequence[str] | None = None) -> Path:
    """`metric_names` limit the test metrics of a model that replies, and leave its archive be."""
    with _holding(plan):
        if (plan.folder / "model.tar.gz").exists():
            print(f"{plan.folder} is already finished, and stays as it is.")
        else:
            _evaluate(plan, _train(plan), metric_names)
    return plan.folder


@contextmanager
def _holding(plan: "Plan") -> Iterator[None]:
    from dialog_latent.fitting.plan import RECORD

    with locked(plan.folder):
        plan.check_folder()  # Another fit may have had it since the plan was made.
        for leftover in plan.folder.glob(".partial-*"):
            leftover.unlink()
        if not (plan.folder / "model.tar.gz").exists():
            write_json(plan.folder / RECORD, plan.record)
        yield


def _train(plan: "Plan") -> Path:
    from dialog_latent.training import pipeline

    print(f"Configs: {' '.join(plan.names)}.", flush=True)
    spent = 0.0
    for stage in plan.stages:
        started = time.monotonic()
        pipeline.clear_false_start(stage.folder)
        if plan.old_model and stage is plan.stages[0] and not stage.folder.exists():
            plan.old_model.prepare(stage.folder)
        trained = pipeline.finish(plan.config_of(stage, spent / 60), stage.folder)
        # The first counts an earlier call's time, and the second the packing of the archive.
        recorded = read_json(stage.folder / "metrics.json").get("seconds_spent", 0.0)
        spent += max(recorded, time.monotonic() - started)
    return trained


def _evaluate(plan: "Plan", trained: Path, metric_names: Sequence[str] | None) -> None:
    from dialog_latent.archives.opening import open_archive
    from dialog_latent.training import pipeline
    from dialog_latent.training.evaluator import with_private_ngrams

    print("Evaluating on the test split.", flush=True)
    folder, config = plan.folder, read_json(trained.with_name("config.json"))
    # An archive cannot be trusted to name files or models for metrics, but the config can.
    metrics = with_private_ngrams(config, trained)["model"].get("metrics") or {}
    if metric_names is not None:
        metrics = metrics | {"names": list(metric_names)}
    archive = open_archive(trained, plan.cuda_device, {"model.metrics": metrics} if metrics else {})
    test_data = f"{plan.data.variables['DIALOG_DATA']}#test"
    most = plan.options.test_contexts or config["trainer"].get("test_contexts")
    scores = pipeline.evaluate(archive, test_data, folder / "replies.jsonl", most)
    write_json(folder / "test_metrics.json", scores)
    for source in (*trained.parent.glob("metrics*.json"), trained.with_name("config.json")):
        with atomic(folder / source.name) as partial:
            shutil.copyfile(source, partial)
    trained.replace(folder / trained.name)  # The archive goes last: it marks the run as finished.
