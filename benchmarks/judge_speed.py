"""Times the judge, from loading its models, on different replies of a corpus's test set."""

import argparse
import time

from dialog_latent.corpora.corpus import read_split
from dialog_latent.corpora.dialog import pairs
from dialog_latent.scoring.coherence.judge import load_judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA")
    parser.add_argument("--replies", type=int, default=4000, metavar="N")
    parser.add_argument("--per-context", type=int, default=10, metavar="N")
    args = parser.parse_args()

    test = list(pairs(read_split("custom", args.data, "test"), max_turns=10))
    replies = list(dict.fromkeys(pair.references[0].text for pair in test))[: args.replies]
    turns = [[turn.text for turn in pair.context] for pair in test]
    contexts = [turns[index - index % args.per_context] for index in range(len(replies))]
    started = time.perf_counter()
    load_judge()(contexts, replies)
    seconds = time.perf_counter() - started
    print(f"{len(replies):,} replies, {args.per_context} to a context: {seconds:.0f} s")


if __name__ == "__main__":
    main()
