"""Turns a network's embeddings of the VMs into actions, and judges actions for learning."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor

from cloudsim_agents.learning.policy import Policy
from cloudsim_agents.placement.neural.actor import Actor, SoftmaxHead
from cloudsim_agents.placement.neural.inputs import OBSERVES, Inputs, Perception
from cloudsim_agents.placement.neural.turns import FREE, Rules, Turns, take_turns
from cloudsim_agents.placement.weights import normalized, weights_of
from cloudsim_bridge import Observation
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

_UNLIKELY = 10.0  # a ratio of probabilities, as its logarithm


class Evaluation(NamedTuple):
    logits: Tensor  # [envs, vms, candidates], masked as if the VMs chose in turn
    picks: Tensor  # [envs, vms]; -1 for a VM with no choice among the candidates
    value: Tensor  # [envs]

    def of_picks(self, values: Tensor) -> Tensor:
        """From [envs, vms, candidates] to [envs, vms], with 0 for a VM that has no choice."""
        return values.gather(-1, self.picks.clamp(min=0)[..., None])[..., 0] * (self.picks >= 0)

    def log_probabilities(self, temperature: float = 1) -> Tensor:
        return self.of_picks((self.logits / temperature).log_softmax(-1))

    def entropy(self, temperature: float) -> Tensor:
        """[envs], summed over the VMs."""
        logs = (self.logits / temperature).log_softmax(-1).clamp(min=-50)
        return -((logs.exp() * logs).sum(-1) * (self.picks >= 0)).sum(-1)


class Choice(NamedTuple):
    inputs: Inputs
    embeddings: Tensor  # [envs, vms, embedding]
    turns: Turns
    value: Tensor  # [envs]

    @property
    def hosts(self) -> np.ndarray:
        """[envs, slots]"""
        inputs, picks = self.inputs, self.turns.picks
        envs, hosts = np.arange(len(picks))[:, None], np.full((len(picks), inputs.slot_count), -1)
        hosts[envs, inputs.slots] = np.where(picks >= 0, inputs.hosts[envs, picks], -1)
        return hosts

    def as_made(self) -> Evaluation:
        logits, picks = (torch.as_tensor(x, device=self.value.device) for x in self.turns[:2])
        return Evaluation(logits, picks, self.value)


class PlacementPolicy(Policy[PlacementScenario]):
    """A subclass embeds the VMs. With `in_turn`, each sees the choices of the larger ones.

    A `priced` one that is `conditioned` answers to the scenario's weights, and any other keeps to
    those that it was trained for.
    """

    environment = "placement"
    observes: ClassVar[Sequence[str]] = OBSERVES
    action = "hosts"
    needs: ClassVar[Sequence[str]] = ("power",)
    embedded: ClassVar[str]
    """The tensor that has the rows to embed."""
    actor: Actor | SoftmaxHead
    trained_weights: Tensor

    def __init__(self, **architecture: Any) -> None:
        super().__init__(**architecture)
        self.reads_reward = architecture.get("conditioned", False)
        if self.reads_reward and (not architecture["priced"] or architecture.get("softmax_head")):
            raise ValueError("conditioned needs priced, and no softmax_head")
        self.register_buffer("trained_weights", torch.ones(4), architecture["priced"])

    def embed(self, inputs: Inputs) -> Tensor:
        """[envs, vms, embedding]"""
        raise NotImplementedError

    def perception(self, scenario: PlacementScenario) -> Perception:
        return Perception(scenario, self.embedded, isinstance(self.actor, SoftmaxHead))

    def start(self, scenario: PlacementScenario) -> None:
        self._perception, self._weights = self.perception(scenario), self.weights(scenario)

    def weights(self, scenario: PlacementScenario) -> np.ndarray:
        own = self.trained_weights.numpy(force=True).astype(float)
        return normalized(weights_of(scenario) if self.reads_reward else own)

    def look(self, observation: Observation) -> Inputs:
        """At the next step of the episodes that were `start`ed."""
        weights = np.tile(self._weights, (len(observation["vms"]), 1))
        return self._perception.look(observation, weights)

    def decide(self, observation: Observation, scenario: PlacementScenario) -> np.ndarray:
        return self.choose(self.look(observation), scenario).hosts

    @torch.no_grad()
    def choose(self, inputs: Inputs, scenario: PlacementScenario, temperature: float = 0) -> Choice:
        """Samples from the softmax at this temperature; at 0 it takes the best hosts."""
        noise = np.zeros(inputs.home.shape, np.float32)
        if temperature:  # the highest of the logits plus Gumbel noise is such a sample
            uniform = torch.rand(noise.shape).clamp_(min=1e-20).numpy()
            noise -= temperature * np.log(-np.log(uniform))
        return self._take_turns(
            inputs, scenario, noise, np.full(inputs.live.shape, FREE), temperature
        )

    def follow(self, inputs: Inputs, scenario: PlacementScenario, picks: np.ndarray) -> Choice:
        """The choice of these candidates, whatever the policy thinks of them."""
        noise = np.zeros(inputs.home.shape, np.float32)
        return self._take_turns(inputs, scenario, noise, picks.copy(), 1)

    def evaluate(self, choice: Choice, embeds: bool) -> Evaluation:
        """With gradients. Unless it `embeds` anew, it takes the choice's embeddings as they are."""
        embeddings = self.embed(choice.inputs) if embeds else choice.embeddings
        encoding = self.actor.encode(choice.inputs, embeddings)
        logits = self.actor.logits(encoding, choice.turns)
        return Evaluation(logits, self.tensor(choice.turns.picks), encoding.value)

    def _take_turns(
        self,
        inputs: Inputs,
        scenario: PlacementScenario,
        noise: np.ndarray,
        picks: np.ndarray,
        temperature: float,
    ) -> Choice:
        embeddings = self.embed(inputs)
        with torch.no_grad():
            encoding = self.actor.encode(inputs, embeddings)
        ceiling = scenario.cpu_ceiling if self.action == "matrix" else 1.0
        rules = Rules(ceiling, self.architecture.get("in_turn", True), _UNLIKELY * temperature)
        turns = take_turns(inputs, rules, *self.actor.compiled(inputs, encoding), noise, picks)
        return Choice(inputs, embeddings, turns, encoding.value)


