"""Turns a network's embeddings of the VMs into actions, and judges actions for learning."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cloudsim_agents.learning.policy import Policy
from cloudsim_agents.placement.neural.actor import Actor, Encoding
from cloudsim_agents.placement.neural.inputs import Hardware, Inputs, StateReader, vms_of_table
from cloudsim_agents.placement.neural.turns import MASKED, Rules
from cloudsim_bridge import Observation, Spec
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class Evaluation(NamedTuple):
    logits: Tensor  # [envs, vms, candidates], masked as if the VMs chose in turn
    chosen: Tensor  # likewise, one-hot; empty for a VM with no choice among the candidates
    migrates: Tensor  # [envs, vms]
    value: Tensor  # [envs]

    def log_probabilities(self, temperature: float = 1) -> Tensor:
        """[envs, vms], 0 for a VM with no choice."""
        return ((self.logits / temperature).log_softmax(-1) * self.chosen).sum(-1)

    def entropy(self, temperature: float) -> Tensor:
        """[envs], summed over the VMs."""
        logs = (self.logits / temperature).log_softmax(-1)
        return -((logs.exp() * logs).sum(-1) * self.chosen.sum(-1)).sum(-1)


class Choice(NamedTuple):
    encoding: Encoding
    scores: np.ndarray  # [envs, vms, candidates]
    noise: np.ndarray  # what the scores have on top of the logits
    picks: np.ndarray  # [envs, vms], the best candidate; -1 for a VM with no choice
    slot_count: int

    @property
    def hosts(self) -> np.ndarray:
        """[envs, slots]"""
        inputs, envs = self.encoding.inputs, np.arange(len(self.picks))[:, None]
        hosts = np.full((len(envs), self.slot_count), -1)
        hosts[envs, inputs.slots] = np.where(self.picks >= 0, inputs.hosts[envs, self.picks], -1)
        return hosts

    def log_probabilities(self, temperature: float) -> np.ndarray:
        """[envs, slots] in the inputs' order, as an `Evaluation` of this choice would give them."""
        logs = torch.from_numpy((self.scores - self.noise) / temperature).log_softmax(-1).numpy()
        own = np.take_along_axis(logs, self.picks[..., None], -1)[..., 0] * (self.picks >= 0)
        return np.pad(own, ((0, 0), (0, self.slot_count - own.shape[1])))


class PlacementPolicy(Policy[PlacementScenario]):
    """A subclass embeds the VMs. With `in_turn`, each sees the choices of the larger ones."""

    environment = "placement"
    action = "hosts"
    needs: ClassVar[Sequence[str]] = ("power",)
    actor: Actor

    _hardware: tuple[PlacementScenario, Hardware] | None = None

    def vms(self, observation: Observation) -> np.ndarray:
        return vms_of_table(observation["vms"])

    def embed(self, observation: Observation, inputs: Inputs) -> Tensor:
        """[envs, vms, embedding], in the inputs' order."""
        raise NotImplementedError

    def decide(self, observation: Observation, scenario: PlacementScenario) -> np.ndarray:
        return self.choose(observation, scenario).hosts

    @torch.no_grad()
    def choose(
        self, observation: Observation, scenario: PlacementScenario, temperature: float = 0
    ) -> Choice:
        """Samples from the softmax at this temperature; at 0 it takes the best hosts."""
        encoding = self._look(observation, scenario)
        noise = np.zeros(encoding.inputs.home.shape, np.float32)
        if temperature:  # the highest of the logits plus Gumbel noise is such a sample
            uniform = torch.rand(noise.shape).clamp_(min=1e-20).numpy()
            noise -= temperature * np.log(-np.log(uniform))
        scores, picks = self.actor.choose(encoding, self._rules(scenario), noise)
        return Choice(encoding, scores, noise, picks, observation[self.observes[0]].shape[1])

    def evaluate(
        self, observation: Observation, scenario: PlacementScenario, hosts: np.ndarray
    ) -> Evaluation:
        """How likely the policy is to choose these `hosts`, [envs, slots]."""
        encoding = self._look(observation, scenario)
        chosen = encoding.inputs.index_of(hosts)
        logits = self.actor.logits(encoding, self._rules(scenario), chosen)
        migrates = self.tensor((encoding.inputs.home & ~chosen).any(-1))
        value = self.actor.value(encoding)
        return Evaluation(logits, self.tensor(chosen) & (logits > MASKED), migrates, value)

    def _look(self, observation: Observation, scenario: PlacementScenario) -> Encoding:
        if self._hardware is None or self._hardware[0] is not scenario:
            self._hardware = (scenario, Hardware(scenario))
        inputs = Inputs.of(self.vms(observation), self._hardware[1])
        return self.actor.encode(inputs, self.embed(observation, inputs))

    def _rules(self, scenario: PlacementScenario) -> Rules:
        ceiling = scenario.cpu_ceiling if self.action == "matrix" else 1.0
        return Rules(ceiling, self.architecture.get("in_turn", True))


class MatrixPolicy(PlacementPolicy):
    """The paper's form: the state in, and a softmax over the hosts for each VM out."""

    observes = ("state",)
    action = "matrix"
    needs = ("the A2-DRL state",)

    @classmethod
    def sizes(cls, scenario: PlacementScenario) -> dict[str, Any]:
        return {"hosts": len(scenario.hosts)}

    def find_columns(self, observations: Mapping[str, Spec]) -> None:
        self._state = StateReader(observations["state"].columns)

    def vms(self, observation: Observation) -> np.ndarray:
        return self._state.vms(observation["state"])

    def encode(self, rows: Tensor, live: np.ndarray) -> Tensor:
        """Embeds the state's rows, [envs, vms, hosts + 142]."""
        raise NotImplementedError

    def embed(self, observation: Observation, inputs: Inputs) -> Tensor:
        rows = observation["state"][np.arange(len(inputs.slots))[:, None], inputs.slots]
        return self.encode(torch.as_tensor(rows, device=self.actor.own.weight.device), inputs.live)

    def decide(self, observation: Observation, scenario: PlacementScenario) -> np.ndarray:
        (inputs, *_), scores, *_, slots = self.choose(observation, scenario)
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        matrix = np.zeros((len(scores), slots, len(scenario.hosts)), np.float32)
        where = (
            np.arange(len(scores))[:, None, None],
            inputs.slots[..., None],
            inputs.hosts[:, None],
        )
        matrix[where] = weights / weights.sum(-1, keepdims=True)  # equation 9
        return matrix
