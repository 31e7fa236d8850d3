"""Draws the present state of a simulation as an RGB array."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE = "#0072b2", "#e69f00"


class Picture(NamedTuple):
    observes: Sequence[str]
    draw: Callable[["Axes", Mapping[str, np.ndarray]], None]
    """Is given one environment's tensors."""

    def rgb(self, batch: Mapping[str, np.ndarray], env: int) -> np.ndarray:
        from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6.4, 3.6), dpi=100, layout="constrained")
        self.draw(axes := figure.add_subplot(), {name: batch[name][env] for name in self.observes})
        axes.legend(loc="upper right", ncols=3, frameon=False)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()
