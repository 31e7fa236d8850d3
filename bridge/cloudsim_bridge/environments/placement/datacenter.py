"""The settings that all placement scenarios share, and the problem that they make."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.environments.placement import ENVIRONMENT
from cloudsim_bridge.environments.placement.fleet import Fleet, HostCount, HostType
from cloudsim_bridge.problem import Options, Problem
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario as Message

MAX_INTERVALS = 1_000_000

_LOGS = ("intervals", "migrations", "tasks", "refusals", "placements", "overloads", "fleet")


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
class Datacenter:
    name: str
    hosts: HostCount | None
    host_types: dict[str, HostType] | None
    fleet: str | list[str] | None = None
    overcommit: Annotated[float, Field(ge=1, le=1000)] | None = None
    switch_off: bool = True
    migrate: bool = True
    interval_s: Positive
    new_vm_demand_share: Share
    deadline_factor: Annotated[float, Field(ge=1)]
    cpu_ceiling: Positive
    switch_on_s: NonNegative
    migration: Migration

    def around(
        self,
        workload: Problem[Message],
        fleet: Fleet,
        hosts: np.ndarray,
        reward: DictConfig,
        options: Options,
    ) -> Problem[Message]:
        """Completes a problem that has only its workload, slots and intervals."""
        extras = checked(Extras, {key: options.own[key] for key in ENVIRONMENT.options}, "")
        message = Message(
            host_types=[fields_of(kind, "weight") for kind in fleet.types],
            hosts=hosts.tolist(),
            interval_s=self.interval_s,
            deadline_factor=self.deadline_factor,
            new_vm_demand_share=self.new_vm_demand_share,
            cpu_ceiling=self.cpu_ceiling,
            switch_on_s=self.switch_on_s,
            migration=fields_of(self.migration),
            reward=checked(Reward, reward, "reward").message(workload.message.slots),
            bound=extras.bound,
            overcommit=self.overcommit,
            keep_on=not self.switch_off,
            no_migration=not self.migrate,
        )
        message.MergeFrom(workload.message)
        return replace(
            workload,
            message=message,
            logs=(*_LOGS, *["hosts"] * extras.log_hosts, *["vms"] * extras.log_vms),
            notes=(*workload.notes, *fleet.notes),
            inputs=fleet.inputs,
        )


def fields_of(values: Any, *left_out: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(values).items() if name not in left_out}
