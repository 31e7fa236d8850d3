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
    """One VM's rows, in any order. Shares are NaN where a cell was empty."""

    time_s: np.ndarray
    cpu: np.ndarray
    memory: np.ndarray | None = None


def align(vms: Mapping[str, Samples], interval_s: float, repairs: Counter[str]) -> VmTraces:
    """`repairs` holds the reader's own counts, by the words that follow each in the notes."""
    usable = {name: _usable(samples, repairs) for name, samples in sorted(vms.items())}
    usable = {name: samples for name, samples in usable.items() if len(samples.time_s)}
    repairs["VMs dropped: they have no usable row"] += len(vms) - len(usable)
    if not usable:
        raise BridgeError("the trace has no row with both a time and a CPU value")
    first_s = min(samples.time_s.min() for samples in usable.values())
    last_s = max(samples.time_s.max() for samples in usable.values())
    origin_s = first_s - _jitter_s(max(usable.values(), key=lambda s: len(s.time_s)), interval_s)
    intervals = np.floor((last_s - origin_s) / interval_s) + 1
    if intervals == 1 and any(np.ptp(samples.time_s) > 0 for samples in usable.values()):
        raise BridgeError(
            f"the trace's times span {last_s - first_s:g} s, less than one interval; check that "
            "they are seconds or dates"
        )
    if intervals * len(usable) > MAX_SAMPLES:
        raise BridgeError(
            f"the trace's {len(usable):,} VMs span {intervals:,.0f} intervals, past the limit of "
            f"{MAX_SAMPLES:,} samples; check that its times are in seconds"
        )
    cpu = np.full((len(usable), int(intervals)), np.nan, np.float32)
    memory = cpu.copy() if next(iter(usable.values())).memory is not None else None
    for row, samples in enumerate(usable.values()):
        steps = ((samples.time_s - origin_s) / interval_s).astype(int)
        span = slice(steps.min(), steps.max() + 1)
        steps -= span.start
        counts = np.bincount(steps)
        repairs["rows merged: they share an interval with another, and are averaged"] += int(
            len(steps) - np.count_nonzero(counts)
        )
        repairs["intervals filled: they have no row, and repeat the one before"] += int(
            len(counts) - np.count_nonzero(counts)
        )
        held = np.maximum.accumulate(np.where(counts > 0, np.arange(len(counts)), 0))
        for grid, shares in ((cpu, samples.cpu), (memory, samples.memory)):
            if grid is not None:
                grid[row, span] = np.bincount(steps, shares)[held] / counts[held]
    notes = tuple(f"{count:,} {what}" for what, count in sorted(repairs.items()) if count)
    return VmTraces(np.array(list(usable)), cpu, memory, notes)


def _usable(samples: Samples, repairs: Counter[str]) -> Samples:
    whole = ~(np.isnan(samples.time_s) | np.isnan(samples.cpu))
    repairs["rows dropped: they have no time or no CPU value"] += int((~whole).sum())
    rows = slice(None) if whole.all() else whole
    time_s, cpu = samples.time_s[rows], samples.cpu[rows]
    repairs["rows repaired: CPU over 100% is cut to 100%"] += int((cpu > 1).sum())
    if samples.memory is None:
        return Samples(time_s, np.minimum(cpu, 1))
    memory = samples.memory[rows]
    repairs["rows repaired: memory over 100% is cut to 100%"] += int((memory > 1).sum())
    repairs["rows repaired: unknown memory counts as 100%"] += int(np.isnan(memory).sum())
    return Samples(time_s, np.minimum(cpu, 1), np.fmin(memory, 1))


def _jitter_s(samples: Samples, interval_s: float) -> float:
    """How early a sample may come and still count for its interval: half the sampling period."""
    gaps_s = np.diff(np.unique(samples.time_s))
    return min(float(np.median(gaps_s)) if len(gaps_s) else interval_s, interval_s) / 2
