"""Replies that take no skill. A score means little unless it clears theirs."""

import random
from collections.abc import Sequence

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.reply_set import Responses

CONSTANT_REPLY = "Well, I think it is a good idea, but I have to go. What do you want?"

LABELS = {
    "random_training": "random training replies",
    "random_reference": "random references of the test set",
    "constant": "one constant reply",
    "echoed": "the query, echoed",
    "shuffled": "own replies, shuffled",
}


def floors(
    exchanges: Sequence[Exchange], training_replies: Sequence[str] = (), seed: int = 0
) -> dict[str, Responses]:
    """By key of `LABELS`, the random floor first. Each gives as many replies as the system did."""
    generator = random.Random(seed)
    sizes = [max(len(exchange.responses), 1) for exchange in exchanges]
    pool = training_replies or [text for exchange in exchanges for text in exchange.references]
    result: dict[str, Responses] = {
        "random_training" if training_replies else "random_reference": [
            generator.choices(pool, k=size) for size in sizes
        ],
        "constant": [[CONSTANT_REPLY] * size for size in sizes],
        "echoed": [[each.context[-1]] * size for each, size in zip(exchanges, sizes, strict=True)],
    }
    # Whole sets of replies move along one random cycle: none stays put, and diversity is kept.
    cycle = generator.sample(range(len(exchanges)), len(exchanges))
    source = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    result["shuffled"] = [exchanges[source[index]].responses for index in range(len(exchanges))]
    return result
