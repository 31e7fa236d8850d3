"""The look that all figures share."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cloudsim_bridge.report.statistics import Estimate, half_widths

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are users' text
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "pdf.fonttype": 42,
}

# Okabe and Ito's colours, which most colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444"]
_MARKERS = "osD^v"


class Chart(NamedTuple):
    name: str
    caption: str
    figure: Figure


def panels(count: int, rows: int = 1, height: float = 2.9) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, count // rows, squeeze=False).flat)


def looks(labels: Iterable[str]) -> dict[str, dict[str, Any]]:
    """A colour and a marker for each label."""
    pairs = itertools.cycle(itertools.product(_MARKERS, _COLOURS))
    return {
        label: {"marker": m, "color": c}
        for label, (m, c) in zip(dict.fromkeys(labels), pairs, strict=False)
    }


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    labels = [label if len(label) < 45 else f"{label[:20]}…{label[-22:]}" for label in handles]
    figure.legend(list(handles.values()), labels, loc="outside right upper")


def band(axes: Axes, x: np.ndarray, values: np.ndarray, color: str) -> Any:
    """The mean of [seeds, points], in its 95% interval if there are several seeds."""
    mean = values.mean(axis=0)
    if len(values) > 1:
        half = half_widths(values)
        axes.fill_between(
            x,
            np.maximum(mean - half, min(values.min(), 0)),
            mean + half,
            color=color,
            alpha=0.15,
            linewidth=0,
        )
    return axes.plot(x, mean, color=color, linewidth=1.1)[0]


def points(axes: Axes, x: Sequence[Any], y: Sequence[Estimate], **style: Any) -> Any:
    errors = [each.half_width or np.nan for each in y]
    return axes.errorbar(
        x, np.array([each.mean for each in y], float), errors, elinewidth=0.8, markersize=5, **style
    )
