"""`dialog-latent score`: every metric for any system's replies, beside the floors."""

import argparse
import json
from pathlib import Path
from typing import Any

from dialog_latent.errors import UserError
from dialog_latent.reporting import options
from dialog_latent.reporting.summary import paired_summary, summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("replies", type=Path, metavar="REPLIES", help="a replies file (JSON Lines) or a run folder")
    add("--json", action="store_true", help="print one JSON object")
    add("--against", type=Path, metavar="REPLIES", help="a second system, for a paired test")
    options.add_scoring_arguments(parser)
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
    if args.record and args.record.suffix.lower() != ".json":
        raise UserError(f"{args.record}: a record's name must end in .json")
    if args.record and args.record.resolve() in [
        path.resolve() for path in (args.replies, args.against) if path
    ]:
        raise UserError(f"{args.record}: the record would overwrite the replies")
    evaluator = options.evaluator(args)
    result = evaluator.evaluate(args.replies)
    record = result.record
    record.name = args.name or record.name
    record.hardware, record.stopped_early = args.hardware, args.stopped_early
    if args.record:
        record.save(args.record)

    text = summary(record)
    content: dict[str, Any] = dict(record.metrics)
    for name in ("signature", "intervals", "floors", "missing"):
        content[name] = getattr(record, name)
    if args.against:
        other = evaluator.evaluate(args.against, like=result.scorer)
        test = result.compare(other, args.seed)
        text += "\n\n" + paired_summary(record, other.record, test)
        content["against"] = {
            "name": other.record.name,
            "signature": other.record.signature,
            "differences": {key: difference._asdict() for key, difference in test.items()},
        }
    print(json.dumps(content, indent=2) if args.json else text)
