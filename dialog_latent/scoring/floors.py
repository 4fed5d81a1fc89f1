"""Replies that take no skill. A score means little unless it clears theirs."""

import random
from collections.abc import Sequence

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.reply_set import Responses

CONSTANT_REPLY = "Well, I think it is a good idea, but I have to go. What do you want?"

LABELS = {
    "random_training": "random training replies",
    "random_reference": "other contexts' references",
    "constant": "one constant reply",
    "echoed": "the query, echoed",
    "shuffled": "own replies, shuffled",
}


def short_label(key: str) -> str:
    return key.partition("_")[0]


def floors(
    exchanges: Sequence[Exchange], training_replies: Sequence[str] = (), seed: int = 0
) -> dict[str, Responses]:
    """By key of `LABELS`, the random floor first. Each gives as many replies as the system did."""
    generator = random.Random(seed)
    sizes = [max(len(exchange.responses), 1) for exchange in exchanges]
    count = len(exchanges)

    def random_reply(index: int) -> str:
        if training_replies:
            return generator.choice(training_replies)
        other = (index + generator.randrange(1, max(count, 2))) % count
        return generator.choice(exchanges[other].references)

    random_replies = [
        [random_reply(index) for _ in range(size)] for index, size in enumerate(sizes)
    ]
    # Whole sets of replies move along one random cycle: none stays put, and diversity is kept.
    cycle = generator.sample(range(count), count)
    source = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    return {
        "random_training" if training_replies else "random_reference": random_replies,
        "constant": [[CONSTANT_REPLY] * size for size in sizes],
        "echoed": [[each.context[-1]] * size for each, size in zip(exchanges, sizes, strict=True)],
        "shuffled": [exchanges[source[index]].responses for index in range(count)],
    }
