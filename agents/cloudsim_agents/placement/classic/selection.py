"""Chooses which VM leaves an overloaded host."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Candidates(NamedTuple):
    """The movable VMs of one host."""

    ram_mb: np.ndarray  # [vms]
    mips: np.ndarray  # [vms]
    demand_mips: np.ndarray  # [vms, intervals], the latest first
    rng: np.random.Generator


def minimum_migration_time(vms: Candidates) -> int:
    return int(vms.ram_mb.argmin())


def minimum_utilization(vms: Candidates) -> int:
    return int((vms.demand_mips[:, 0] / vms.mips).argmin())


def random_choice(vms: Candidates) -> int:
    return int(vms.rng.integers(len(vms.mips)))


def maximum_correlation(vms: Candidates) -> int:
    """The VM whose demand the others explain best, by the multiple correlation coefficient."""
    series = vms.demand_mips - vms.demand_mips.mean(axis=1, keepdims=True)
    norms = np.linalg.norm(series, axis=1)
    varying = np.flatnonzero(norms > 1e-6)
    if len(varying) < 2:
        return minimum_migration_time(vms)
    unit = series[varying] / norms[varying, None]
    if len(varying) < series.shape[1]:
        # R² is 1 − 1 ÷ this diagonal.
        explained = np.linalg.inv(unit @ unit.T + 1e-9 * np.eye(len(unit))).diagonal()
    else:
        # With more VMs than samples each is explained in full, so take the others' sum.
        others = series.sum(axis=0) - series[varying]
        explained = (unit * others).sum(axis=1) / (np.linalg.norm(others, axis=1) + 1e-9)
    return int(varying[explained.argmax()])


SELECTORS: dict[str, Callable[[Candidates], int]] = {
    "mmt": minimum_migration_time,
    "mc": maximum_correlation,
    "mu": minimum_utilization,
    "rs": random_choice,
}
