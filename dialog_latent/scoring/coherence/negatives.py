"""True replies from a corpus, each beside false ones that a judge should rank below it."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from dialog_latent.corpora.dialog import Dialog
from dialog_latent.scoring.coherence.spelling import standardize, words

POOL_SIZE = 20_000
GENERIC_REPLIES = 20


class Contrast(NamedTuple):
    context: tuple[str, ...]
    fitting: list[str]
    unfitting: list[tuple[str, str]]
    """The kind of each false reply, and its text."""


class _Moment(NamedTuple):
    dialog: int
    context: tuple[str, ...]
    reply: str
    next_turn: str | None
    """What the query's speaker went on to say."""


def contrasts(dialogs: Sequence[Dialog], count: int, seed: int) -> list[Contrast]:
    """Up to `count` contexts, each with one false reply of every kind that it allows."""
    rng = random.Random(seed)
    places = list(_places(dialogs))
    rng.shuffle(places)
    pool = [_moment(dialogs, *place) for place in places[: max(count, POOL_SIZE)]]
    if not pool:
        return []
    chosen = pool[:count]
    neighbours = _Neighbours(pool)
    commonest = Counter(moment.reply for moment in pool).most_common(GENERIC_REPLIES)
    generic = [text for text, uses in commonest if uses > 1]

    result = []
    for index, moment in enumerate(chosen):
        query = moment.context[-1]
        other = chosen[index - 1]
        false = {
            "random": other.reply if other.dialog != moment.dialog else None,
            "shared words": neighbours.nearest(" ".join(moment.context[-3:]), moment.dialog),
            "restated query": query if index % 2 else neighbours.nearest(query, moment.dialog),
            "wrong role": moment.next_turn,
            "generic": rng.choice(generic) if generic else None,
            "shuffled words": _shuffled(moment.reply, rng),
        }
        unfitting = [(kind, text) for kind, text in false.items() if text and text != moment.reply]
        result.append(Contrast(moment.context, [moment.reply], unfitting))
    return result


def with_loop(contrast: Contrast) -> Contrast:
    """Adds a reply that repeats its opening, as decoders do and a corpus's people do not."""
    opening = words(contrast.fitting[0])[:4]
    loop = [("loop", " ".join(opening * 3))] if opening else []
    return contrast._replace(unfitting=contrast.unfitting + loop)


def _places(dialogs: Sequence[Dialog]) -> Iterator[tuple[int, int]]:
    for number, dialog in enumerate(dialogs):
        turns = dialog.turns + dialog.references[:1]
        first = len(dialog.turns) if dialog.references else 1
        yield from ((number, i) for i in range(first, len(turns)) if turns[i].learn)


def _moment(dialogs: Sequence[Dialog], number: int, position: int) -> _Moment:
    turns = dialogs[number].turns + dialogs[number].references[:1]
    query, reply, *later = turns[position - 1 : position + 2]
    answered = later and later[0].speaker == query.speaker != reply.speaker
    return _Moment(
        number,
        tuple(standardize(turn.text) for turn in turns[max(0, position - 3) : position]),
        standardize(reply.text),
        standardize(later[0].text) if answered else None,
    )


def _shuffled(text: str, rng: random.Random) -> str:
    """The same words in another order, before the same last mark. Else the text itself."""
    order = words(text)
    rng.shuffle(order)
    return standardize(" ".join(order) + text[-1:]) if order != words(text) else text


class _Neighbours:
    """Finds the reply, in another dialog, that shares most with a text."""

    def __init__(self, pool: Sequence[_Moment]) -> None:
        self.replies = [moment.reply for moment in pool]
        self.dialogs = np.array([moment.dialog for moment in pool])
        # Character n-grams work for languages that do not space their words.
        self.vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4))
        self.vectors = self.vectorizer.fit_transform(self.replies).T.tocsr()

    def nearest(self, text: str, dialog: int) -> str | None:
        similarity = (self.vectorizer.transform([text]) @ self.vectors).toarray()[0]
        similarity[self.dialogs == dialog] = 0
        return self.replies[similarity.argmax()] if similarity.any() else None
