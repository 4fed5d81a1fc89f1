"""Finds the dialogs that are windows on one conversation, such as its growing prefixes."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dialog_latent.corpora.dialog import Dialog, Turn

SYSTEMATIC = 0.1
"""The share of windows from which a corpus is taken to be made of them. Below it, they are
different conversations that happen to coincide."""

_Texts = tuple[str, ...]
Place = tuple[int, int]
"""The dialog that stands for a conversation, and the turn of it at which a window starts."""


def locate(dialogs: Sequence[Dialog]) -> list[Place]:
    """Each dialog's place. A window lies within another, or carries on from its last turns."""
    texts = [tuple(turn.text for turn in _turns(dialog)) for dialog in dialogs]
    first: dict[_Texts, int] = {}
    numbers = [first.setdefault(each, index) for index, each in enumerate(texts)]
    parents: dict[int, Place] = {}
    for window, host, offset in _links(sorted(each for each in first if len(each) > 1)):
        if first[window] not in parents and _root(first[host], parents)[0] != first[window]:
            parents[first[window]] = first[host], offset
    return [_root(number, parents) for number in numbers]


def join(dialogs: Sequence[Dialog]) -> list[Dialog]:
    """One dialog for each conversation, if the corpus is made of windows."""
    groups: dict[tuple[object, ...], list[tuple[int, int]]] = {}
    for index, (root, offset) in enumerate(locate(dialogs)):
        dialog = dialogs[index]
        groups.setdefault((root, dialog.personas, dialog.situation), []).append((offset, index))
    joined: dict[int, Dialog] = {}
    dropped: set[int] = set()
    for group in groups.values():
        windows = [(offset, dialogs[index]) for offset, index in sorted(group)]
        if len(group) > 1 and (whole := _joined(windows)):
            earliest, *later = sorted(index for _, index in group)
            joined[earliest] = whole
            dropped.update(later)
    if len(dropped) < SYSTEMATIC * len(dialogs):
        return list(dialogs)
    return [joined.get(i, dialog) for i, dialog in enumerate(dialogs) if i not in dropped]


def _turns(dialog: Dialog) -> tuple[Turn, ...]:
    return dialog.turns + dialog.references[:1]


def _links(ordered: list[_Texts]) -> Iterator[tuple[_Texts, _Texts, int]]:
    """A window, the one that it starts in, and the turn at which it does."""
    longest = []
    for texts, following in pairwise([*ordered, ()]):
        if following[: len(texts)] == texts:
            yield texts, following, 0
        else:
            longest.append(texts)

    openings = {texts[:2] for texts in longest}
    inside, sequels = set(), []
    for texts in longest:
        tried = set()
        for start, opening in enumerate(pairwise(texts[1:]), 1):
            if opening not in openings or opening in tried:
                continue
            tried.add(opening)
            tail = texts[start:]
            at = bisect_left(longest, tail)
            for other in longest[max(at - 1, 0) : at + 1]:
                if tail[: len(other)] == other:
                    inside.add(other)
                    yield other, texts, start
            found = [o for o in longest[at : at + 2] if o[: len(tail)] == tail and o != tail]
            if found:
                sequels += [(found[0], texts, start)] if len(found) == 1 else []
                break

    # Turns that several conversations share do not tell which of them carries on.
    sequels = [link for link in sequels if inside.isdisjoint(link[:2])]
    claims = Counter(window for window, _, _ in sequels)
    yield from (link for link in sequels if claims[link[0]] == 1)


def _root(number: int, parents: dict[int, Place]) -> Place:
    path = []
    while number in parents:
        path.append(number)
        number = parents[number][0]
    offset = 0
    for step in reversed(path):
        offset += parents[step][1]
        parents[step] = number, offset
    return number, offset


def _joined(windows: list[tuple[int, Dialog]]) -> Dialog | None:
    """None for mere copies, and for windows that have more than their turns to tell them apart."""
    dialogs = [dialog for _, dialog in windows]
    if len({(offset, len(_turns(dialog))) for offset, dialog in windows}) == 1:
        return None
    if any(len(d.references) > 1 or d.knowledge != dialogs[0].knowledge for d in dialogs):
        return None
    turns: list[Turn] = []
    for offset, dialog in windows:
        offset -= windows[0][0]
        if offset > len(turns):
            return None
        own = _turns(dialog)
        # Where speakers have no names, each window calls its first one A.
        names = {new.speaker: old.speaker for new, old in zip(own, turns[offset:], strict=False)}
        first_reply = len(dialog.turns) if dialog.references else 1 if offset else 0
        for index, turn in enumerate(own):
            learn = turn.learn and index >= first_reply
            if offset + index == len(turns):
                speaker = names.get(turn.speaker, turn.speaker)
                turns.append(turn._replace(speaker=speaker, learn=learn))
            elif learn and not turns[offset + index].learn:
                old = turns[offset + index]
                turns[offset + index] = old._replace(learn=True, labels=turn.labels or old.labels)
    return dialogs[0]._replace(turns=tuple(turns), references=())
