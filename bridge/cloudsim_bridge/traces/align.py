"""Puts the samples of all VMs on one grid of intervals, and counts what it mends."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.vm_traces import MAX_SAMPLES, VmTraces

LATEST_S = 1e11
"""About the year 5000. A greater timestamp is not in seconds."""


class Samples(NamedTuple):
    """One VM's usable rows, in any order."""

    time_s: np.ndarray
    cpu: np.ndarray
    memory: np.ndarray | None
    repairs: Counter[str]
    """How many rows were touched, by the words that follow each count in the notes."""

    @classmethod
    def of(cls, time_s: np.ndarray, cpu: np.ndarray, memory: np.ndarray | None = None) -> "Samples":
        """From shares that are NaN where a cell was empty."""
        broken = np.isnan(time_s + cpu)
        rows = ~broken if broken.any() else slice(None)
        time_s, cpu = time_s[rows], cpu[rows]
        touched = {
            "rows dropped: they have no time or no CPU value": broken,
            "rows repaired: CPU over 100% is cut to 100%": cpu > 1,
        }
        if memory is not None:
            memory = memory[rows]
            touched["rows repaired: memory over 100% is cut to 100%"] = memory > 1
            touched["rows repaired: unknown memory counts as 100%"] = np.isnan(memory)
            memory = np.fmin(memory, 1, dtype=np.float32)
        repairs = Counter({what: int(np.count_nonzero(rows)) for what, rows in touched.items()})
        return cls(time_s, np.minimum(cpu, 1, dtype=np.float32), memory, repairs)


def align(
    vms: Mapping[str, Samples],
    interval_s: float,
    notes: Sequence[str] = (),
    period_s: float | None = None,
) -> VmTraces:
    """A sample stands for the span up to the next one, and the last for one sampling period."""
    usable = {name: vms[name] for name in sorted(vms) if len(vms[name].time_s)}
    if not usable:
        raise BridgeError("the trace has no row with both a time and a CPU value")
    grid = _Grid.of(list(usable.values()), interval_s, period_s)
    cpu = np.full((len(usable), grid.intervals), np.nan, np.float32)
    memory = cpu.copy() if next(iter(usable.values())).memory is not None else None
    repairs = Counter({"VMs dropped: they have no usable row": len(vms) - len(usable)})
    for samples in vms.values():
        repairs.update(samples.repairs)
    for row, samples in enumerate(usable.values()):
        shares = [samples.cpu] if samples.memory is None else [samples.cpu, samples.memory]
        place = grid.binned if grid.holds_whole_samples else grid.integrated
        first, placed, merged, filled = place(samples.time_s, shares)
        for table, values in zip((cpu, memory), placed, strict=False):
            assert table is not None
            table[row, first : first + len(values)] = values
        repairs["rows merged: they share an interval with another, and are averaged"] += merged
        repairs["intervals filled: they have no row, and repeat the one before"] += filled
    counted = (f"{count:,} {what}" for what, count in sorted(repairs.items()) if count)
    return VmTraces(np.array(list(usable)), cpu, memory, (*notes, *counted))


class _Placed(NamedTuple):
    first: int
    shares: list[np.ndarray]  # each [intervals], from the first
    merged: int
    filled: int


@dataclass(frozen=True)
class _Grid:
    first_s: float
    last_s: float
    interval_s: float
    period_s: float

    @classmethod
    def of(cls, vms: list[Samples], interval_s: float, period_s: float | None) -> "_Grid":
        first_s = min(samples.time_s.min() for samples in vms)
        last_s = max(samples.time_s.max() for samples in vms)
        gaps_s = np.diff(np.unique(max((samples.time_s for samples in vms), key=len)))
        usual_s = float(np.median(gaps_s)) if len(gaps_s) else interval_s
        grid = cls(first_s, last_s, interval_s, period_s or usual_s)
        if period_s is None and len(gaps_s) and last_s - first_s + 1.5 * usual_s < interval_s:
            raise BridgeError(
                f"the trace's times span {last_s - first_s:g} s, less than one interval; check "
                "that they are seconds or dates"
            )
        if (intervals := (last_s + grid.period_s - first_s) / interval_s) * len(vms) > MAX_SAMPLES:
            raise BridgeError(
                f"the trace's {len(vms):,} VMs span {intervals:,.0f} intervals, past the limit of "
                f"{MAX_SAMPLES:,} samples; check that its times are in seconds"
            )
        return grid

    @property
    def holds_whole_samples(self) -> bool:
        """Whether an interval is a whole number of sampling periods, but for the clock's jitter."""
        ratio = self.interval_s / self.period_s
        return abs(ratio - round(ratio)) <= 0.02 * ratio

    @property
    def intervals(self) -> int:
        if self.holds_whole_samples:
            return int(self._bins(np.array(self.last_s))) + 1
        return self._span(self.last_s, self.last_s)[1]

    def binned(self, time_s: np.ndarray, shares: list[np.ndarray]) -> _Placed:
        """The mean of the samples in each interval."""
        steps = self._bins(time_s)
        if (steps[1:] <= steps[:-1]).any():
            steps, shares = _merged(steps, shares)
        held = np.repeat(np.arange(len(steps)), np.diff(steps, append=steps[-1] + 1))
        placed = [values.take(held) for values in shares]
        return _Placed(steps[0], placed, len(time_s) - len(steps), len(held) - len(steps))

    def integrated(self, time_s: np.ndarray, shares: list[np.ndarray]) -> _Placed:
        """The mean over time in each interval, for samples that reach across intervals."""
        starts_s, shares = _merged(time_s, shares)
        knots_s = np.append(starts_s, starts_s[-1] + self.period_s)
        first, end = self._span(starts_s[0], starts_s[-1])
        edges_s = self.first_s + np.arange(first, end + 1) * self.interval_s
        edges_s = edges_s.clip(knots_s[0], knots_s[-1])
        spans_s = np.diff(knots_s)
        totals = (np.append(0, np.cumsum(values * spans_s)) for values in shares)
        placed = [np.diff(np.interp(edges_s, knots_s, each)) / np.diff(edges_s) for each in totals]
        gaps_s = spans_s[spans_s > 1.5 * self.period_s] - self.period_s
        filled = round(gaps_s.sum() / self.interval_s)
        return _Placed(
            first, [each.clip(0, 1) for each in placed], len(time_s) - len(starts_s), filled
        )

    def _bins(self, time_s: np.ndarray) -> np.ndarray:
        """A sample may come half a period early, and still count for its interval."""
        origin_s = self.first_s - min(self.period_s, self.interval_s) / 2
        return ((time_s - origin_s) / self.interval_s).astype(int)

    def _span(self, first_s: float, last_s: float) -> tuple[int, int]:
        """The first interval that these samples reach well into, and the one after the last."""
        margin_s = min(self.period_s, self.interval_s) / 4
        begin = (first_s + margin_s - self.first_s) / self.interval_s
        end = (last_s + self.period_s - margin_s - self.first_s) / self.interval_s
        return math.floor(begin), math.ceil(end)


def _merged(keys: np.ndarray, shares: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The distinct keys in order, and the mean shares of each."""
    distinct, group, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return distinct, [np.bincount(group, values) / counts for values in shares]
