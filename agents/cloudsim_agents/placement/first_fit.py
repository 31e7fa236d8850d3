"""The plainest placement."""

import numpy as np

from cloudsim_agents.placement.fit import fits
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class FirstFit(Agent):
    """Puts each new VM on the first host with room under the CPU ceiling, and never migrates."""

    environment = "placement"
    observes = ("new_vms", "hosts")
    action = "new_hosts"
    reads_reward = False

    def start(self, context: Context[PlacementScenario]) -> None:
        self._ceiling = context.scenario.cpu_ceiling

    def act(self, observation: Observation) -> np.ndarray:
        vms, hosts = observation["new_vms"], observation["hosts"]
        action = np.full(len(vms), -1, np.int32)
        free_mips = self._ceiling * hosts["mips"] - hosts["demand_mips"]
        free_mb, free_cores = hosts["free_ram_mb"].copy(), hosts["free_cores"].copy()
        room_cores = np.minimum(hosts["cores"], free_cores)
        new = vms[: np.count_nonzero(vms["live"])]
        sizes = zip(
            *(new[name].tolist() for name in ("cores", "ram_mb", "demand_mips")), strict=True
        )
        for row, (cores, ram_mb, mips) in enumerate(sizes):
            room = fits(cores, ram_mb, room_cores, free_mb) & (free_mips >= mips)
            if room[host := room.argmax()]:
                action[row] = host
                free_mb[host] -= ram_mb
                free_mips[host] -= mips
                free_cores[host] -= cores
                room_cores[host] = min(room_cores[host], free_cores[host])
        return action
