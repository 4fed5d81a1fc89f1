"""What every plot needs from Matplotlib: axes, names beside lines, and SVG in a data URL."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

COLOURS = ("#0b6fc2", "#d9560b", "#11875d", "#a846a0", "#8a6500", "#c22a45")
GREY = "#667083"
LINE_HEIGHT = 0.17
"""Of a name, in inches."""
_LONGEST_NAME = 36
_STYLE: Any = {
    "font.size": 9.5,
    "text.parse_math": False,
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


class Label(NamedTuple):
    text: str
    x: float
    y: float
    colour: str


@contextmanager
def new_axes(width: float, height: float) -> Iterator[Any]:
    """Of this size in inches. The picture grows around them to hold their labels."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The browser draws the text.
        yield Figure(figsize=(width, height)).add_axes((0, 0, 1, 1))


def name_in_margin(axes: Any, labels: Sequence[Label]) -> None:
    """Writes names to the right of the axes, none over another, each tied to its point."""
    labels = sorted(labels, key=lambda label: label.y)
    low, high = axes.get_ylim()
    wanted = [(label.y - low) / (high - low) for label in labels]
    heights = spread(wanted, LINE_HEIGHT / axes.figure.get_figheight())
    for label, height in zip(labels, heights, strict=True):
        tie = {"arrowstyle": "-", "color": label.colour, "linestyle": ":", "linewidth": 0.6}
        axes.annotate(
            shortened(label.text),
            (label.x, label.y),
            (1.05, height),
            textcoords="axes fraction",
            color=label.colour,
            va="center",
            arrowprops={**tie, "relpos": (0, 0.5), "patchA": None},
        )


def spread(heights: Sequence[float], gap: float) -> list[float]:
    """Ascending heights from 0 to 1, moved as little as can be to lie `gap` apart."""
    from sklearn.isotonic import isotonic_regression

    packed = [height - index * gap for index, height in enumerate(heights)]
    room = max(0, 1 - (len(heights) - 1) * gap)
    fitted = isotonic_regression(packed, y_min=0, y_max=room) if packed else []
    return [height + index * gap for index, height in enumerate(fitted)]


def shortened(name: str) -> str:
    """The middle goes, since the names of runs tend to differ at their ends."""
    name, half = "".join(filter(str.isprintable, name)), _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[: half - 1]}…{name[-half:]}"


def data_url(axes: Any) -> str:
    file = io.BytesIO()
    metadata = {"Date": None, "Creator": None}
    axes.figure.savefig(file, format="svg", dpi=160, bbox_inches="tight", metadata=metadata)
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()
