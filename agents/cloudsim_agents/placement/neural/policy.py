"""Turns a network's embeddings of the VMs into actions, and judges actions for learning."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cloudsim_agents.learning.policy import Policy
from cloudsim_agents.placement.neural import turns
from cloudsim_agents.placement.neural.actor import MASKED, Actor, Situation
from cloudsim_agents.placement.neural.board import Board, Hardware, Vms
from cloudsim_bridge import Observation


class Judgement(NamedTuple):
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
    board: Board
    scores: np.ndarray  # [envs, vms, candidates]
    hosts: np.ndarray  # [envs, slots]
    noise: np.ndarray  # what the scores have on top of the logits
    value: Tensor  # [envs]

    def log_probabilities(self, temperature: float) -> np.ndarray:
        """[envs, slots] in the board's order, as a `Judgement` of this choice would give them."""
        logs = torch.from_numpy((self.scores - self.noise) / temperature).log_softmax(-1).numpy()
        own = np.take_along_axis(logs, self.scores.argmax(-1)[..., None], -1)[..., 0]
        padding = self.hosts.shape[1] - own.shape[1]
        return np.pad(own * (self.scores.max(-1) > MASKED), ((0, 0), (0, padding)))


class PlacementPolicy(Policy):
    """A subclass embeds the VMs. With `in_turn`, each sees the choices of the larger ones."""

    environment = "placement"
    action = "hosts"
    actor: Actor

    _hardware: tuple[Any, Hardware] | None = None

    def vms(self, observation: Observation) -> Vms:
        return Vms.from_table(observation)

    def embed(self, observation: Observation, board: Board) -> Tensor:
        """[envs, vms, embedding], in the board's order."""
        raise NotImplementedError

    def decide(self, observation: Observation, scenario: Any) -> np.ndarray:
        return self.choose(observation, scenario).hosts

    @torch.no_grad()
    def choose(self, observation: Observation, scenario: Any, temperature: float = 0) -> Choice:
        """Samples from the softmax at this temperature; at 0 it takes the best hosts."""
        board, situation = self._look(observation, scenario)
        noise = np.zeros(board.home.shape, np.float32)
        if temperature:  # the highest of the logits plus Gumbel noise is such a sample
            noise -= (
                temperature * torch.empty(noise.shape).exponential_().clamp(min=1e-20).log().numpy()
            )
        scores = turns.choose(self.actor, board, situation, noise, *self._rules(scenario))
        best = np.take_along_axis(board.hosts, scores.argmax(-1), 1)
        hosts = np.full((len(best), next(iter(observation.values())).shape[1]), -1)
        np.put_along_axis(hosts, board.slots, np.where(scores.max(-1) > MASKED, best, -1), 1)
        return Choice(board, scores, hosts, noise, situation.value)

    def judge(self, observation: Observation, scenario: Any, hosts: np.ndarray) -> Judgement:
        """How likely the policy is to choose these `hosts`, [envs, slots]."""
        board, situation = self._look(observation, scenario)
        chosen = board.index_of(hosts)
        logits = self.actor.logits(board, situation, chosen, *self._rules(scenario))
        migrates = self.tensor((board.home & ~chosen).any(-1))
        return Judgement(logits, self.tensor(chosen) & (logits > MASKED), migrates, situation.value)

    def _look(self, observation: Observation, scenario: Any) -> tuple[Board, Situation]:
        if self._hardware is None or self._hardware[0] is not scenario:
            self._hardware = (scenario, Hardware(scenario))
        board = Board.of(self.vms(observation), self._hardware[1])
        return board, self.actor.situation(board, self.embed(observation, board))

    def _rules(self, scenario: Any) -> tuple[float, bool]:
        ceiling = scenario.cpu_ceiling if self.action == "matrix" else 1.0
        return ceiling, self.architecture.get("in_turn", True)


class MatrixPolicy(PlacementPolicy):
    """The paper's form: the state in, and a softmax over the hosts for each VM out."""

    observes = ("state",)
    action = "matrix"

    @classmethod
    def sizes(cls, scenario: Any) -> dict[str, Any]:
        return {"hosts": len(scenario.hosts)}

    def vms(self, observation: Observation) -> Vms:
        return Vms.from_state(observation)

    def encode(self, rows: Tensor, live: Tensor) -> Tensor:
        """Embeds the state's rows, [envs, vms, hosts + 142]."""
        raise NotImplementedError

    def embed(self, observation: Observation, board: Board) -> Tensor:
        rows = observation["state"][np.arange(len(board.slots))[:, None], board.slots]
        return self.encode(torch.from_numpy(rows).to(self.device), self.tensor(board.live))

    def decide(self, observation: Observation, scenario: Any) -> np.ndarray:
        board, scores, hosts, *_ = self.choose(observation, scenario)
        weights = np.exp(scores - scores.max(-1, keepdims=True))
        matrix = np.zeros((*hosts.shape, len(scenario.hosts)), np.float32)
        where = (np.arange(len(hosts))[:, None, None], board.slots[..., None], board.hosts[:, None])
        matrix[where] = weights / weights.sum(-1, keepdims=True)  # equation 9
        return matrix
