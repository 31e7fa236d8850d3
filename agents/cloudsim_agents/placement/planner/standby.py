"""Keeps room for the next interval's VMs on hosts that will have booted by then."""

import numpy as np

from cloudsim_agents.placement.fit import fits
from cloudsim_agents.placement.layout import NOWHERE
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

_MOST_STAND_INS = 2000


class Standby:
    """Learns how far the reserved RAM rises from one interval to the next, and plans for a rise of
    so many `deviations` more. For that it adds stand-ins to the search: idle VMs of the usual size.
    """

    def __init__(self, scenario: PlacementScenario, deviations: float) -> None:
        self._scenario, self._deviations = scenario, deviations
        self._sums = np.zeros(3)  # of the rises to the powers 0, 1 and 2
        self._staying_mb: float | None = None

    def with_stand_ins(self, seen: np.ndarray, vms: np.ndarray) -> np.ndarray:
        live = seen[seen["live"] == 1]
        if not (vms["movable"] & (vms["origin"] != NOWHERE)).any():
            return vms
        total_mb, staying_mb = live["ram_mb"].sum(), live["ram_mb"][self._stays(live)].sum()
        if self._staying_mb is not None:
            self._sums += (total_mb - self._staying_mb) ** np.arange(3)
        self._staying_mb = staying_mb
        _, mean_mb, square = self._sums / max(self._sums[0], 1)
        needed_mb = mean_mb + self._deviations * max(square - mean_mb**2, 0) ** 0.5
        count = (needed_mb - (total_mb - staying_mb)) / live["ram_mb"].mean()
        extra = np.zeros(int(np.clip(np.ceil(count), 0, _MOST_STAND_INS)), vms.dtype)
        extra["origin"] = extra["host"] = NOWHERE
        extra["movable"], extra["presence"], extra["ram_mb"] = True, 1, live["ram_mb"].mean()
        extra["cores"] = live["cores"].mean() if self._scenario.overcommit else live["cores"].max()
        return np.concatenate([vms, extra], dtype=vms.dtype)

    def without_stand_ins(
        self, seen: np.ndarray, planned: np.ndarray, hosts: np.ndarray
    ) -> np.ndarray:
        """The action. A host is on only while it has a VM, so each one of stand-ins gets one."""
        vms, extra = planned[: len(seen)], planned[len(seen) :]
        action, stays = vms["host"].copy(), (seen["live"] == 1) & self._stays(seen)
        for host in np.setdiff1d(extra["host"], [NOWHERE, *action[stays]]):
            own, room = extra[extra["host"] == host], hosts[host]
            cores = min(room["cores"], room["free_cores"] + own["cores"].sum())
            is_home = vms["origin"] == host
            may = is_home | fits(
                vms["cores"], vms["ram_mb"], cores, room["free_mb"] + own["ram_mb"].sum()
            )
            may &= stays & vms["movable"] & (vms["origin"] != NOWHERE)
            may &= np.bincount(action[stays] + 1, minlength=len(hosts) + 1)[action + 1] > 1
            if may.any():
                action[np.where(may, vms["ram_mb"] * ~is_home, np.inf).argmin()] = host
        return action

    def _stays(self, seen: np.ndarray) -> np.ndarray:
        return self._scenario.static_vms | (seen["remaining_s"] > self._scenario.interval_s)
