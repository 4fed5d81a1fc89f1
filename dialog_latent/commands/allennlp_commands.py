"""AllenNLP's own commands, with the plugin loaded, the configs at hand and the input checked."""

import argparse
import sys
import warnings
from contextlib import ExitStack
from pathlib import Path

from dialog_latent.errors import UserError
from dialog_latent.installation import load_plugin
from dialog_latent.scoring.lines import numbered_lines
from dialog_latent.settings import find_config


def run(argv: list[str]) -> None:
    warnings.simplefilter("ignore", FutureWarning)
    load_plugin()
    from allennlp.commands import parse_args
    from allennlp.common.checks import ConfigurationError
    from allennlp.common.util import import_module_and_submodules

    from dialog_latent.archives.opening import unpacked

    sys.argv = ["dialog-latent", *argv]
    _, args = parse_args("dialog-latent")
    for package in getattr(args, "include_package", []):
        import_module_and_submodules(package)
    with ExitStack() as stack:
        if hasattr(args, "archive_file"):
            args.archive_file = str(stack.enter_context(unpacked(args.archive_file)))
        try:
            {"train": _train, "predict": _predict}.get(argv[0], args.func)(args)
        except ConfigurationError as error:
            raise UserError(str(error)) from error


def _train(args: argparse.Namespace) -> None:
    folder = Path(args.serialization_dir)
    is_run = (folder / "config.json").exists() and (folder / "meta.json").exists()
    if args.force and folder.is_dir() and any(folder.iterdir()) and not is_run:
        raise UserError(f"--force would delete {folder}, which is not a training run")
    args.param_path = str(find_config(args.param_path))
    args.include_package.append("dialog_latent")  # Distributed workers import it anew.
    args.func(args)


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
