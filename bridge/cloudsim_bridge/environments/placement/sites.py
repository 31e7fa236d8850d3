"""Spreads a fleet over sites."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive
from cloudsim_bridge.environments.placement.fleet import Fleet, HostCount
from cloudsim_bridge.environments.placement.grid import Given
from cloudsim_bridge.environments.placement.shares import apportion
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.v1.agent_pb2 import LIMIT_HOSTS

Pue = Annotated[float, Field(ge=1, le=10)]


@settings
class Site:
    """What it leaves out is the scenario's."""

    hosts: HostCount | None = None
    fleet: str | list[str] | None = None
    carbon: Given = None
    price: Given = None
    pue: Pue | None = None


@settings
class Between:
    """A migration from one site to another."""

    bandwidth_mbps: Positive = 500
    energy_j_per_mb: NonNegative = 10
    cost_per_gb: NonNegative = 0.02


def spread(
    usual: Fleet, count: int | None, sites: Mapping[str, Site], pue: float
) -> tuple[Fleet, np.ndarray]:
    """Each site gets types of its own, whose power includes its overhead. Its hosts are a block."""
    shared = [name for name, site in sites.items() if not site.hosts]
    left = 0
    if shared:
        left = len(usual.hosts(count)) - sum(site.hosts or 0 for site in sites.values())
        if left < len(shared):
            raise BridgeError(f"scenario.hosts leaves no host for the site {shared[-1]}")
    counts = dict(
        zip(shared, apportion(left, [1] * len(shared)).tolist() if shared else (), strict=True)
    )
    whole, blocks = replace(usual, types=[], listed=None), []
    for number, (name, site) in enumerate(sites.items()):
        own = Fleet.of(site.fleet, None) if site.fleet else usual
        is_all = len(sites) == 1 and not site.hosts and not site.fleet
        blocks.append(own.hosts(count if is_all else site.hosts or counts[name]) + len(whole.types))
        factor = site.pue or pue
        whole = Fleet(
            [
                *whole.types,
                *(replace(k, power_w=[factor * w for w in k.power_w]) for k in own.types),
            ],
            notes=tuple(dict.fromkeys([*whole.notes, *own.notes])),
            inputs={
                **whole.inputs,
                **{f"{key} of {name}": v for key, v in own.inputs.items() if site.fleet},
            },
            sites=[*whole.sites, *[number] * len(own.types)],
        )
    if sum(map(len, blocks)) > LIMIT_HOSTS:
        raise BridgeError(f"scenario.sites have over {LIMIT_HOSTS:,} hosts, the limit")
    return whole, np.concatenate(blocks)
