"""Replies that take no skill. A score means little unless it clears theirs."""

import random
from collections import Counter
from collections.abc import Sequence

from dialog_latent.scoring.exchange import Exchange
from dialog_latent.scoring.language import ENGLISH, language_of
from dialog_latent.scoring.reply_set import Responses
from dialog_latent.text import readable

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
    exchanges: Sequence[Exchange],
    training_replies: Sequence[str] = (),
    seed: int = 0,
    language: str | None = None,
) -> dict[str, Responses]:
    """By key of `LABELS`, those that can be made. Each gives as many replies as the system did."""
    generator = random.Random(seed)
    sizes = [max(len(exchange.responses), 1) for exchange in exchanges]
    count = len(exchanges)
    references = [list(filter(str.strip, exchange.references)) for exchange in exchanges]

    def random_reply(index: int) -> str:
        if training_replies:
            return generator.choice(training_replies)
        other = (index + generator.randrange(1, max(count, 2))) % count
        return generator.choice(references[other] or pool)

    result: dict[str, Responses] = {}
    if pool := training_replies or [text for texts in references for text in texts]:
        result["random_training" if training_replies else "random_reference"] = [
            [random_reply(index) for _ in range(size)] for index, size in enumerate(sizes)
        ]
    language = language or language_of(exchanges)
    if constant := constant_reply(language, pool):
        constants = [constant] * count
        if language != ENGLISH and not training_replies:
            # The context that it was taken from must not be given its own answer.
            second = constant_reply(language, [text for text in pool if text != constant]) or ""
            constants = [second if constant in texts else constant for texts in references]
        result["constant"] = [[text] * size for text, size in zip(constants, sizes, strict=True)]
    if any(exchange.context for exchange in exchanges):
        queries = [list(exchange.context[-1:]) or [""] for exchange in exchanges]
        result["echoed"] = [query * size for query, size in zip(queries, sizes, strict=True)]
    # Whole sets of replies move along one random cycle: none stays put, and diversity is kept.
    cycle = generator.sample(range(count), count)
    source = dict(zip(cycle, cycle[1:] + cycle[:1], strict=True))
    result["shuffled"] = [exchanges[source[index]].responses for index in range(count)]
    return result


def constant_reply(language: str, replies: Sequence[str]) -> str | None:
    """In a language other than English, the reply whose words the other replies most often have."""
    if language == ENGLISH:
        return CONSTANT_REPLY
    words = {text: set(readable.split(text.lower())) for text in sorted(set(replies))}
    counts = Counter(word for text in replies for word in words[text])

    def typicality(text: str) -> float:
        return sum(counts[word] - 1 for word in words[text]) / max(len(words[text]), 1) ** 0.5

    return max(words, key=typicality, default=None)
