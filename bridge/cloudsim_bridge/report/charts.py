"""The look that all figures share."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_hex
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
# Then some of Paul Tol's.
_COLOURS += ["#332288", "#882255", "#999933", "#44aa99", "#aa4499", "#117733", "#999999"]
_MARKERS = "osD^v"


class Chart(NamedTuple):
    name: str
    caption: str
    figure: Figure


def numbered(name: str, number: int) -> str:
    """For charts of one kind in one section, each of which needs a file of its own."""
    return f"{name}_{number + 1}" if number else name


def panels(count: int, rows: int = 1, height: float = 2.9) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(10, height * rows), layout="constrained")
    return figure, list(figure.subplots(rows, count // rows, squeeze=False).flat)


class Looks:
    """A colour and a marker for each agent, the same in every figure of a report."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._numbers = {label: number for number, label in enumerate(sorted(set(labels)))}

    def __getitem__(self, label: str) -> dict[str, Any]:
        number = self._numbers.setdefault(label, len(self._numbers))
        # Past the list, hues a golden angle apart, which never recur.
        spare = hsv_to_rgb((number * 0.382 % 1, 0.7, 0.75))
        colour = _COLOURS[number] if number < len(_COLOURS) else to_hex(tuple(spare))
        return {"marker": _MARKERS[number % len(_MARKERS)], "color": colour}


def legend(figure: Figure, handles: dict[str, Any]) -> None:
    labels = [label if len(label) < 45 else f"{label[:20]}…{label[-22:]}" for label in handles]
    figure.set_figheight(max(figure.get_figheight(), 0.3 + 0.2 * len(labels)))
    figure.legend(list(handles.values()), labels, loc="outside right upper")


def curve(axes: Axes, x: np.ndarray, values: np.ndarray, with_band: bool, **look: Any) -> Any:
    """The mean of [seeds, points], perhaps in its 95% interval."""
    mean = values.mean(axis=0)
    if with_band and len(values) > 1:
        half = half_widths(values)
        low = np.maximum(mean - half, min(values.min(), 0))
        axes.fill_between(x, low, mean + half, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(x, mean, linewidth=1.1, markersize=3.5, markevery=max(1, len(x) // 6), **look)[
        0
    ]


def points(axes: Axes, x: Sequence[Any], y: Sequence[Estimate], **style: Any) -> Any:
    errors = [each.half_width or np.nan for each in y]
    return axes.errorbar(
        x, np.array([each.mean for each in y], float), errors, elinewidth=0.8, markersize=5, **style
    )
