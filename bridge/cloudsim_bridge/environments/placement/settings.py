"""The settings of a placement scenario."""

from dataclasses import asdict
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.environments.placement import ENVIRONMENT
from cloudsim_bridge.environments.placement.shares import in_cycles
from cloudsim_bridge.environments.placement.workload import Arrivals, VmWorkload
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.v1 import agent_pb2, placement_pb2

Whole = Annotated[int, Field(ge=1, lt=2**31)]
Cores = Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_CORES)]


@settings
class HostType:
    weight: NonNegative
    cores: Cores
    core_mips: Whole
    ram_mb: Whole
    bandwidth_mbps: Whole
    price_per_h: NonNegative
    power_w: Annotated[list[NonNegative], Field(min_length=2, max_length=1001)]


@settings
class VmType:
    weight: NonNegative
    cores: Cores
    core_mips: Whole
    ram_mb: Whole


@settings
class Migration:
    bandwidth_share: Annotated[float, Field(gt=0, le=1)]
    speed_share: Annotated[float, Field(gt=0, le=1)]
    energy_j_per_mb: NonNegative


@settings
class Reward:
    alpha: NonNegative
    beta: NonNegative
    gamma: NonNegative
    lambda_: NonNegative = Field(alias="lambda")
    sla: Literal["share", "indicator"]
    sla_tolerance: Share
    max_slowdown: Annotated[float, Field(ge=1)]
    power_scale_w_per_vm: Positive
    price_scale_per_vm_h: Positive

    def message(self, slots: int) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "beta": self.beta,
            "gamma": self.gamma,
            "lambda": self.lambda_,
            "sla_indicator": self.sla == "indicator",
            "sla_tolerance": self.sla_tolerance,
            "max_slowdown": self.max_slowdown,
            "power_scale_w": self.power_scale_w_per_vm * slots,
            "price_scale_per_h": self.price_scale_per_vm_h * slots,
        }


@settings
class Extras:
    bound: bool
    log_hosts: bool
    log_vms: bool


@settings
class PlacementScenario:
    name: str
    hosts: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_HOSTS)]
    vms: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_VMS)] | None
    intervals: Annotated[int, Field(ge=1, le=1_000_000)]
    interval_s: Positive
    host_types: dict[str, HostType]
    vm_types: dict[str, VmType]
    arrivals: Arrivals | None
    skip_short_traces: bool = False
    min_mean_cpu_share: Share
    min_ram_share: Share
    new_vm_demand_share: Share
    deadline_factor: Annotated[float, Field(ge=1)]
    cpu_ceiling: Positive
    switch_on_s: NonNegative
    migration: Migration

    def problem(
        self, trace: Source, reward: DictConfig, options: Options
    ) -> Problem[placement_pb2.PlacementScenario]:
        extras = checked(Extras, {key: options.own[key] for key in ENVIRONMENT.options}, "")
        weights = checked(Reward, reward, "reward")
        hosts = self._hosts()
        if not hasattr(trace, "vm_traces"):
            raise BridgeError(f"trace {trace.name} holds jobs; scenario {self.name} needs VM load")
        workload = VmWorkload.of(self, trace.vm_traces(self.interval_s))
        message = placement_pb2.PlacementScenario(
            host_types=[_without(kind, "weight") for kind in self.host_types.values()],
            hosts=hosts.tolist(),
            vm_types=[_without(kind, "weight", "ram_mb") for kind in self.vm_types.values()],
            slots=workload.slots,
            intervals=self.intervals,
            interval_s=self.interval_s,
            static_vms=self.arrivals is None,
            deadline_factor=self.deadline_factor,
            new_vm_demand_share=self.new_vm_demand_share,
            cpu_ceiling=self.cpu_ceiling,
            switch_on_s=self.switch_on_s,
            migration=_without(self.migration),
            reward=weights.message(workload.slots),
            bound=extras.bound,
        )
        logs = ("intervals", "migrations", "tasks", "refusals", "placements", "overloads")
        return Problem(
            environment="placement",
            message=message,
            draw=workload.draw,
            steps=self.intervals,
            logs=(*logs, *["hosts"] * extras.log_hosts, *["vms"] * extras.log_vms),
            constants={"cpu": np.fmax(workload.traces.cpu, 0).ravel()},
            trace_checksum=workload.traces.checksum,
            notes=workload.traces.notes,
            marks=cache(workload.traces.marks),
        )

    def _hosts(self) -> np.ndarray:
        """Each host's type. Refuses a fleet that could never hold one of the VM types."""
        for key, kinds in (("host_types", self.host_types), ("vm_types", self.vm_types)):
            if not any(kind.weight for kind in kinds.values()):
                raise BridgeError(f"scenario.{key} needs a type with a weight above 0")
        kinds_of_host = list(self.host_types.values())
        hosts = in_cycles(self.hosts, [kind.weight for kind in kinds_of_host])
        present = [kinds_of_host[index] for index in np.unique(hosts)]
        for name, vm in self.vm_types.items():
            fits = any(host.cores >= vm.cores and host.ram_mb >= vm.ram_mb for host in present)
            if vm.weight and not fits:
                raise BridgeError(
                    f"scenario.vm_types.{name} needs {vm.cores} cores and {vm.ram_mb} MB, "
                    "which no host has"
                )
        return hosts


def _without(values: Any, *names: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(values).items() if name not in names}
