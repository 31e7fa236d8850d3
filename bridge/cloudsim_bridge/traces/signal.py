"""A quantity of the power grid over time."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

LONGEST_GAP_S = 6 * 3600
"""A value holds through a gap up to this long. A longer one is not covered."""


class Signal(NamedTuple):
    times_s: np.ndarray  # from 1970, in UTC; the last is the end
    values: np.ndarray  # each until the next time; NaN where it is not known
    notes: tuple[str, ...] = ()

    def covers(self, starts_s: np.ndarray, span_s: float) -> np.ndarray:
        holes = np.r_[0, np.isnan(self.values).cumsum()]
        first = np.searchsorted(self.times_s, starts_s, "right") - 1
        end = np.searchsorted(self.times_s, starts_s + span_s)
        is_inside = (first >= 0) & (end < len(self.times_s))
        return is_inside & (holes.take(first, mode="clip") == holes.take(end, mode="clip"))

    def at(self, times_s: np.ndarray) -> np.ndarray:
        """Where it is not known, the last value before, or the first."""
        known = ~np.isnan(self.values)
        rows = np.searchsorted(self.times_s[:-1][known], times_s, "right") - 1
        return self.values[known].take(rows, mode="clip")

    def span(self) -> str:
        holes = np.flatnonzero(np.isnan(self.values))
        gaps = [f"{date(self.times_s[at])} to {date(self.times_s[at + 1])}" for at in holes[:5]]
        whole = f"{date(self.times_s[0])} to {date(self.times_s[-1])}"
        return whole + f" (but not {', '.join(gaps)}{', …' * (len(holes) > 5)})" * bool(gaps)


def date(time_s: float) -> str:
    return f"{datetime.fromtimestamp(time_s, UTC):%Y-%m-%d %H:%M}"
