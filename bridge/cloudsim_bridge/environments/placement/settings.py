"""A placement scenario whose VMs are drawn from types, and replay a trace of load."""

from functools import cache
from typing import Annotated

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Share
from cloudsim_bridge.environments.placement.datacenter import (
    MAX_INTERVALS,
    Datacenter,
    Message,
    fields_of,
)
from cloudsim_bridge.environments.placement.fleet import Cores, Fleet, HostType, Whole
from cloudsim_bridge.environments.placement.workload import Arrivals, VmWorkload
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.v1 import agent_pb2


@settings
class VmType:
    weight: NonNegative
    cores: Cores
    core_mips: Whole
    ram_mb: Whole


@settings
class PlacementScenario(Datacenter):
    vms: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_VMS)] | None
    intervals: Annotated[int, Field(ge=1, le=MAX_INTERVALS)]
    vm_types: dict[str, VmType]
    arrivals: Arrivals | None
    skip_short_traces: bool = False
    min_mean_cpu_share: Share
    min_ram_share: Share

    def problem(self, trace: Source, reward: DictConfig, options: Options) -> Problem[Message]:
        fleet, hosts = self.spread(Fleet.of(self.fleet, self.host_types), self.hosts)
        self._require_room([fleet.types[index] for index in np.unique(hosts)])
        if not hasattr(trace, "vm_traces"):
            holds = "requests, for scenario=replay" if hasattr(trace, "requests") else "jobs"
            raise BridgeError(
                f"trace {trace.name} holds {holds}; scenario {self.name} needs VM load"
            )
        workload = VmWorkload.of(self, trace.vm_traces(self.interval_s))
        problem = Problem(
            environment="placement",
            message=Message(
                vm_types=[fields_of(kind, "weight", "ram_mb") for kind in self.vm_types.values()],
                slots=workload.slots,
                intervals=self.intervals,
                static_vms=self.arrivals is None,
            ),
            draw=workload.draw,
            steps=self.intervals,
            constants={"cpu": np.fmax(workload.traces.cpu, 0).ravel()},
            trace_checksum=workload.traces.checksum,
            notes=workload.traces.notes,
            marks=cache(workload.traces.marks),
        )
        return self.around(problem, fleet, hosts, trace, reward, options)

    def _require_room(self, hosts: list[HostType]) -> None:
        if not any(kind.weight for kind in self.vm_types.values()):
            raise BridgeError("scenario.vm_types needs a type with a weight above 0")
        for name, vm in self.vm_types.items():
            fits = any(host.cores >= vm.cores and host.ram_mb >= vm.ram_mb for host in hosts)
            if vm.weight and not fits:
                raise BridgeError(
                    f"scenario.vm_types.{name} needs {vm.cores} cores and {vm.ram_mb} MB, "
                    "which no host has"
                )