class MatrixPolicy(PlacementPolicy):
    """The paper's form: the state in, and a softmax over the hosts for each VM out."""

    observes = ("state", *OBSERVES)
    action = "matrix"
    needs = ("the A2-DRL state",)
    embedded = "state"

    def __init__(
        self,
        priced: bool = False,
        conditioned: bool = False,
        softmax_head: bool = False,
        **sizes: int,
    ) -> None:
        super().__init__(priced=priced, conditioned=conditioned, softmax_head=softmax_head, **sizes)

    @classmethod
    def sizes(cls, scenario: PlacementScenario) -> dict[str, Any]:
        return {"hosts": len(scenario.hosts)}

    def head(self, embedding: int) -> Actor | SoftmaxHead:
        own = self.architecture
        if own["softmax_head"]:
            return SoftmaxHead(embedding, own["hosts"])
        return Actor(embedding, own["actor_width"], own["priced"])

    def encode(self, rows: Tensor, live: np.ndarray) -> Tensor:
        """Embeds the state's rows, [envs, vms, hosts + 142]."""
        raise NotImplementedError

    def embed(self, inputs: Inputs) -> Tensor:
        return self.encode(torch.as_tensor(inputs.rows, device=self.device), inputs.live)

    def decide(self, observation: Observation, scenario: PlacementScenario) -> np.ndarray:
        inputs, _, (logits, *_), _ = self.choose(self.look(observation), scenario)
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        matrix = np.zeros((len(logits), inputs.slot_count, len(scenario.hosts)), np.float32)
        envs = np.arange(len(logits))[:, None, None]
        where = (envs, inputs.slots[..., None], inputs.hosts[:, None])
        matrix[where] = odds / odds.sum(-1, keepdims=True)  # equation 9
        return matrix
