"""Dispatch for FailingCluster, which adds the column `failed_cores` to the table of VMs."""

import numpy as np

from cloudsim_bridge import Agent, Observation


class Wary(Agent):
    """The earliest finish, with a host that has lost cores taken to be a little slower."""

    environment = "dispatch"
    observes = ("job", "vms")

    def act(self, observation: Observation) -> np.intp:
        job, vms = observation["job"], observation["vms"]
        response_s = vms["wait_s"] + job["length"] / 1000 / vms["speed"]
        return np.argmin(response_s * (1 + 0.1 * vms["failed_cores"]))
