"""Who leads, in a sentence or two."""

from collections.abc import Sequence

from dialog_latent.reporting.columns import LEADING, overview_keys
from dialog_latent.reporting.floors import describe, lost_to, shared_floors
from dialog_latent.reporting.significance import LEVEL, Tests, p_text
from dialog_latent.reporting.system import System
from dialog_latent.scoring import registry


def ranked(systems: Sequence[System]) -> list[System]:
    """The most coherent first. Those that were not judged follow, in the order given."""
    return sorted(systems, key=lambda each: -each.metrics.get(LEADING, -float("inf")))


def verdict(systems: Sequence[System], tests: Tests) -> str:
    judged = [system for system in ranked(systems) if LEADING in system.metrics]
    if not judged:
        return _without_a_leader(systems)
    sentences = [_lead(judged, tests)]
    floors = shared_floors(systems)
    if beaten_by := lost_to(judged[0], LEADING, floors):
        sentences.append(f"It loses to replies that take no skill: {describe(beaten_by, LEADING)}.")
    elif any(LEADING in values for values in floors.values()):
        sentences.append("No floor scores higher.")
    if len(judged) < len(systems):
        count = len(systems) - len(judged)
        sentences.append(f"Coherence was not measured for {count} of the {len(systems)} systems.")
    return " ".join(sentences)


def _lead(judged: Sequence[System], tests: Tests) -> str:
    first, *others = judged
    show = registry.column(LEADING).format
    score = show(first.metrics[LEADING])
    if not others:
        return f"{first.name} has a coherence of {score}."
    second = f"{others[0].name} with {show(others[0].metrics[LEADING])}"
    test = tests.between(first, others[0], LEADING)
    if test and test.p < LEVEL:
        return (
            f"{first.name} leads on coherence with {score}, ahead of {second} ({p_text(test.p)})."
        )
    doubt = f"may be chance ({p_text(test.p)})" if test else "could not be tested"
    return f"{first.name} has the highest coherence, {score}, but its lead over {second} {doubt}."


def _without_a_leader(systems: Sequence[System]) -> str:
    if len(systems) == 1:
        return "Coherence was not measured, so no score here says whether the replies make sense."
    sentences = ["Coherence was not measured, so no system is named the best."]
    floors = shared_floors(systems)
    for key in overview_keys(systems):
        column = registry.column(key)
        values = {each: each.metrics[key] for each in systems if key in each.metrics}
        if column.better and len(set(map(column.format, values.values()))) > 1:
            best = (max if column.better > 0 else min)(values, key=values.__getitem__)
            beaten = ", but loses to a floor" if lost_to(best, key, floors) else ""
            score = column.format(values[best])
            sentences.append(f"{best.name} has the best {column.title} ({score}){beaten}.")
    return " ".join(sentences)
