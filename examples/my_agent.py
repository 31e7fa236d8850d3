"""Your own placement agent: cloudsim-bridge run agent=examples/my_agent.py +agent.headroom=0.3"""

import numpy as np

from cloudsim_bridge import Agent, Observation


class StayPut(Agent):
    """Never migrates, and prefers hosts that are on already, then those with 32 cores."""

    observes = ("vms", "hosts")
    action = "matrix"

    def __init__(self, headroom: float = 0.2) -> None:
        self.headroom = headroom

    def act(self, observation: Observation) -> np.ndarray:
        vms, hosts = observation["vms"], observation["hosts"]
        roomy = hosts["demand_mips"] < (1 - self.headroom) * hosts["mips"]
        scores = np.tile(roomy * (hosts["on"] + (hosts["cores"] == 32) + 1), (len(vms), 1))
        placed = np.flatnonzero(vms["host"] >= 0)
        scores[placed, vms["host"][placed].astype(int)] = 10
        return scores  # each VM takes its best host that has room
