"""AllenNLP's own commands, with the plugin loaded, the configs at hand and the input checked."""

import argparse
import json
import sys
import tempfile
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from dialog_latent.errors import UserError
from dialog_latent.files import read_json
from dialog_latent.installation import include_packages, load_plugin
from dialog_latent.scoring.lines import numbered_lines


def run(argv: list[str]) -> None:
    warnings.simplefilter("ignore", FutureWarning)
    load_plugin()
    from allennlp.commands import parse_args

    from dialog_latent.archives.opening import unpacked
    from dialog_latent.hardware import resolve_cuda_device
    from dialog_latent.training.configs import explaining_mistakes, overridden, read_overrides
    from dialog_latent.training.evaluator import with_private_ngrams

    sys.argv = ["dialog-latent", *argv]
    _, args = parse_args("dialog-latent")
    include_packages(getattr(args, "include_package", []))
    overrides = read_overrides(getattr(args, "overrides", ""))
    if hasattr(args, "cuda_device"):
        args.cuda_device = resolve_cuda_device(args.cuda_device)
    commands = {"train": _train, "find-lr": _find_lr, "predict": _predict, "diff": _diff}
    with ExitStack() as stack, explaining_mistakes():
        if hasattr(args, "archive_file"):
            archive = Path(args.archive_file)
            folder = stack.enter_context(unpacked(archive))
            config = overridden(read_json(folder / "config.json"), overrides)
            if argv[0] == "evaluate":
                archive = archive / "model.tar.gz" if archive.is_dir() else archive
                config = with_private_ngrams(config, archive)
            args.archive_file, args.overrides = str(folder), json.dumps(config)
        commands.get(argv[0], args.func)(args)


def _config(args: argparse.Namespace, name: str | Path) -> dict[str, Any]:
    from dialog_latent.training.configs import overridden, read_config, read_overrides

    return overridden(read_config(name), read_overrides(getattr(args, "overrides", "")))


def _train(args: argparse.Namespace) -> None:
    from dialog_latent.training import pipeline, recovery, run_folder

    folder, name = Path(args.serialization_dir), args.param_path
    config = _config(args, recovery.present_name(name, folder) if args.recover else name)
    options = {key: getattr(args, key) for key in ("node_rank", "dry_run", "file_friendly_logging")}
    if args.recover and args.force:
        raise UserError("--recover carries a run on and --force replaces it: give only one")
    if args.recover and not folder.exists():
        raise UserError(f"{folder}: no such folder, so there is no run to recover")
    with run_folder.locked(folder):
        if args.recover:
            run_folder.settle(folder)
            pipeline.train(recovery.resumed(config, folder), folder, **options)
        elif args.dry_run and not run_folder.entries(folder):
            pipeline.train(config, folder, **options)
        else:
            with run_folder.fresh_run(folder, args.force):
                pipeline.train(config, folder, **options)


def _find_lr(args: argparse.Namespace) -> None:
    """AllenNLP's own builds the readers without a run folder, and starts no model up."""
    from allennlp.commands import find_learning_rate as search
    from allennlp.commands.train import TrainModel
    from allennlp.common import Params
    from allennlp.common.util import prepare_environment

    from dialog_latent.training.trainer import DialogTrainer

    plot = Path(args.serialization_dir, "lr-losses.png")
    if plot.exists() and not args.force:
        raise UserError(f"{plot} exists: --force replaces it")
    params = Params(_config(args, args.param_path))
    for key in ("evaluation", "include_in_archive", "distributed"):
        params.pop(key, None)
    prepare_environment(params)
    with tempfile.TemporaryDirectory() as folder:
        trainer = TrainModel.from_params(params, serialization_dir=folder, local_rank=0).trainer
        if not isinstance(trainer, DialogTrainer) or trainer.data_loader.turns_per_round > 1:
            raise UserError("find-lr needs a model with one loss to lower, such as vae")
        trainer.start_up()
        limits = args.start_lr, args.end_lr, args.num_batches, args.linear, args.stopping_factor
        rates, losses = search.search_learning_rate(trainer, *limits)
    plot.parent.mkdir(parents=True, exist_ok=True)
    search._save_plot(rates, search._smooth(losses, 0.98), str(plot))
    print(f"Wrote {plot}")


def _diff(args: argparse.Namespace) -> None:
    """AllenNLP's own cannot compare whole numbers, such as a count of steps."""
    from allennlp.commands.diff import checkpoint_diff

    first = _float_weights(Path(args.checkpoint1), args.strip_prefix_1)
    second = _float_weights(Path(args.checkpoint2), args.strip_prefix_2)
    for step in checkpoint_diff(first, second, args.scale, args.threshold):
        step.display()


def _float_weights(path: Path, prefix: str | None) -> dict[str, Any]:
    from allennlp.nn.util import read_state_dict

    from dialog_latent.archives.opening import unpacked

    with ExitStack() as stack:
        if path.suffix != ".th":
            path = stack.enter_context(unpacked(path)) / "weights.th"
        weights = read_state_dict(path, strip_prefix=prefix, strict=False)
    return {name: each.float() for name, each in weights.items()}


def _predict(args: argparse.Namespace) -> None:
    """Checks every line before the output file is touched."""
    from allennlp.commands.predict import _get_predictor, _PredictManager

    if args.silent and not args.output_file:
        raise UserError("--silent needs --output-file")
    source, output = args.input_file, args.output_file
    if output and Path(output).resolve() == Path(source).resolve():
        raise UserError(f"{output}: the output would overwrite the input")
    predictor = _get_predictor(args)
    if source != "-" and not args.use_dataset_reader and hasattr(predictor, "parse"):
        for number, line in numbered_lines(source):
            try:
                predictor.parse(line)
            except UserError as error:
                raise UserError(f"{source}, line {number}: {error}") from None
    show, from_reader = not args.silent, args.use_dataset_reader
    _PredictManager(predictor, source, output, args.batch_size, show, from_reader).run()
