"""Stage 2: a teacher plays a fleet, and the steps on which the fleet's DQN agrees are kept."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cloudsim_agents.dispatch.dqn.networks import QNetwork
from cloudsim_agents.dispatch.lars import reasons
from cloudsim_agents.dispatch.lars.prompts import LETTERS, STYLES, Prompt
from cloudsim_agents.dispatch.lars.scheduler import PATIENCE, Decision, never_answered, read_replies
from cloudsim_agents.dispatch.lars.speaker import Reply
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.dispatch.rules import earliest_finish, find_rule
from cloudsim_agents.learning.episodes import Episodes
from cloudsim_bridge import BridgeError, Problem, atomic_write, storage

FORMAT_VERSION = 1

Teacher = Callable[[list[Offers], list[Prompt]], list[Reply]]


class Sample(NamedTuple):
    prompt: Prompt
    text: str
    vm: int


def rule_teacher(rule: str) -> Teacher:
    choose = find_rule(rule)

    def teach(offers: list[Offers], prompts: list[Prompt]) -> list[Reply]:
        pairs = zip(offers, prompts, strict=True)
        return [Reply(reasons.write(each, p, int(choose(each))), 0, 0) for each, p in pairs]

    return teach


def collect(
    problem: Problem,
    teacher: Teacher,
    judge: QNetwork,
    style: str,
    steps: int,
    envs: int,
    identical_agree: bool,
    rng: np.random.Generator,
) -> tuple[list[Sample], int]:
    """Lines 3 to 14 of Algorithm 1. Returns the samples kept, and the number of steps played."""
    episodes = Episodes(problem, OBSERVES, envs, rng)
    kept, played, answered = [], 0, False
    with episodes.simulator:
        while played < steps:
            offers = Offers.each(episodes.observation, problem.message)
            prompts = [STYLES[style](each, int(rng.integers(len(LETTERS)))) for each in offers]
            decisions = read_replies(offers, prompts, teacher(offers, prompts), earliest_finish)
            verdicts = judge.decide(episodes.observation, problem.message)
            kept += [
                Sample(decision.prompt, decision.text, decision.vm)
                for decision, verdict in zip(decisions, verdicts, strict=True)
                if decision.valid and _agrees(decision, verdict, identical_agree)
            ]
            episodes.step(np.array([decision.vm for decision in decisions]))
            played += envs
            answered = answered or any(decision.valid for decision in decisions)
            if not answered and played >= min(steps, PATIENCE):
                raise never_answered(played, decisions[-1])
    return kept, played


def write(path: Path, samples: list[Sample], facts: Mapping[str, Any]) -> None:
    """JSON lines: the facts of the file, and then a sample a line."""
    header = {"format_version": FORMAT_VERSION, **facts, "samples": len(samples)}
    rows = [vars(sample.prompt) | {"text": sample.text, "vm": sample.vm} for sample in samples]
    with atomic_write(path) as file:
        file.writelines(json.dumps(row).encode() + b"\n" for row in (header, *rows))


def read(path: Path) -> tuple[list[Sample], dict[str, Any]]:
    try:
        facts, *rows = (json.loads(line) for line in path.read_bytes().splitlines() if line.strip())
        storage.require_version(path, facts["format_version"], FORMAT_VERSION)
        if len(rows) != facts["samples"]:
            raise BridgeError(f"{path} has {len(rows)} samples, but says {facts['samples']}")
        if not all(row["vm"] in range(len(row["names"])) for row in rows):
            raise BridgeError(f"{path} has a sample whose vm is not among its names")
        prompts = [Prompt(row["fixed"], row["situation"], tuple(row["names"])) for row in rows]
        return [Sample(p, r["text"], r["vm"]) for p, r in zip(prompts, rows, strict=True)], facts
    except (ValueError, KeyError, TypeError) as error:
        raise BridgeError(f"{path} is not a whole dataset: {error!r}") from error


def _agrees(decision: Decision, verdict: int, identical_agree: bool) -> bool:
    vms = decision.offers.vms[["wait_s", "io", "speed", "price"]]
    return decision.vm == verdict or (identical_agree and vms[decision.vm] == vms[verdict])
