"""The language-model agents: `lars`, which is fine-tuned, and `llm`, which is not."""

import json
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import validate_call

from cloudsim_agents.dispatch.lars import adapter
from cloudsim_agents.dispatch.lars.endpoint import Endpoint, EndpointSettings
from cloudsim_agents.dispatch.lars.model import LocalModel, Quantization
from cloudsim_agents.dispatch.lars.prompts import Style
from cloudsim_agents.dispatch.lars.scheduler import PATIENCE, Scheduler, never_answered
from cloudsim_agents.dispatch.offers import OBSERVES
from cloudsim_bridge import (
    Agent,
    BridgeError,
    Context,
    Observation,
    Provenance,
    atomic_write,
    storage,
)
from cloudsim_bridge.bounds import Count
from cloudsim_bridge.v1.dispatch_pb2 import DispatchScenario

Mode = Literal["fast", "explain"]


class LanguageAgent(Agent):
    environment = "dispatch"
    observes = OBSERVES
    needs = ("deadlines",)

    def __init__(
        self, scheduler: Scheduler, mode: Mode, provenance: Callable[[], Provenance]
    ) -> None:
        self._scheduler, self._mode, self._provenance = scheduler, mode, provenance

    def provenance(self) -> Provenance:
        return self._provenance()

    def start(self, context: Context[DispatchScenario]) -> None:
        self._context = context
        self._scheduler.start(context.rng)
        self._lines: list[str] = []

    def act(self, observation: Observation) -> int:
        batch = {name: np.asarray(values)[None] for name, values in observation.items()}
        (decision,) = self._scheduler.decide(batch, self._context.scenario)
        self._last = decision
        if self._scheduler.counts["decisions"] == PATIENCE:
            self._require_an_answer()
        if self._mode == "explain":
            line: dict[str, Any] = {
                "job": int(observation["job"]["id"]),
                "vm": decision.vm,
                "valid": decision.valid,
            }
            line |= {"prompt": decision.prompt.situation, "text": decision.text}
            self._lines.append(json.dumps(line) + "\n")
        return decision.vm

    def finish(self) -> dict[str, Any]:
        self._require_an_answer()
        if self._lines and self._context.out:
            with atomic_write(self._context.out / storage.REASONING_LOG) as file:
                file.write("".join(self._lines).encode())
        return self._scheduler.metrics()

    def _require_an_answer(self) -> None:
        if not self._scheduler.counts["valid"]:
            raise never_answered(self._scheduler.counts["decisions"], self._last)


def local_scheduler(model: LocalModel, mode: Mode, prompt: str, fallback: str) -> Scheduler:
    return Scheduler(model.choose if mode == "fast" else model.explain, prompt, fallback)


@validate_call
def lars(
    *,
    checkpoint: str,
    model: str | None,
    mode: Mode,
    fallback: str,
    device: str,
    max_tokens: Count,
) -> Agent:
    tuned, facts = adapter.load(checkpoint, model, device, max_tokens)
    scheduler = local_scheduler(tuned, mode, facts["prompt"], fallback)
    agent = LanguageAgent(scheduler, mode, lambda: Provenance(tuned.versions, facts["trained_on"]))
    agent.checksum = facts["checksum"]
    return agent


@validate_call
def llm(
    *,
    source: Literal["local", "openai"],
    model: str,
    quantization: Quantization,
    mode: Mode,
    prompt: Style,
    fallback: str,
    device: str,
    max_tokens: Count | None,
    openai: EndpointSettings,
) -> Agent:
    if source == "openai":  # an endpoint cannot score, so it always explains
        endpoint = Endpoint(openai)
        scheduler = Scheduler(endpoint.explain, prompt, fallback)
        return LanguageAgent(scheduler, "explain", endpoint.provenance)
    if max_tokens is None:
        raise BridgeError("agent.max_tokens must be a number for a local model")
    untuned = LocalModel(model, quantization, device, max_tokens)
    scheduler = local_scheduler(untuned, mode, prompt, fallback)
    return LanguageAgent(scheduler, mode, lambda: Provenance(untuned.versions))
