"""How often a judge prefers a fitting reply to each kind of false one."""

import argparse
from pathlib import Path

from dialog_latent.corpora.corpus import read_split
from dialog_latent.scoring.coherence.fitting import win_rates
from dialog_latent.scoring.coherence.judge import load_judge
from dialog_latent.scoring.coherence.negatives import Contrast, contrasts
from dialog_latent.scoring.coherence.ratings import read_ratings
from dialog_latent.scoring.coherence.spelling import standardize
from dialog_latent.scoring.replies_file import read_lines


def read_plusplus(path: Path) -> list[Contrast]:
    """DailyDialog++ (Sai et al. 2020), whose false replies reuse words of the context."""
    return [
        Contrast(
            tuple(line["context"]),
            line["positive_responses"],
            [("DailyDialog++", text) for text in line["adversarial_negative_responses"]],
        )
        for _, line in read_lines(path)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", metavar="DATA", help="false replies are made for its test set")
    parser.add_argument("--plusplus", type=Path, metavar="FILE", help="its last lines are used")
    parser.add_argument("--contexts", type=int, default=200, metavar="N", help="from each")
    parser.add_argument("--judge", metavar="DIR", help="from `dialog-latent judge`")
    parser.add_argument(
        "--fitted-on", nargs="+", default=[], metavar="FILE", help="rated files: skip their queries"
    )
    args = parser.parse_args()

    probes = read_plusplus(args.plusplus)[-args.contexts :] if args.plusplus else []
    if args.corpus:
        probes += contrasts(read_split("custom", args.corpus, "test"), args.contexts, seed=0)
    seen = {standardize(each.context[-1]) for path in args.fitted_on for each in read_ratings(path)}
    probes = [probe for probe in probes if standardize(probe.context[-1]) not in seen]
    for kind, rate in win_rates(load_judge(args.judge), probes).items():
        count = sum(kind in dict(probe.unfitting) for probe in probes)
        print(f"{kind:<16}{rate:>7.1%} on {count} contexts")


if __name__ == "__main__":
    main()
