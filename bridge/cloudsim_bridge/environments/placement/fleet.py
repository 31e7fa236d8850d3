"""The hosts of a placement scenario: from its own types, the catalogue or a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative
from cloudsim_bridge.environments.placement.catalogue import CATALOGUE, Server
from cloudsim_bridge.environments.placement.shares import in_cycles
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.requests import MB_PER_GB
from cloudsim_bridge.v1 import agent_pb2

Whole = Annotated[int, Field(ge=1, lt=2**31)]
Cores = Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_CORES)]
HostCount = Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_HOSTS)]

USUAL_MBPS = 10_000
"""For hosts whose source does not give their network."""


@settings
class HostType:
    weight: NonNegative
    cores: Cores
    core_mips: Whole
    ram_mb: Whole
    bandwidth_mbps: Whole
    price_per_h: NonNegative
    power_w: Annotated[list[NonNegative], Field(min_length=2, max_length=1001)]


@dataclass(frozen=True)
class Fleet:
    types: Sequence[HostType]
    listed: np.ndarray | None = None
    """Each host's type, where a file gives the hosts."""
    notes: tuple[str, ...] = ()
    inputs: Mapping[str, str] = field(default_factory=dict)
    sites: Sequence[int] = ()
    """Each type's, once the hosts are spread over sites."""

    @classmethod
    def of(cls, fleet: str | list[str] | None, own: Mapping[str, HostType] | None) -> "Fleet":
        if isinstance(fleet, str) and fleet not in CATALOGUE:
            from cloudsim_bridge.environments.placement.fleet_files import read_fleet

            return read_fleet(fleet)
        if fleet is None and own is not None:
            if not any(kind.weight for kind in own.values()):
                raise BridgeError("scenario.host_types needs a type with a weight above 0")
            return cls(list(own.values()))
        names = [fleet] if isinstance(fleet, str) else fleet or list(CATALOGUE)
        if unknown := [name for name in names if name not in CATALOGUE]:
            raise BridgeError(f"there is no server {unknown[0]}; there are {', '.join(CATALOGUE)}")
        return cls([host_type(CATALOGUE[name], names.count(name)) for name in dict.fromkeys(names)])

    def hosts(self, count: int | None) -> np.ndarray:
        """Each host's type."""
        if count:
            return in_cycles(count, [kind.weight for kind in self.types])
        if self.listed is None:
            raise BridgeError("scenario.hosts must be a number, unless scenario.fleet is a file")
        return self.listed


def host_type(server: Server, weight: float) -> HostType:
    return HostType(
        weight=weight,
        cores=server.cores,
        core_mips=server.mhz,
        ram_mb=round(server.ram_gb * MB_PER_GB),
        bandwidth_mbps=USUAL_MBPS,
        price_per_h=0,
        power_w=list(server.power_w),
    )
