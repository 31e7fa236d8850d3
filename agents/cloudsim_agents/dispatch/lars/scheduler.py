"""Turns a batch of observations into prompts, and the replies into actions."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cloudsim_agents.dispatch.lars.claims import Judgement, judge
from cloudsim_agents.dispatch.lars.prompts import STYLES, Prompt
from cloudsim_agents.dispatch.lars.speaker import Reply
from cloudsim_agents.dispatch.offers import Offers
from cloudsim_agents.dispatch.rules import find_rule
from cloudsim_bridge import BridgeError, Observation
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario

Answerer = Callable[[Sequence[Prompt]], list[Reply]]
Fallback = Callable[[Offers], Any]

PATIENCE = 100
"""A model none of whose first answers is valid, of this many, is not asked again."""


class Decision(NamedTuple):
    offers: Offers
    prompt: Prompt
    text: str
    vm: int
    flaw: str | None
    """Why the answer did not count, and the fallback chose."""
    judgement: Judgement | None = None
    """Of the explanation, where one was asked for."""

    @property
    def valid(self) -> bool:
        return self.flaw is None


def read_replies(
    offers: list[Offers], prompts: list[Prompt], replies: list[Reply], fallback: Fallback
) -> list[Decision]:
    decisions = []
    for offer, prompt, reply in zip(offers, prompts, replies, strict=True):
        named = None if reply.flaw else prompt.choice_in(reply.text)
        named = named if named is not None and offer.available[named] else None
        flaw = None if named is not None else reply.flaw or "it names no VM as its choice"
        vm = int(fallback(offer)) if named is None else named
        decisions.append(Decision(offer, prompt, reply.text, vm, flaw))
    return decisions


def never_answered(count: int, last: Decision) -> BridgeError:
    return BridgeError(
        f"none of the model's {count} answers was valid; "
        f"the last was {last.text[-80:]!r}: {last.flaw}"
    )


def _judged(decision: Decision) -> Decision:
    offers, prompt, text, vm, flaw, _ = decision
    judgement = Judgement("unchecked", []) if flaw else judge(offers, prompt, text, vm)
    return decision._replace(judgement=judgement)


class Scheduler:
    """The `fallback` is a rule's name, or `random`, which lends the model no skill."""

    def __init__(self, answer: Answerer, style: str, fallback: str, explains: bool) -> None:
        self.explains = explains
        self._answer, self._style = answer, STYLES[style]
        self._fallback = self._any_vm if fallback == "random" else find_rule(fallback)
        self.start(np.random.default_rng(0))

    def start(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.counts: Counter[str] = Counter()

    def decide(self, batch: Observation, scenario: DispatchScenario) -> list[Decision]:
        offers = Offers.each(batch, scenario)
        prompts = [self._style(offer, None) for offer in offers]
        replies = self._answer(prompts)
        decisions = read_replies(offers, prompts, replies, self._fallback)
        if self.explains:
            decisions = [_judged(decision) for decision in decisions]
            self.counts.update(each.judgement.verdict for each in decisions if each.judgement)
        self.counts.update(
            decisions=len(decisions),
            valid=sum(decision.valid for decision in decisions),
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
        )
        return decisions

    def metrics(self) -> dict[str, float]:
        """Since the start."""
        counts = self.counts
        tokens = {name: counts[name] for name in ("prompt_tokens", "completion_tokens")}
        truths = {
            f"{verdict}_explanation_rate": counts[verdict] / counts["decisions"]
            for verdict in ("true", "false")
        }
        return {
            "invalid_rate": (counts["decisions"] - counts["valid"]) / counts["decisions"],
            **(truths if self.explains else {}),
            **tokens,
        }

    def _any_vm(self, offers: Offers) -> Any:
        return self._rng.choice(np.flatnonzero(offers.available))
