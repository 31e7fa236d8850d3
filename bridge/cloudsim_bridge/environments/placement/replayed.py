"""A placement scenario that replays requests. It works out its own slots, length and hosts."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Literal

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.environments.placement.datacenter import MAX_INTERVALS, Datacenter, Message
from cloudsim_bridge.environments.placement.fleet import Fleet, HostType
from cloudsim_bridge.environments.placement.grid import START
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem, Workload, no_marks
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.requests import Requests
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.v1.agent_pb2 import LIMIT_HOSTS, LIMIT_SLOTS

_HEADROOM = 1.25
_SPARE_SLOTS = 16
_SIZING_DRAWS = 8


@settings
class ReplayScenario(Datacenter):
    when_full: Literal["wait", "reject"]
    place_at_once: bool
    lifetimes_known: bool
    vm_core_mips: Positive | None
    window_s: Positive | None
    sample_share: Annotated[float, Field(gt=0, le=1)]

    def problem(self, trace: Source, reward: DictConfig, options: Options) -> Problem[Message]:
        fleet = Fleet.of(self.fleet, self.host_types)
        whole, draw = self._source(trace)
        is_fixed = whole and not self.window_s and self.sample_share == 1
        samples = [draw(np.random.default_rng(n)) for n in range(1 if is_fixed else _SIZING_DRAWS)]
        known = whole or samples[0]
        count = self.hosts or (None if fleet.listed is not None else self._enough(fleet, samples))
        fleet, hosts = self.spread(fleet, count)
        present = [fleet.types[index] for index in np.unique(hosts)]
        too_large = self._per_cycle(present, known) == 0
        if too_large.all():
            raise BridgeError(
                "no host can hold any of the trace's VMs; choose another scenario.fleet"
            )
        known = known.noting(
            too_large & (known.lifetime_s > 0), "fit no host, and count as rejected"
        )
        core_mips = self.vm_core_mips or min(kind.core_mips for kind in present)
        problem = Problem(
            environment="placement",
            message=self._message(samples, min(self.window_s or np.inf, self._end_s(known))),
            draw=lambda rng: _workload(draw(rng), core_mips),
            constants={"cpu": known.cpu, "until_s": known.until_s},
            trace_checksum=whole.checksum if whole else None,
            notes=known.notes if whole else (),
            marks=cache(whole.marks) if whole else no_marks,
        )
        return self.around(problem, fleet, hosts, trace, reward, options)

    def _source(
        self, trace: Source
    ) -> tuple[Requests | None, Callable[[np.random.Generator], Requests]]:
        """All of a real trace, and what draws an episode's requests."""
        if hasattr(trace, "draw_requests"):
            return None, lambda rng: self._part(trace.draw_requests(rng), rng)
        if not hasattr(trace, "requests"):
            raise BridgeError(
                f"trace {trace.name} has no requests; scenario {self.name} needs trace=requests, "
                "azure, alibaba or opendc"
            )
        whole = trace.requests()
        return whole, lambda rng: self._part(whole, rng)

    def _part(self, requests: Requests, rng: np.random.Generator) -> Requests:
        if self.window_s:
            last_s = requests.end_s or requests.created_s[-1]
            starts = np.unique(
                requests.created_s[requests.created_s <= max(last_s - self.window_s, 0)]
            )
            start_s = rng.choice(starts)
            requests = requests.between(start_s, start_s + self.window_s)
        if self.sample_share < 1:
            requests = requests.rows(rng.random(len(requests.id)) < self.sample_share)
        return requests

    def _end_s(self, requests: Requests) -> float:
        """The last deletion, but no less than an interval after a VM that never ends has come."""
        endless = np.isinf(requests.deleted_s)
        ends_s = np.where(endless, requests.created_s + self.interval_s, requests.deleted_s)
        return float(requests.end_s or ends_s.max() or self.interval_s)

    def _message(self, samples: Sequence[Requests], end_s: float) -> Message:
        intervals = math.ceil(end_s / self.interval_s)
        intervals -= (intervals - 1) * self.interval_s >= end_s
        if intervals > MAX_INTERVALS:
            raise BridgeError(
                f"the trace spans {intervals:,} intervals, past the limit of {MAX_INTERVALS:,}; "
                "raise scenario.interval_s, or set scenario.window_s"
            )
        at_once = max(_peak(each, np.ones(len(each.id))) for each in samples)
        slots = math.ceil(at_once * _HEADROOM) + _SPARE_SLOTS
        if slots > LIMIT_SLOTS:
            raise BridgeError(
                f"{at_once:,.0f} VMs run at once, past the limit of "
                f"{LIMIT_SLOTS / _HEADROOM:,.0f}; set scenario.sample_share"
            )
        times_s = [
            each.created_s if self.place_at_once else np.ceil(each.created_s / self.interval_s)
            for each in samples
        ]
        together = max(np.unique(each, return_counts=True)[1].max(initial=1) for each in times_s)
        replay = Message.Replay(
            end_s=end_s,
            rejects=self.when_full == "reject",
            lifetimes_known=self.lifetimes_known,
            places_at_once=self.place_at_once,
            offered=min(int(together), slots),
        )
        return Message(slots=slots, intervals=intervals, replay=replay)

    def _enough(self, fleet: Fleet, samples: Sequence[Requests]) -> int:
        """Whole cycles of the types, each VM counting as the part of a cycle that it would fill."""
        types = [kind for kind in fleet.types if kind.weight]
        cycles = max(
            _peak(
                each,
                np.divide(
                    1, held := self._per_cycle(types, each), np.zeros(len(held)), where=held > 0
                ),
            )
            for each in samples
        )
        hosts = math.ceil(
            max(math.ceil(_HEADROOM * cycles), 1) * sum(kind.weight for kind in types)
        )
        if hosts > LIMIT_HOSTS:
            raise BridgeError(
                f"the trace needs over {LIMIT_HOSTS:,} hosts; set scenario.sample_share"
            )
        return max(hosts, len(types))

    def _per_cycle(self, types: Sequence[HostType], requests: Requests) -> np.ndarray:
        """How many VMs like each one a cycle of the types holds."""
        sizes, rows = np.unique(requests.cores + 1j * requests.ram_mb, return_inverse=True)
        held = np.zeros(len(sizes))
        for kind in types:
            by_cores = (
                (self.overcommit or 1) * kind.cores // sizes.real * (sizes.real <= kind.cores)
            )
            held += (kind.weight or 1) * np.minimum(by_cores, kind.ram_mb // sizes.imag)
        return held[rows]


def _peak(requests: Requests, sizes: np.ndarray) -> float:
    """The most of `sizes` that is alive at one time."""
    order = np.argsort(np.r_[requests.deleted_s, requests.created_s], kind="stable")
    return float(np.r_[-sizes, sizes][order].cumsum().max(initial=0))


def _workload(requests: Requests, core_mips: float) -> Workload:
    real = {
        "id": requests.id,
        "arrival_s": requests.created_s,
        "duration_s": requests.lifetime_s,
        "cores": requests.cores,
        "core_mips": np.nan_to_num(requests.core_mips, nan=core_mips),
        "mean_share": requests.mean_share,
    }
    whole = {
        "ram_mb": np.minimum(requests.ram_mb, 2**31 - 1),
        "batch": requests.batch,
        "trace_begin": requests.load_begin,
        "trace_length": requests.load_length,
    }
    real |= {} if requests.start_s is None else {START: np.array([requests.start_s])}
    return {name: values.astype(float) for name, values in real.items()} | {
        name: values.astype(np.int32) for name, values in whole.items()
    }
