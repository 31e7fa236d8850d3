"""The plainest placement."""

import numpy as np

from cloudsim_agents.placement.fit import fits
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class FirstFit(Agent):
    """Puts each new VM on the first host with room under the CPU ceiling, and never migrates."""

    environment = "placement"
    observes = ("vms", "hosts")
    action = "hosts"
    reads_reward = False

    def start(self, context: Context[PlacementScenario]) -> None:
        self._ceiling = context.scenario.cpu_ceiling

    def act(self, observation: Observation) -> np.ndarray:
        vms, hosts = observation["vms"], observation["hosts"]
        action = vms["host"].astype(np.int32)
        free_mips = self._ceiling * hosts["mips"] - hosts["demand_mips"]
        free_mb, cores = hosts["free_ram_mb"].copy(), hosts["cores"].copy()
        for slot in np.flatnonzero((vms["live"] == 1) & (action < 0)):
            vm = vms[slot]
            room = fits(vm["cores"], vm["ram_mb"], cores, free_mb) & (
                free_mips >= vm["demand_mips"]
            )
            if room[host := room.argmax()]:
                action[slot] = host
                free_mb[host] -= vm["ram_mb"]
                free_mips[host] -= vm["demand_mips"]
        return action
