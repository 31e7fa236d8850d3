"""Puts the samples of all VMs on one grid of intervals, and counts what it mends."""

from collections import Counter
from collections.abc import Mapping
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


def align(vms: Mapping[str, Samples], interval_s: float) -> VmTraces:
    usable = {name: vms[name] for name in sorted(vms) if len(vms[name].time_s)}
    if not usable:
        raise BridgeError("the trace has no row with both a time and a CPU value")
    origin_s, intervals = _grid(list(usable.values()), interval_s)
    cpu = np.empty((len(usable), intervals), np.float32)
    memory = np.empty_like(cpu) if next(iter(usable.values())).memory is not None else None
    repairs = Counter({"VMs dropped: they have no usable row": len(vms) - len(usable)})
    for samples in vms.values():
        repairs.update(samples.repairs)
    for row, samples in enumerate(usable.values()):
        steps = ((samples.time_s - origin_s) / interval_s).astype(int)
        shares = [samples.cpu] if samples.memory is None else [samples.cpu, samples.memory]
        if (steps[1:] <= steps[:-1]).any():
            steps, shares = _merged(steps, shares)
        # Each value holds until the next.
        lengths = np.diff(steps, append=steps[-1] + 1)
        held = np.repeat(np.arange(len(steps)), lengths)
        for grid, values in zip((cpu, memory), shares, strict=False):
            assert grid is not None
            grid[row, : steps[0]] = grid[row, steps[-1] + 1 :] = np.nan
            grid[row, steps[0] : steps[-1] + 1] = values.take(held)
        merged, filled = len(samples.time_s) - len(steps), len(held) - len(steps)
        repairs["rows merged: they share an interval with another, and are averaged"] += merged
        repairs["intervals filled: they have no row, and repeat the one before"] += filled
    notes = tuple(f"{count:,} {what}" for what, count in sorted(repairs.items()) if count)
    return VmTraces(np.array(list(usable)), cpu, memory, notes)


def _grid(vms: list[Samples], interval_s: float) -> tuple[float, int]:
    """When the first interval begins, and how many there are."""
    first_s = min(samples.time_s.min() for samples in vms)
    last_s = max(samples.time_s.max() for samples in vms)
    origin_s = first_s - _jitter_s(max(vms, key=lambda samples: len(samples.time_s)), interval_s)
    intervals = np.floor((last_s - origin_s) / interval_s) + 1
    if intervals == 1 and any(np.ptp(samples.time_s) > 0 for samples in vms):
        raise BridgeError(
            f"the trace's times span {last_s - first_s:g} s, less than one interval; check that "
            "they are seconds or dates"
        )
    if intervals * len(vms) > MAX_SAMPLES:
        raise BridgeError(
            f"the trace's {len(vms):,} VMs span {intervals:,.0f} intervals, past the limit of "
            f"{MAX_SAMPLES:,} samples; check that its times are in seconds"
        )
    return origin_s, int(intervals)


def _merged(steps: np.ndarray, shares: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The intervals that have a row, in order, and the mean shares of each."""
    counts = np.bincount(steps)
    present = np.flatnonzero(counts)
    return present, [np.bincount(steps, values)[present] / counts[present] for values in shares]


def _jitter_s(samples: Samples, interval_s: float) -> float:
    """How early a sample may come and still count for its interval: half the sampling period."""
    gaps_s = np.diff(np.unique(samples.time_s))
    return min(float(np.median(gaps_s)) if len(gaps_s) else interval_s, interval_s) / 2
