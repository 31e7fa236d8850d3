"""Decides whether a host is overloaded, from its recent load."""

from typing import Any

import numpy as np

from cloudsim_agents.compiled import inner

DETECTORS = ("thr", "iqr", "mad", "lr", "lrr")
THR, IQR, MAD, LR, LRR = range(len(DETECTORS))

WINDOW = 29
REGRESSION_WINDOW = 10

RULE = np.dtype(
    [
        ("method", "i8"),
        ("parameter", "f8"),
        ("min_history", "i8"),
        ("fallback_threshold", "f8"),
        ("tricube", "?"),
        ("window", "i8"),  # how many past demands the detector reads
        ("loads", "f8", WINDOW),  # the host's shares of capacity, the latest first
        ("weights", "f8", WINDOW),  # scratch
        ("residuals", "f8", WINDOW),  # scratch
    ],
    align=True,
)


@inner
def overloaded(rule: Any, count: int) -> bool:
    """Judges the first `count` of the rule's `loads`, and overwrites them."""
    loads = rule.loads
    latest = loads[0]
    if rule.method >= LR:
        return rule.parameter * _forecast(rule, count) >= 1
    _sort(loads, count)
    if rule.method == IQR:
        spread = _quantile(loads, count, 0.75) - _quantile(loads, count, 0.25)
    else:
        median = _quantile(loads, count, 0.5)
        for lag in range(count):
            loads[lag] = abs(loads[lag] - median)
        _sort(loads, count)
        spread = _quantile(loads, count, 0.5)
    return latest > 1 - rule.parameter * spread


@inner
def _forecast(rule: Any, count: int) -> float:
    """The next load on a line fitted by Loess, and for LRR again with bisquare weights."""
    loads, weights, residuals = rule.loads, rule.weights, rule.residuals
    for lag in range(count):
        age = rule.tricube * lag / count
        near = 1 - age * age * age
        weights[lag] = near * near * near
    level, slope = _fit(loads, weights, count)
    if rule.method == LRR:
        for lag in range(count):
            residuals[lag] = abs(loads[lag] - level - slope * lag)
        _sort(residuals, count)
        scale = 6 * _quantile(residuals, count, 0.5) + 1e-9
        for lag in range(count):
            error = (loads[lag] - level - slope * lag) / scale
            near = max(0.0, 1 - error * error)
            weights[lag] *= near * near
        level, slope = _fit(loads, weights, count)
    return level - slope


@inner
def _fit(loads: np.ndarray, weights: np.ndarray, count: int) -> tuple[float, float]:
    total = sum_x = sum_y = sum_xx = sum_xy = 0.0
    for lag in range(count):
        total += weights[lag]
        sum_x += weights[lag] * lag
        sum_y += weights[lag] * loads[lag]
        sum_xx += weights[lag] * lag * lag
        sum_xy += weights[lag] * lag * loads[lag]
    spread = total * sum_xx - sum_x * sum_x
    slope = (total * sum_xy - sum_x * sum_y) / spread if spread > 1e-12 else 0.0
    return (sum_y - slope * sum_x) / total, slope


@inner
def _quantile(ordered: np.ndarray, count: int, probability: float) -> float:
    """At rank (n + 1)p, as classic CloudSim takes it."""
    position = min(max((count + 1) * probability - 1, 0.0), count - 1.0)
    below = int(position)
    return ordered[below] + (position - below) * (
        ordered[min(below + 1, count - 1)] - ordered[below]
    )


@inner
def _sort(values: np.ndarray, count: int) -> None:
    """By insertion, which for so few values is faster than NumPy's sort and compiles sooner."""
    for end in range(1, count):
        value, place = values[end], end
        while place > 0 and values[place - 1] > value:
            values[place] = values[place - 1]
            place -= 1
        values[place] = value
