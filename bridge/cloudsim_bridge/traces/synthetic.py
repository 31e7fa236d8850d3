"""VM load that needs no files, with the statistics of the busy Bitbrains VMs."""

import math
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated

import numpy as np
from pydantic import Field

from cloudsim_bridge.bounds import Count
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.job_trace import JobLoad
from cloudsim_bridge.traces.requests import Requests
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.traces.synthetic_requests import draw_requests
from cloudsim_bridge.traces.vm_traces import MAX_SAMPLES, VmTraces
from cloudsim_bridge.v1.agent_pb2 import LIMIT_JOBS

# A normal level is the sum of parts that each keep their value for an exponential time, and maps
# to a share through quantiles. The numbers are fitted to the statistics in docs/traces.md.
_PARTS = [(0.648, 400_000), (0.523, 20_000), (0.245, 900)]  # (weight, mean seconds kept)
_CPU = {0.01: 0.0, 0.16: 0.004, 0.34: 0.015, 0.56: 0.1, 0.772: 0.56, 0.868: 1.0}
_MEMORY = {0.01: 0.0, 0.25: 0.015, 0.5: 0.058, 0.75: 0.16, 0.9: 0.27, 0.99: 0.69, 0.9999: 1.0}
_MEMORY_CORRELATION = 0.65
_MIN_MEAN_CPU = 0.05


@settings
class Synthetic(Source):
    vms: Count
    intervals: Count
    seed: Annotated[int, Field(ge=0)]
    requests_per_day: Annotated[int, Field(ge=1, le=LIMIT_JOBS)] = 8000

    def __post_init__(self) -> None:
        if self.vms * self.intervals > MAX_SAMPLES:
            raise ValueError(f"vms × intervals is past the limit of {MAX_SAMPLES:,} samples")

    def vm_traces(self, interval_s: float) -> VmTraces:
        traces = _generate(self.vms, self.intervals, interval_s, self.seed)
        return traces.split(self.split, f"synthetic {self.seed}")

    def draw_requests(self, rng: np.random.Generator) -> Requests:
        return draw_requests(self.requests_per_day, rng)

    def job_trace(self, load: JobLoad) -> None:
        """None: the scenario draws its own jobs."""


@lru_cache(maxsize=2)
def _generate(vms: int, intervals: int, interval_s: float, seed: int) -> VmTraces:
    rng = np.random.default_rng([seed, 2])
    levels, cpu = np.empty((2, 0, intervals), np.float32)
    while len(cpu) < vms:
        level = _levels(math.ceil(1.2 * (vms - len(cpu))), intervals, interval_s, rng)
        shares = _shares(level, _CPU)
        busy = shares.mean(axis=1) >= _MIN_MEAN_CPU
        levels, cpu = np.vstack([levels, level[busy]])[:vms], np.vstack([cpu, shares[busy]])[:vms]
    own = math.sqrt(1 - _MEMORY_CORRELATION**2) * _levels(vms, intervals, interval_s, rng)
    memory = _shares(_MEMORY_CORRELATION * levels + own, _MEMORY)
    return VmTraces(np.array([f"synthetic_{vm:06}" for vm in range(vms)]), cpu, memory)


def _levels(vms: int, intervals: int, interval_s: float, rng: np.random.Generator) -> np.ndarray:
    """[vms, intervals], standard normal."""
    total = np.zeros(vms * intervals, np.float32)
    variance = sum(weight**2 for weight, _ in _PARTS)
    for weight, kept_s in _PARTS:
        changes = rng.random(vms * intervals, np.float32) < -math.expm1(-interval_s / kept_s)
        changes[::intervals] = True
        begins = np.flatnonzero(changes)
        values = rng.standard_normal(len(begins), np.float32) * (weight / math.sqrt(variance))
        total += np.repeat(values, np.diff(begins, append=len(total)))
    return total.reshape(vms, intervals)


def _shares(levels: np.ndarray, quantiles: dict[float, float]) -> np.ndarray:
    knots = [NormalDist().inv_cdf(probability) for probability in quantiles]
    return np.interp(levels, knots, list(quantiles.values())).astype(np.float32)
