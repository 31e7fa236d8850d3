"""The hosts worth trying: each type's first unused one, which stands for the rest, and then all
that are in use.
"""

import numpy as np

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.layout import (
    NOWHERE,
)


@inner
def enlist(hosts: np.ndarray, pool: np.ndarray, size: int, index: int) -> int:
    """Adds a host to those in use, and returns the pool's new size."""
    host = hosts[index]
    if host.listed:
        return size
    host.listed, pool[size] = True, index
    if pool[host.kind] == index:
        pool[host.kind] = next_unused(hosts, host.kind, index)
    return size + 1


@inner
def next_unused(hosts: np.ndarray, kind: int, start: int) -> int:
    for index in range(start, len(hosts)):
        if hosts[index].kind == kind and not hosts[index].listed and hosts[index].cores > 0:
            return index
    return NOWHERE
