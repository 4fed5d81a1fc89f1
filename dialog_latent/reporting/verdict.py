"""Who leads, in a sentence or two."""

from collections.abc import Sequence

from dialog_latent.reporting.columns import LEADING, overview_keys
from dialog_latent.reporting.floors import describe, lost_to, shared_floors
from dialog_latent.reporting.significance import LEVEL, Tests, p_text
from dialog_latent.reporting.system import System
from dialog_latent.scoring import registry


def ranked(systems: Sequence[System], key: str = LEADING) -> list[System]:
    """The best first. Those that lack the score follow, in the order given."""
    sign = -registry.column(key).better
    return sorted(systems, key=lambda s: (key not in s.metrics, sign * s.metrics.get(key, 0)))


def verdict(systems: Sequence[System], tests: Tests) -> str:
    judged = [system for system in ranked(systems) if LEADING in system.metrics]
    if not judged:
        return _without_a_leader(systems, tests)
    sentences = [_lead(judged, LEADING, tests)]
    floors = shared_floors(systems)
    if beaten_by := lost_to(judged[0], LEADING, floors):
        sentences.append(f"It loses to replies that take no skill: {describe(beaten_by, LEADING)}.")
    elif any(LEADING in values for values in floors.values()):
        sentences.append("No floor beats it.")
    if len(judged) < len(systems):
        count = len(systems) - len(judged)
        sentences.append(f"Coherence was not measured for {count} of the {len(systems)} systems.")
    return " ".join(sentences)


def _lead(systems: Sequence[System], key: str, tests: Tests) -> str:
    first, *others = systems
    column = registry.column(key)
    title = LEADING if key == LEADING else column.title
    score = column.format(first.metrics[key])
    if not others:
        return f"{first.name} has a {title} of {score}."
    second = f"{others[0].name} with {column.format(others[0].metrics[key])}"
    test = tests.between(first, others[0], key)
    if test and test.p < LEVEL:
        return f"{first.name} leads on {title} with {score}, ahead of {second} ({p_text(test.p)})."
    doubt = f"may be chance ({p_text(test.p)})" if test else "could not be tested"
    return f"{first.name} has the best {title}, {score}, but its lead over {second} {doubt}."


def _without_a_leader(systems: Sequence[System], tests: Tests) -> str:
    if len(systems) == 1:
        return "Coherence was not measured, so no score here says whether the replies make sense."
    sentences = ["Coherence was not measured, so no system is named the best."]
    floors = shared_floors(systems)
    for key in overview_keys(systems):
        measured = [system for system in ranked(systems, key) if key in system.metrics]
        if registry.column(key).better and len(measured) > 1:
            sentences.append(_lead(measured, key, tests))
            if lost_to(measured[0], key, floors):
                sentences.append("It loses to a floor.")
    return " ".join(sentences)
