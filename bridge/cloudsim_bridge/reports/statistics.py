"""Means and 95% intervals over seeds."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit


class Estimate(NamedTuple):
    mean: float | None
    half_width: float | None
    """None where the values do not vary, since a width of 0 would claim certainty."""
    seeds: int

    @classmethod
    def of(cls, values: np.ndarray, comparisons: int = 1) -> "Estimate":
        """Student's t interval, widened by Bonferroni's rule to hold for all `comparisons`."""
        values = values[~np.isnan(values)]
        if len(values) == 0 or np.ptp(values) <= 1e-12 * np.abs(values).max():
            return cls(float(values[0]) if len(values) else None, None, len(values))
        return cls(float(values.mean()), float(half_widths(values, comparisons)), len(values))

    def times(self, factor: float) -> "Estimate":
        mean, half_width = self.mean, self.half_width
        return Estimate(mean and mean * factor, half_width and half_width * abs(factor), self.seeds)

    @property
    def excludes_zero(self) -> bool:
        return self.half_width is not None and abs(self.mean or 0) > self.half_width

    def text(self, signed: bool = False) -> str:
        """To the second digit of the interval."""
        if self.mean is None:
            return "–"
        scale = self.half_width or abs(self.mean) / 100
        digits = min(max(0, 1 - math.floor(math.log10(scale))), 7) if scale else 0
        mean = f"{self.mean:{'+' if signed else ''},.{digits}f}"
        return mean if self.half_width is None else f"{mean} ± {self.half_width:,.{digits}f}"


def half_widths(values: np.ndarray, comparisons: int = 1) -> np.ndarray:
    """For `values` of [seeds, ...]."""
    quantile = stdtrit(len(values) - 1, 1 - 0.025 / comparisons)
    return quantile * values.std(axis=0, ddof=1) / math.sqrt(len(values))


def p_value(differences: np.ndarray) -> float:
    """Of a paired, two-sided t test, for differences that vary."""
    t = differences.mean() / differences.std(ddof=1) * math.sqrt(len(differences))
    return float(2 * stdtr(len(differences) - 1, -abs(t)))
