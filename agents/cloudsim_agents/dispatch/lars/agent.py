"""The language-model agents: `lars`, which is fine-tuned, and `llm`, which is not."""

import json
from collections.abc import Callable, Sequence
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
    reads_reward = False

    training_fleets: Sequence[Sequence[int]] = ()

    def __init__(self, scheduler: Scheduler, provenance: Callable[[], Provenance]) -> None:
        self._scheduler, self._provenance = scheduler, provenance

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
        if decision.judgement:
            line: dict[str, Any] = {
                "job": int(observation["job"]["id"]),
                "vm": decision.vm,
                "valid": decision.valid,
            }
            line |= {"prompt": decision.prompt.situation, "text": decision.text}
            self._lines.append(json.dumps(line | decision.judgement._asdict()) + "\n")
        return decision.vm

    def finish(self) -> dict[str, Any]:
        self._require_an_answer()
        if self._lines and self._context.out:
            with atomic_write(self._context.out / storage.REASONING_LOG) as file:
                file.write("".join(self._lines).encode())
        if self.training_fleets and self._context.out:
            fleets = [{"cpu_vms": cpu, "io_vms": io} for cpu, io in self.training_fleets]
            with atomic_write(self._context.out / storage.TRAINING_FLEETS) as file:
                file.writelines(json.dumps(each).encode() + b"\n" for each in fleets)
        return self._scheduler.metrics()

    def _require_an_answer(self) -> None:
        if not self._scheduler.counts["valid"]:
            raise never_answered(self._scheduler.counts["decisions"], self._last)


def local_scheduler(model: LocalModel, mode: Mode, prompt: str, fallback: str) -> Scheduler:
    explains = mode == "explain"
    return Scheduler(model.explain if explains else model.choose, prompt, fallback, explains)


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
    agent = LanguageAgent(scheduler, lambda: Provenance(tuned.versions, facts["trained_on"]))
    agent.checksum, agent.training_fleets = facts["checksum"], facts.get("fleets", ())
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
        scheduler = Scheduler(endpoint.explain, prompt, fallback, explains=True)
        return LanguageAgent(scheduler, endpoint.provenance)
    if max_tokens is None:
        raise BridgeError("agent.max_tokens must be a number for a local model")
    untuned = LocalModel(model, quantization, device, max_tokens)
    scheduler = local_scheduler(untuned, mode, prompt, fallback)
    return LanguageAgent(scheduler, lambda: Provenance(untuned.versions))
