"""A fully connected DQN on a fleet of another size than its own, as in the paper's Figure 6."""

import numpy as np

from cloudsim_agents.dispatch.dqn.networks import DenseQ, features
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.learning import checkpoint as checkpoints
from cloudsim_agents.learning.device import torch_versions
from cloudsim_bridge import Agent, Context, Observation, Provenance
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario


class Transferred(Agent):
    """It sees and uses only as many VMs as it has outputs, and zeros for those that are missing."""

    environment = "dispatch"
    observes = OBSERVES
    needs = DenseQ.needs

    def __init__(self, checkpoint: str) -> None:
        self._network = checkpoints.load(checkpoint, DenseQ)
        self.checksum = checkpoints.checksum(self._network.state_dict())

    def provenance(self) -> Provenance:
        return Provenance(torch_versions(self._network.device), self._network.trained_on)

    def start(self, context: Context[DispatchScenario]) -> None:
        self._scenario = context.scenario

    def act(self, observation: Observation) -> int:
        size, offers = self._network.architecture["vms"], Offers.of(observation, self._scenario)
        seen = features(offers)[:size]
        values = self._network.values(np.pad(seen, ((0, size - len(seen)), (0, 0)))[None])[0]
        return int(np.where(offers.available[:size], values[: len(seen)], -np.inf).argmax())
