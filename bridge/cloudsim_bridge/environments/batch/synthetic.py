"""Tasks that need no files: lengths in GoCJ's five classes, and edges between layers."""

import numpy as np

from cloudsim_bridge.bounds import Count, NonNegative
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.task_graph import TaskGraph

# The share of each class, and its least and most MI.
_CLASSES = np.array(
    [
        (0.20, 15_000, 55_000),
        (0.40, 59_000, 99_000),
        (0.30, 101_000, 135_000),
        (0.04, 150_000, 337_500),
        (0.06, 525_000, 900_000),
    ]
)


@settings
class Layers:
    width: Count
    max_parents: Count
    data_mb: NonNegative


def draw_graph(tasks: int, layers: Layers | None, rng: np.random.Generator) -> TaskGraph:
    _, least, most = rng.choice(_CLASSES, tasks, p=_CLASSES[:, 0]).T
    length = np.round(rng.uniform(least, most, tasks))
    if layers is None:
        return TaskGraph(length)
    widths = rng.integers((layers.width + 1) // 2, 3 * layers.width // 2 + 1, tasks)
    layer = np.searchsorted(widths.cumsum(), np.arange(tasks), "right")
    child = np.repeat(
        np.arange(tasks), rng.integers(1, layers.max_parents + 1, tasks) * (layer > 0)
    )
    above = layer[child] - 1
    parent = widths.cumsum()[above] - 1 - rng.integers(widths[above])
    edges = np.column_stack(np.divmod(np.unique(parent * tasks + child), tasks))
    return TaskGraph(length, edges=edges, data_mb=rng.uniform(0, 2 * layers.data_mb, len(edges)))
