"""The page's plots, as SVG data URLs. None needs a legend: points and lines carry their names."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from dialog_latent.reporting.floors import SHUFFLED, Floors
from dialog_latent.reporting.page.drawing import (
    COLOURS,
    GREY,
    LINE_HEIGHT,
    Label,
    data_url,
    name_in_margin,
    new_axes,
    shortened,
)
from dialog_latent.reporting.record import MAX_LENGTH
from dialog_latent.reporting.system import System
from dialog_latent.scoring import registry

DIVERSITY = "inter_2"
_HOLLOW: Any = {"color": GREY, "markerfacecolor": "white", "markersize": 5}


def scores(systems: Sequence[System], floors: Floors, key: str) -> str:
    """A row for each system and each floor."""
    systems = [system for system in systems if key in system.metrics]
    floors = {name: values for name, values in floors.items() if key in values}
    names = [*(system.name for system in systems), *floors]
    with new_axes(3, max(1.2, 1.3 * LINE_HEIGHT * len(names))) as axes:
        for row, system in enumerate(systems):
            if key in system.floors.get(SHUFFLED, {}):
                axes.plot(system.floors[SHUFFLED][key], row, "o", **_HOLLOW)
            if len(system.runs) > 1:
                seeds = [record.metrics[key] for record in system.records]
                axes.plot(seeds, [row] * len(seeds), "|", color=COLOURS[1], markersize=10)
            axes.errorbar(system.metrics[key], row, xerr=system.margin(key), fmt="o", c=COLOURS[0])
        for row, values in enumerate(floors.values(), len(systems)):
            axes.plot(values[key], row, "D", **_HOLLOW)
        axes.set_yticks(range(len(names)), map(shortened, names))
        axes.locator_params(axis="x", nbins=5)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=registry.column(key).title)
        return data_url(axes)


def against_diversity(systems: Sequence[System], floors: Floors, key: str) -> str:
    rows = [(s.name, s.metrics) for s in systems if {key, DIVERSITY} <= s.metrics.keys()]
    # Neighbours in the margin then differ in colour.
    rows.sort(key=lambda row: -row[1][key])
    labels = [
        Label(name, values[DIVERSITY], values[key], colour)
        for (name, values), colour in zip(rows, cycle(COLOURS))
    ]
    labels += [
        Label(name, values[DIVERSITY], values[key], GREY)
        for name, values in floors.items()
        if {key, DIVERSITY} <= values.keys()
    ]
    with new_axes(3, max(2.2, 1.3 * LINE_HEIGHT * len(labels))) as axes:
        for index, (_, x, y, colour) in enumerate(labels):
            if index < len(rows):
                axes.plot(x, y, "o", color=colour, markersize=6, markeredgecolor="white")
            else:
                axes.plot(x, y, "D", **_HOLLOW)
        axes.margins(0.08)
        titles = [registry.column(each).title for each in (DIVERSITY, key)]
        axes.set(xlabel=f"{titles[0]} (diversity)", ylabel=titles[1])
        name_in_margin(axes, labels)
        return data_url(axes)


def reply_lengths(system: System) -> str:
    with new_axes(2.3, 1.2) as axes:
        edges = np.arange(MAX_LENGTH + 2) - 0.5
        axes.stairs(_shares(system, "references"), edges, fill=True, color="#d8dce3")
        axes.stairs(_shares(system, "replies"), edges, color=COLOURS[0], linewidth=1.4)
        axes.set(xlabel="Tokens", ylabel="% of replies")
        return data_url(axes)


def curves(systems: Sequence[System], name: str) -> list[str]:
    """As many plots as it takes for no two systems in one to share a colour."""
    styles = {f"training_{name}": "--", f"validation_{name}": "-"}
    heights = {
        system: points[-1][1]
        for system in systems
        for record in system.records
        for key in styles
        if (points := record.curves.get(key))
    }
    # Curves of like height share a plot, so that few are flattened by another's scale.
    systems = sorted(heights, key=heights.__getitem__)
    starts = range(0, len(systems), len(COLOURS))
    return [_curves(systems[start : start + len(COLOURS)], styles) for start in starts]


def _curves(systems: Sequence[System], styles: dict[str, str]) -> str:
    labels = []
    with new_axes(3, 2) as axes:
        for system, colour in zip(systems, COLOURS, strict=False):
            for record in system.records:
                for key, style in styles.items():
                    if points := record.curves.get(key):
                        epochs, values = np.array(points).T
                        axes.plot(epochs + 1, values, "." + style, c=colour, lw=1.2, markersize=3)
                        label = Label(system.name, epochs[-1] + 1, values[-1], colour)
            labels.append(label)
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        axes.set(xlabel="Epoch")
        name_in_margin(axes, labels)
        return data_url(axes)


def latent_map(latents: Sequence[np.ndarray]) -> str:
    """References' and replies' codes on the two principal components of them all."""
    codes = np.vstack(latents)
    codes = np.pad(codes - codes.mean(axis=0), [(0, 0), (0, max(0, 2 - codes.shape[1]))])
    variances, directions = np.linalg.eigh(codes.T @ codes)
    shares = variances[::-1] / max(variances.sum(), 1e-12)
    points = codes @ directions[:, :-3:-1]
    is_reference = np.concatenate([np.arange(len(each)) == 0 for each in latents])
    with new_axes(2.3, 2.1) as axes:
        # Thousands of points are far smaller as pixels than as SVG elements.
        dots: Any = {"linewidths": 0, "rasterized": True}
        axes.scatter(*points[~is_reference].T, s=7, color=COLOURS[0], alpha=0.35, **dots)
        axes.scatter(*points[is_reference].T, s=7, color="#1c2230", alpha=0.8, **dots)
        axes.set(xlabel=f"PC 1 ({shares[0]:.0%} of variance)", ylabel=f"PC 2 ({shares[1]:.0%})")
        return data_url(axes)


def _shares(system: System, name: str) -> np.ndarray:
    totals = np.zeros(MAX_LENGTH + 1)
    for record in system.records:
        counts = record.lengths.get(name, [])[: len(totals)]
        totals[: len(counts)] += counts
    return 100 * totals / max(totals.sum(), 1)
