"""Draws the VMs of a placement episode."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cloudsim_bridge.bounds import NonNegative, Positive
from cloudsim_bridge.environments.placement.shares import apportion
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Workload
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.vm_traces import VmTraces
from cloudsim_bridge.v1.agent_pb2 import LIMIT_JOBS, LIMIT_VMS

if TYPE_CHECKING:
    from cloudsim_bridge.environments.placement.settings import PlacementScenario


@settings
class Arrivals:
    mean_per_100_vms: NonNegative
    std_per_100_vms: NonNegative
    duration_mean_s: Positive
    duration_std_s: NonNegative
    duration_min_s: Positive


@dataclass(frozen=True)
class VmWorkload:
    scenario: "PlacementScenario"
    traces: VmTraces
    slots: int

    @classmethod
    def of(cls, scenario: "PlacementScenario", traces: VmTraces) -> "VmWorkload":
        busy = traces.mean_cpu >= scenario.min_mean_cpu_share
        traces = traces.keep(busy, "their mean CPU is under scenario.min_mean_cpu_share")
        if scenario.arrivals is None:
            traces = _covering(scenario, traces)
            return cls(scenario, traces, len(traces.names))
        if scenario.vms is None:
            raise BridgeError("scenario.vms must be a number where VMs arrive")
        arrivals = scenario.arrivals
        tasks = (arrivals.mean_per_100_vms + arrivals.std_per_100_vms / 2) * scenario.vms / 100
        if tasks * scenario.intervals > LIMIT_JOBS:
            raise BridgeError(
                f"scenario.intervals and scenario.arrivals pass the limit of {LIMIT_JOBS:,} tasks"
            )
        return cls(scenario, traces, scenario.vms)

    def draw(self, rng: np.random.Generator) -> Workload:
        scenario, traces = self.scenario, self.traces
        weights = np.array([kind.weight for kind in scenario.vm_types.values()])
        if scenario.arrivals is None:
            rows = np.arange(self.slots)
            arrival_s, offsets = np.zeros(self.slots), np.zeros_like(rows)
            duration_s = np.full(self.slots, scenario.intervals * scenario.interval_s)
            types = np.repeat(range(len(weights)), apportion(self.slots, weights.tolist()))
        else:
            arrival_s, duration_s = self._times(scenario.arrivals, rng)
            types = rng.choice(len(weights), len(arrival_s), p=weights / weights.sum())
            rows = rng.integers(len(traces.names), size=len(arrival_s))
            offsets = rng.integers(traces.lengths[rows])
        begins = rows * traces.cpu.shape[1] + traces.starts[rows]
        lengths = traces.lengths[rows]
        type_ram_mb = np.array([kind.ram_mb for kind in scenario.vm_types.values()])
        ram_mb = type_ram_mb[types] * self._ram_shares(begins, lengths, offsets, duration_s)
        whole = {
            "vm_type": types,
            # Rounded first, or float32's error would add a MB to an exact share.
            "ram_mb": np.maximum(1, np.ceil(ram_mb.round(2))),
            "trace_begin": begins,
            "trace_length": lengths,
            "trace_offset": offsets,
        }
        times = {"arrival_s": arrival_s, "duration_s": duration_s}
        return times | {name: values.astype(np.int32) for name, values in whole.items()}

    def _times(self, arrivals: Arrivals, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One batch for each decision: the first at time 0, the others in the interval before."""
        size, intervals = self.slots / 100, self.scenario.intervals
        counts = rng.normal(
            arrivals.mean_per_100_vms * size, arrivals.std_per_100_vms * math.sqrt(size), intervals
        )
        decisions = np.repeat(range(intervals), np.maximum(0, counts.round()).astype(int))
        arrival_s = np.maximum(0, decisions - rng.random(len(decisions))) * self.scenario.interval_s
        duration_s = rng.normal(arrivals.duration_mean_s, arrivals.duration_std_s, len(decisions))
        return np.sort(arrival_s), np.maximum(duration_s, arrivals.duration_min_s)

    def _ram_shares(
        self, begins: np.ndarray, lengths: np.ndarray, offsets: np.ndarray, duration_s: np.ndarray
    ) -> np.ndarray:
        """Each VM's peak memory share over its nominal duration."""
        if self.traces.memory is None:
            return np.ones(len(begins))
        memory = self.traces.memory.ravel()
        last = np.minimum(np.ceil(duration_s / self.scenario.interval_s), lengths).astype(int) - 1
        peaks = np.full(len(begins), self.scenario.min_ram_share)
        for interval in range(last.max(initial=0) + 1):
            steps = (offsets + np.minimum(interval, last)) % lengths
            np.maximum(peaks, memory[begins + steps], out=peaks)
        return peaks


def _covering(scenario: "PlacementScenario", traces: VmTraces) -> VmTraces:
    """The traces of a static scenario's VMs, each of which must cover the episode."""
    covers = (traces.starts == 0) & (traces.lengths >= scenario.intervals)
    if not covers.all() and not (scenario.skip_short_traces and covers.any()):
        row = int(np.argmin(covers))
        first, end = traces.starts[row], traces.starts[row] + traces.lengths[row]
        cure = "set scenario.skip_short_traces=true" if covers.any() else "use a longer trace"
        raise BridgeError(
            f"trace {traces.names[row]} covers intervals {first} to {end - 1}, but "
            f"scenario.intervals is {scenario.intervals}; lower it, or {cure}"
        )
    traces = traces.keep(covers, "they do not cover the episode")
    count = len(traces.names)
    if (scenario.vms or 0) > count:
        raise BridgeError(f"scenario.vms is {scenario.vms}, but there are only {count} traces")
    if (scenario.vms or count) > LIMIT_VMS:
        raise BridgeError(f"the trace has {count:,} VMs; set scenario.vms to {LIMIT_VMS:,} or less")
    return traces.keep(np.arange(count) < (scenario.vms or count), "scenario.vms asks for fewer")
