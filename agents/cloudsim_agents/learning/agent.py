"""Runs a trained policy."""

import numpy as np
import torch
from hydra.utils import get_class

from cloudsim_agents.learning import checkpoint as checkpoints
from cloudsim_agents.learning.device import torch_versions
from cloudsim_agents.learning.policy import Policy
from cloudsim_bridge import Agent, Context, Observation, Provenance


class Learned(Agent):
    def __init__(self, policy: str, checkpoint: str) -> None:
        self.policy: Policy = checkpoints.load(checkpoint, get_class(policy))
        self.environment, self.observes = self.policy.environment, self.policy.observes
        self.action, self.needs = self.policy.action, self.policy.needs
        self.reads_reward = self.policy.reads_reward
        self.checksum = checkpoints.checksum(self.policy.state_dict())

    def provenance(self) -> Provenance:
        return Provenance(torch_versions(self.policy.device), self.policy.trained_on)

    def start(self, context: Context) -> None:
        checkpoints.require_fit(self.policy, context.scenario)
        self.policy.start(context.scenario)
        self._scenario = context.scenario
        self._threads = torch.get_num_threads()

    @torch.inference_mode()
    def act(self, observation: Observation) -> np.ndarray:
        batch = {name: np.asarray(values)[None] for name, values in observation.items()}
        # One decision is too small to share, and idle threads would spin on the simulator's core.
        torch.set_num_threads(1)
        try:
            return self.policy.decide(batch, self._scenario)[0]
        finally:
            torch.set_num_threads(self._threads)
