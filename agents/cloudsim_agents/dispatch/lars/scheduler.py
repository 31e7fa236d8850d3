"""Turns a batch of observations into prompts, and the replies into actions."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cloudsim_agents.dispatch.lars.prompts import STYLES, Prompt
from cloudsim_agents.dispatch.lars.speaker import Reply
from cloudsim_agents.dispatch.offers import Offers
from cloudsim_agents.dispatch.rules import find_rule
from cloudsim_bridge import Observation

Answerer = Callable[[Sequence[Prompt]], list[Reply]]


class Decision(NamedTuple):
    offers: Offers
    prompt: Prompt
    text: str
    vm: int
    valid: bool
    """False where the answer named no VM, and the fallback rule chose."""


def read_replies(
    offers: list[Offers], prompts: list[Prompt], replies: list[Reply], fallback: str
) -> list[Decision]:
    decisions = []
    for offer, prompt, reply in zip(offers, prompts, replies, strict=True):
        named = prompt.choice_in(reply.text)
        vm = int(find_rule(fallback)(offer)) if named is None else named
        decisions.append(Decision(offer, prompt, reply.text, vm, named is not None))
    return decisions


class Scheduler:
    def __init__(self, answer: Answerer, style: str, fallback: str) -> None:
        find_rule(fallback)  # so that a misspelt one fails now
        self._answer, self._style, self._fallback = answer, STYLES[style], fallback
        self._counts: Counter[str] = Counter()

    def decide(self, batch: Observation, scenario: Any) -> list[Decision]:
        offers = Offers.each(batch, scenario)
        prompts = [self._style(offer, 0) for offer in offers]
        replies = self._answer(prompts)
        decisions = read_replies(offers, prompts, replies, self._fallback)
        self._counts.update(
            decisions=len(decisions),
            invalid=sum(not decision.valid for decision in decisions),
            prompt_tokens=sum(reply.prompt_tokens for reply in replies),
            completion_tokens=sum(reply.completion_tokens for reply in replies),
        )
        return decisions

    def take_counts(self) -> dict[str, float]:
        """Since the last call."""
        counts, self._counts = self._counts, Counter()
        tokens = {name: counts[name] for name in ("prompt_tokens", "completion_tokens")}
        return {"invalid_rate": counts["invalid"] / counts["decisions"], **tokens}
