"""`dialog-latent score`: every metric for any system's replies, beside the floors."""

import argparse
import json
from pathlib import Path
from typing import Any

from dialog_latent.commands import corpus_arguments
from dialog_latent.errors import UserError
from dialog_latent.reporting import options, run_folder
from dialog_latent.reporting.run import Run
from dialog_latent.reporting.source import Source
from dialog_latent.reporting.summary import paired_summary, summary
from dialog_latent.scoring.replies_file import read_lines, write_scored
from dialog_latent.scoring.text_files import read_text_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "replies",
        nargs="?",
        type=Path,
        metavar="REPLIES",
        help="a replies file (JSON Lines) or a run folder",
    )
    add("--json", action="store_true", help="print one JSON object")
    add("--against", type=Path, metavar="REPLIES", help="a second system, for a paired test")
    add("--per-reply", type=Path, metavar="OUT.jsonl", help="repeat each line with its scores")
    add = parser.add_argument_group("plain text files, with a line for each context").add_argument
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "type": Path, "default": []}
    add("--responses", metavar="FILE", help="a file for each of a context's replies", **several)
    add("--references", metavar="FILE", help="a file for each true reply", **several)
    add("--contexts", type=Path, metavar="FILE", help="turns may be parted by __eou__ or tabs")
    options.add_scoring_arguments(parser)
    corpus_arguments.add_arguments(parser)
    add = parser.add_argument_group("record").add_argument
    add(
        "--record",
        type=Path,
        metavar="FILE.json",
        help="save the results for `report`, without text",
    )
    add("--name", help="the run's name (default: that of the file or folder)")
    add("--hardware", metavar="TEXT", help="what the run was trained on")
    add("--stopped-early", action="store_true", help="training was stopped before convergence")


def run(args: argparse.Namespace) -> None:
    _check_outputs(args)
    sources = _sources(args)
    evaluator = options.evaluator(args, corpus_arguments.read_options(args))
    result, *others = evaluator.evaluate_all(sources)
    record = result.record
    record.name = args.name or record.name
    record.hardware, record.stopped_early = args.hardware, args.stopped_early

    text = summary(record)
    content: dict[str, Any] = dict(record.metrics)
    for name in ("signature", "intervals", "floors", "missing"):
        content[name] = getattr(record, name)
    for other in others:
        test = result.compare(other, args.seed)
        text += "\n\n" + "\n".join([paired_summary(record, other.record, test), *result.notes])
        content["against"] = {
            "name": other.record.name,
            "signature": other.record.signature,
            "differences": {key: difference._asdict() for key, difference in test.items()},
            "notes": result.notes,
        }
    if args.record:
        record.save(args.record)
    if args.per_reply:
        _write_per_reply(args, sources[0], result)
    print(json.dumps(content, indent=2) if args.json else text)


def _check_outputs(args: argparse.Namespace) -> None:
    if args.record and args.record.suffix.lower() != ".json":
        raise UserError(f"{args.record}: a record's name must end in .json")
    if args.per_reply and args.per_reply.suffix.lower() != ".jsonl":
        raise UserError(f"{args.per_reply}: the name after --per-reply must end in .jsonl")
    systems = [run_folder.replies_path(path) for path in (args.replies, args.against) if path]
    inputs = [*systems, *args.responses, *args.references, args.contexts, args.train]
    for output in filter(None, (args.record, args.per_reply)):
        if output.resolve() in [Path(path).resolve() for path in inputs if path]:
            raise UserError(f"{output}: the output would overwrite an input")


def _sources(args: argparse.Namespace) -> list[Source]:
    if bool(args.replies) == bool(args.responses):
        raise UserError("give either a replies file or run folder, or plain text with --responses")
    if args.replies:
        if args.references or args.contexts:
            raise UserError("--references and --contexts go with --responses, not a replies file")
        return [Source.read(path) for path in (args.replies, args.against) if path]

    def plain(paths: list[Path]) -> Source:
        return Source(paths[0].name, read_text_files(paths, args.references, args.contexts))

    if not args.against:
        return [plain(args.responses)]
    is_json = args.against.is_dir() or ".jsonl" in args.against.suffixes
    return [plain(args.responses), Source.read(args.against) if is_json else plain([args.against])]


def _write_per_reply(args: argparse.Namespace, source: Source, result: Run) -> None:
    exchanges = source.replies.exchanges
    scores = result.scorer.each_reply(exchanges) if result.scorer else {}
    if not scores:
        reasons = "; ".join(dict.fromkeys(result.record.missing.values()))
        raise UserError(f"no metric gave scores for each reply: {reasons or 'choose another'}")
    if args.replies:
        lines = (line for _, line in read_lines(run_folder.replies_path(args.replies)))
    else:
        lines = (exchange.to_json() for exchange in exchanges)
    write_scored(args.per_reply, lines, scores)
