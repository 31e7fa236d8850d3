"""What each VM would make of a job. It follows from the observation, so every agent may know it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cloudsim_bridge import BridgeError, Observation
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario

OBSERVES = ("job", "vms")
NEVER_S = 1e9
"""The wait that an attached model gives for a VM which cannot take the job."""


@dataclass(frozen=True)
class Offers:
    """For one observation or a batch. Each array is [..., vms], or [..., 1] for the job's own."""

    scenario: DispatchScenario
    vms: np.ndarray
    nominal_s: np.ndarray
    deadline_s: np.ndarray
    matches: np.ndarray
    execution_s: np.ndarray

    @classmethod
    def of(cls, observation: Observation, scenario: DispatchScenario) -> "Offers":
        job, vms = np.asarray(observation["job"])[..., None], observation["vms"]
        nominal_s = job["length"] / scenario.base_mips
        matches = vms["io"] == job["io"]
        slowdown = np.where(matches, 1, scenario.mismatch_factor)
        execution_s = slowdown * job["length"] / (scenario.base_mips * vms["speed"])
        return cls(scenario, vms, nominal_s, job["deadline_s"], matches, execution_s)

    @classmethod
    def each(cls, batch: Observation, scenario: DispatchScenario) -> list["Offers"]:
        pairs = zip(batch["job"], batch["vms"], strict=True)
        return [cls.of({"job": job, "vms": vms}, scenario) for job, vms in pairs]

    @property
    def response_s(self) -> np.ndarray:
        return self.vms["wait_s"] + self.execution_s

    @property
    def on_time(self) -> np.ndarray:
        return (self.response_s <= self.deadline_s) & self.available

    @property
    def available(self) -> np.ndarray:
        return self.vms["wait_s"] < NEVER_S

    @property
    def cost(self) -> np.ndarray:
        return self.scenario.start_cost + self.vms["price"] * self.execution_s

    @property
    def reward(self) -> np.ndarray:
        """A forecast of the simulator's reward, which a test holds to the real one."""
        return self.gain - self.scenario.reward.penalty_per_late_s * self.late_s

    @property
    def late_s(self) -> np.ndarray:
        return np.maximum(self.response_s - self.deadline_s, 0)

    @property
    def gain(self) -> np.ndarray:
        """The reward before any penalty for lateness."""
        weights = self.scenario.reward
        response_s = np.maximum(self.response_s, 1e-12)  # 0 only after the last job
        if weights.equation_13:
            return (1 + np.exp(-weights.k * self.cost)) * self.execution_s / response_s
        return (1 + np.exp(weights.cost_offset - self.cost)) * self.nominal_s / response_s


def scorer(scenario: DispatchScenario) -> Callable[[Observation, ArrayLike], np.ndarray]:
    """For `context.score`: the reward of sending the job to each of some VMs."""

    def score(observation: Observation, candidates: ArrayLike) -> np.ndarray:
        if not set(OBSERVES) <= observation.keys():
            raise BridgeError(f"context.score needs an agent that observes {', '.join(OBSERVES)}")
        rewards, vms = Offers.of(observation, scenario).reward, np.asarray(candidates)
        if not np.isin(vms, range(len(rewards))).all():
            raise BridgeError(f"a candidate names a VM outside 0 to {len(rewards) - 1}")
        return rewards[vms.astype(int)]

    return score
