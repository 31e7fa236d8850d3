"""The look that all figures share."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb, to_hex
from matplotlib.figure import Figure

from cloudsim_bridge.reports.statistics import Estimate, half_widths

COLUMN_IN = 3.4

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # names are users' text
    "font.size": 8,
    "legend.fontsize": 7,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1,
    "legend.labelspacing": 0.3,
    "axes.formatter.useoffset": False,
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
    """Neighbours with one caption stand side by side on the page."""

    name: str
    caption: str
    figure: "Plot"


class Plot(Figure):
    """One panel, at a column's width. It shows in a notebook with no backend set up."""

    def svg(self) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(STYLE):
            self.savefig(text, format="svg")
        return text.getvalue()

    _repr_svg_ = svg


def panel(height_in: float = 2.2) -> tuple[Plot, Axes]:
    figure = Plot(figsize=(COLUMN_IN, height_in), layout="constrained")
    return figure, figure.subplots()


def agents_down(labels: Sequence[str]) -> tuple[Plot, Axes]:
    """A panel with a row for each agent, the first at the top."""
    names = [wrapped(label, 22) for label in labels]
    row_in = 0.06 + 0.11 * max(name.count("\n") + 1 for name in names)
    figure, axes = panel(0.65 + row_in * len(names))
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(False, axis="y")
    axes.locator_params(axis="x", nbins=4)
    return figure, axes


def wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False)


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
    """Under the panel, which keeps its size. No label is cut."""
    labels = [wrapped(label, 48) for label in handles]
    longest = max(len(line) for label in labels for line in label.split("\n"))
    columns = max(1, min(len(labels), int((COLUMN_IN - 0.1) / (0.36 + 0.06 * longest))))
    lines = -(-sum(label.count("\n") + 1 for label in labels) // columns)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.135 * lines)
    figure.legend(list(handles.values()), labels, loc="outside lower center", ncols=columns)


def curve(axes: Axes, x: np.ndarray, values: np.ndarray, with_band: bool, **look: Any) -> Any:
    """The mean of [seeds, points], perhaps in its 95% interval."""
    mean = values.mean(axis=0)
    if with_band and len(values) > 1:
        half = half_widths(values)
        low = np.maximum(mean - half, 0 if values.min() >= 0 else -np.inf)
        axes.fill_between(x, low, mean + half, color=look["color"], alpha=0.15, linewidth=0)
    return axes.plot(x, mean, linewidth=1.1, markersize=3.5, markevery=max(1, len(x) // 6), **look)[
        0
    ]


def points(axes: Axes, x: Sequence[Any], y: Sequence[Estimate], **style: Any) -> Any:
    errors = [each.half_width or np.nan for each in y]
    return axes.errorbar(
        x, np.array([each.mean for each in y], float), errors, elinewidth=0.8, markersize=4, **style
    )


def spans_decades(values: Iterable[Estimate]) -> bool:
    means = [each.mean for each in values if each.mean is not None]
    return bool(means) and 0 < 30 * min(means) < max(means)


def use_log_scale(axes: Axes, axis: str) -> None:
    """With plain numbers, since text is never read as mathematics here."""
    axes.set(**{f"{axis}scale": "log"})
    getattr(axes, f"{axis}axis").set_major_formatter("{x:g}")
    getattr(axes, f"{axis}axis").set_minor_formatter("")
