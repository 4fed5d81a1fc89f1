"""The page's plots, as SVG data URLs. Names of runs stay out of them: the page holds the legend."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from dialog_latent.reporting.columns import COLUMNS
from dialog_latent.reporting.record import MAX_LENGTH, Record

GREY = "#7b8494"
_STYLE: Any = {
    "font.size": 9.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "dialog_latent",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#aab1bd",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#eceef2",
    "xtick.color": "#565e6c",
    "ytick.color": "#565e6c",
}


class Series(NamedTuple):
    number: int
    colour: str
    record: Record


def relevance_against_diversity(
    series: Sequence[Series], floors: Mapping[str, Mapping[str, float]], key: str
) -> str:
    with _axes(6, 3.9) as axes:
        axes.axhline(0, color=GREY, linewidth=0.8)
        for name, values in floors.items():
            if {"inter_2", key} <= values.keys():
                point = values["inter_2"], values[key]
                axes.plot(*point, "D", color=GREY, markerfacecolor="white")
                # The random and shuffled floors lie close together, so one label goes lower.
                offset = 0, -25 if name == "shuffled" else -14
                axes.annotate(
                    name, point, offset, textcoords="offset points", ha="center", color=GREY
                )
        for number, colour, record in series:
            if {"inter_2", key} <= record.metrics.keys():
                x, y = record.metrics["inter_2"], record.metrics[key]
                axes.plot([x, x], record.intervals.get(key, [y, y]), color=colour)
                axes.plot(x, y, "o", color=colour, markersize=12)
                axes.text(
                    x, y, str(number), color="white", ha="center", va="center_baseline", size=8
                )
        axes.margins(y=0.16)
        axes.set(xlim=(0, 1.06), xlabel="Inter-2 (diversity)", ylabel=COLUMNS[key].title)
        return _data_url(axes)


def reply_lengths(series: Sequence[Series]) -> str:
    with _axes(6, 3.9) as axes:
        references = series[0].record.lengths.get("references", [0])
        axes.bar(range(len(references)), _percent(references), 1, color="#d8dce3")
        for _, colour, record in series:
            axes.plot(_percent([*record.lengths["replies"], 0][: MAX_LENGTH + 1]), color=colour)
        axes.set(
            xlabel=f"Tokens ({MAX_LENGTH} stands for {MAX_LENGTH} or more)", ylabel="% of replies"
        )
        return _data_url(axes)


def curve(series: Sequence[Series], name: str) -> str:
    with _axes(3.9, 2.5) as axes:
        for _, colour, record in series:
            for split, style in (("training", ".--"), ("validation", ".-")):
                if points := record.curves.get(f"{split}_{name}"):
                    epochs, values = np.array(points).T
                    axes.plot(epochs + 1, values, style, color=colour, linewidth=1.3, markersize=4)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.set(xlabel="Epoch")
        return _data_url(axes)


def latent_map(latents: Sequence[np.ndarray], colour: str) -> str:
    """References' and replies' codes on the two principal components of them all."""
    codes = np.vstack(latents)
    codes = np.pad(codes - codes.mean(axis=0), [(0, 0), (0, max(0, 2 - codes.shape[1]))])
    variances, directions = np.linalg.eigh(codes.T @ codes)
    shares = variances[::-1] / max(variances.sum(), 1e-12)
    points = codes @ directions[:, :-3:-1]
    is_reference = np.concatenate([np.arange(len(each)) == 0 for each in latents])
    with _axes(3.9, 3.5) as axes:
        # Thousands of points are far smaller as pixels than as SVG elements.
        dots: Any = {"linewidths": 0, "rasterized": True}
        axes.scatter(*points[~is_reference].T, s=7, color=colour, alpha=0.35, **dots)
        axes.scatter(*points[is_reference].T, s=7, color="#1c2230", alpha=0.8, **dots)
        axes.set(xlabel=f"PC 1 ({shares[0]:.0%} of variance)", ylabel=f"PC 2 ({shares[1]:.0%})")
        return _data_url(axes)


def _percent(counts: Sequence[int]) -> np.ndarray:
    return 100 * np.array(counts) / max(sum(counts), 1)


@contextmanager
def _axes(width: float, height: float) -> Iterator[Any]:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), constrained_layout=True).subplots()


def _data_url(axes: Any) -> str:
    file = io.BytesIO()
    axes.figure.savefig(file, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
