"""Divides a number of hosts or VMs between types, in proportion to their weights."""

from collections.abc import Sequence

import numpy as np


def apportion(total: int, weights: Sequence[float]) -> np.ndarray:
    """Whole counts by the largest remainder, with ties to the earlier type."""
    exact = (total * np.array(weights, float) / sum(weights)).round(9)
    counts = exact.astype(int)
    counts[np.argsort((counts - exact).round(9), kind="stable")[: total - counts.sum()]] += 1
    return counts


def in_cycles(total: int, weights: Sequence[float]) -> np.ndarray:
    """Each one's type. The types take turns, `weight` at a time, until each has its share."""
    counts = apportion(total, weights)
    kinds = np.repeat(range(len(counts)), counts)
    ranks = np.arange(total) - (np.cumsum(counts) - counts)[kinds]
    return kinds[np.argsort(ranks // np.ceil(weights)[kinds], kind="stable")]
