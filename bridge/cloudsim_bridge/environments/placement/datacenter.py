"""The settings that all placement scenarios share, and the problem that they make."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.environments.placement import ENVIRONMENT
from cloudsim_bridge.environments.placement.failures import Failures
from cloudsim_bridge.environments.placement.fleet import Fleet, HostCount, HostType
from cloudsim_bridge.environments.placement.grid import QUANTITIES, START, Given, Grid, Loaded, load
from cloudsim_bridge.environments.placement.reward import Reward
from cloudsim_bridge.environments.placement.sites import Between, Pue, Site, spread
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum
from cloudsim_bridge.problem import Options, Problem, Workload
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.traces.requests import MB_PER_GB
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.traces.splits import Split
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario as Message

MAX_INTERVALS = 1_000_000

_ONLY_SITE = "datacenter"
_LOGS = ("intervals", "migrations", "tasks", "refusals", "placements", "overloads", "fleet")


@settings
class Migration:
    bandwidth_share: Annotated[float, Field(gt=0, le=1)]
    speed_share: Annotated[float, Field(gt=0, le=1)]
    energy_j_per_mb: NonNegative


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
    boot_s: NonNegative = 0
    shutdown_s: NonNegative = 0
    failures: Failures = Field(default_factory=Failures)
    carbon: Given = None
    price: Given = None
    pue: Pue = 1
    start: str | None = None
    forecast_error: NonNegative = 0.15
    sites: dict[str, Site] | None = None
    between_sites: Between = Field(default_factory=Between)

    @property
    def named_sites(self) -> dict[str, Site]:
        return self.sites or {_ONLY_SITE: Site()}

    def spread(self, fleet: Fleet, count: int | None) -> tuple[Fleet, np.ndarray]:
        """The fleet of all sites, and each host's type."""
        return spread(fleet, count, self.named_sites, self.pue)

    def around(
        self,
        workload: Problem[Message],
        fleet: Fleet,
        hosts: np.ndarray,
        trace: Source,
        reward: DictConfig,
        options: Options,
    ) -> Problem[Message]:
        """Completes a problem that has only its workload, slots and intervals."""
        extras = checked(Extras, {key: options.own[key] for key in ENVIRONMENT.options}, "")
        weights, far = checked(Reward, reward, "reward"), self.between_sites
        types = zip(fleet.types, fleet.sites, strict=True)
        message = Message(
            host_types=[fields_of(kind, "weight") | {"site": site} for kind, site in types],
            hosts=hosts.tolist(),
            interval_s=self.interval_s,
            deadline_factor=self.deadline_factor,
            new_vm_demand_share=self.new_vm_demand_share,
            cpu_ceiling=self.cpu_ceiling,
            switch_on_s=self.switch_on_s,
            migration=Message.Migration(
                **fields_of(self.migration),
                far_mbps=far.bandwidth_mbps,
                far_energy_j_per_mb=far.energy_j_per_mb,
                far_cost_per_mb=far.cost_per_gb / MB_PER_GB,
            ),
            reward=weights.message(workload.message.slots),
            bound=extras.bound,
            overcommit=self.overcommit,
            keep_on=not self.switch_off,
            no_migration=not self.migrate,
            boot_s=self.boot_s,
            shutdown_s=self.shutdown_s,
        )
        message.MergeFrom(workload.message)
        problem = replace(
            workload,
            message=message,
            logs=(*_LOGS, *["hosts"] * extras.log_hosts, *["vms"] * extras.log_vms),
            notes=(*workload.notes, *fleet.notes),
            inputs=fleet.inputs,
        )
        problem = self._with_failures(problem, np.array(fleet.sites)[hosts])
        return self._with_grid(problem, trace.split, weights)

    def _with_failures(self, problem: Problem[Message], sites: np.ndarray) -> Problem[Message]:
        if not (failures := self.failures):
            return problem
        problem.message.failures.lost_progress = failures.lost_progress
        listed, span_s = failures.listed(sites, list(self.named_sites)), _span_s(problem.message)
        failures.require_few(len(sites), span_s)
        inputs = {"scenario.failures": checksum(listed.tolist())} if failures.path else {}
        return replace(
            problem,
            draw=lambda rng: {
                **problem.draw(rng),
                **failures.draw(listed, sites, span_s, _own(rng, 1)),
            },
            logs=(*problem.logs, "failures"),
            inputs={**problem.inputs, **inputs},
        )

    def _with_grid(
        self, problem: Problem[Message], split: Split, weights: Reward
    ) -> Problem[Message]:
        signals = {name: loaded for name in QUANTITIES if (loaded := self._signals(name))}
        for weight, quantity in (("carbon", "carbon"), ("bill", "price")):
            if getattr(weights, weight) and quantity not in signals:
                raise BridgeError(f"reward.{weight} needs a signal; set scenario.{quantity}=FILE")
        if not (signals or self.sites):
            return problem
        problem.message.grid.CopyFrom(
            Message.Grid(**{name: name in signals for name in QUANTITIES})
        )
        span_s, sites = _span_s(problem.message), len(self.named_sites)
        grid = Grid(signals, sites, span_s, self.start, split, self.forecast_error)

        def draw(rng: np.random.Generator) -> Workload:
            workload = dict(problem.draw(rng))
            start_s = workload.pop(START, [None])[0]
            return {**workload, **grid.draw(start_s, _own(rng, 2))}

        draw(np.random.default_rng(0))  # to refuse now a signal that falls short
        return replace(
            problem,
            draw=draw,
            logs=(*problem.logs, "sites"),
            inputs={**problem.inputs, **grid.inputs},
            notes=(*problem.notes, *(note for each in grid.files.values() for note in each.notes)),
        )

    def _signals(self, quantity: str) -> list[tuple[str, Loaded]]:
        """Each site's setting and signal, or none if no site has one."""
        found = [
            (f"scenario.{quantity}", getattr(self, quantity))
            if (own := getattr(site, quantity)) is None
            else (f"scenario.sites.{name}.{quantity}", own)
            for name, site in self.named_sites.items()
        ]
        lacking = [
            name for name, (_, given) in zip(self.named_sites, found, strict=True) if given is None
        ]
        if len(lacking) == len(found):
            return []
        if lacking:
            raise BridgeError(f"scenario.sites.{lacking[0]} needs a {quantity}, as the others have")
        if getattr(self, quantity) is not None and f"scenario.{quantity}" not in dict(found):
            raise BridgeError(
                f"each site has its own {quantity}; set scenario.sites.NAME.{quantity}"
            )
        return [(setting, load(given, quantity, setting)) for setting, given in found]


def site_names(stored: Mapping[str, Any]) -> list[str]:
    """From a run's settings."""
    return list(stored.get("sites") or [_ONLY_SITE])


def _span_s(message: Message) -> float:
    return message.replay.end_s or message.intervals * message.interval_s


def _own(rng: np.random.Generator, number: int) -> np.random.Generator:
    """A stream of the same seed, so that one feature's draws do not depend on another's."""
    seed: Any = rng.bit_generator.seed_seq
    return np.random.default_rng(np.random.SeedSequence(seed.entropy, spawn_key=[number]))


def fields_of(values: Any, *left_out: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(values).items() if name not in left_out}
