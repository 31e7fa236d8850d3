"""Stage 2: a teacher plays a fleet, and the steps on which the fleet's DQN agrees are kept."""

import json
from collections.abc import Callable, Generator, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cloudsim_agents.dispatch.dqn.networks import QNetwork
from cloudsim_agents.dispatch.lars import reasons
from cloudsim_agents.dispatch.lars.prompts import STYLES, Prompt
from cloudsim_agents.dispatch.lars.scheduler import PATIENCE, Decision, never_answered, read_replies
from cloudsim_agents.dispatch.lars.speaker import Reply
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.dispatch.rules import earliest_finish, find_rule
from cloudsim_agents.learning.episodes import Episodes
from cloudsim_bridge import BridgeError, Observation, Problem, atomic_write, storage

FORMAT_VERSION = 2
"""Version 1 has no twins."""

Teacher = Callable[[list[Offers], list[Prompt]], list[Reply]]


class Sample(NamedTuple):
    prompt: Prompt
    text: str
    vm: int
    twins: tuple[int, ...] = ()
    """The other VMs with the very same facts, which are as good a choice."""


def rule_teacher(rule: str, style: str) -> Teacher:
    choose = find_rule(rule)

    def teach(offers: list[Offers], prompts: list[Prompt]) -> list[Reply]:
        pairs = zip(offers, prompts, strict=True)
        return [Reply(reasons.write(style, o, p, int(choose(o))), 0, 0) for o, p in pairs]

    return teach


def play(
    problems: Iterable[Problem], teacher: Teacher, style: str, envs: int, rng: np.random.Generator
) -> Generator[tuple[list[Decision], Observation, Problem]]:
    """The teacher's steps, through one batch of episodes of each problem."""
    for problem in problems:
        episodes, ended = Episodes(problem, OBSERVES, envs, rng), False
        with episodes.simulator:
            while not ended:
                offers = Offers.each(episodes.observation, problem.message)
                prompts = [STYLES[style](each, rng) for each in offers]
                decisions = read_replies(offers, prompts, teacher(offers, prompts), earliest_finish)
                yield decisions, episodes.observation, problem
                ended = episodes.step(np.array([decision.vm for decision in decisions]))[2]


def keep_agreed(
    played: Iterable[tuple[list[Decision], Observation, Problem]],
    judge: QNetwork,
    steps: int,
    twins_agree: bool,
) -> tuple[list[Sample], dict[str, int]]:
    """Lines 3 to 14 of Algorithm 1. Also counts the steps played, and the valid answers."""
    kept, counts = [], {"steps": 0, "valid": 0}
    for decisions, observation, problem in played:
        verdicts = judge.decide(observation, problem.message)
        for decision, verdict in zip(decisions, verdicts, strict=True):
            twins = _twins(decision)
            if decision.valid and (verdict == decision.vm or (twins_agree and verdict in twins)):
                kept.append(Sample(decision.prompt, decision.text, decision.vm, twins))
        counts["steps"] += len(decisions)
        counts["valid"] += sum(decision.valid for decision in decisions)
        if not counts["valid"] and counts["steps"] >= min(steps, PATIENCE):
            raise never_answered(counts["steps"], decisions[-1])
        if counts["steps"] >= steps:
            break
    return kept, counts


def write(path: Path, samples: list[Sample], facts: Mapping[str, Any]) -> None:
    """JSON lines: the facts of the file, and then a sample a line."""
    header = {"format_version": FORMAT_VERSION, **facts, "samples": len(samples)}
    rows = [vars(s.prompt) | {"text": s.text, "vm": s.vm, "twins": s.twins} for s in samples]
    with atomic_write(path) as file:
        file.writelines(json.dumps(row).encode() + b"\n" for row in (header, *rows))


def read(path: Path) -> tuple[list[Sample], dict[str, Any]]:
    try:
        facts, *rows = (json.loads(line) for line in path.read_bytes().splitlines() if line.strip())
        storage.require_version(path, facts["format_version"], FORMAT_VERSION)
        if len(rows) != facts["samples"]:
            raise BridgeError(f"{path} has {len(rows)} samples, but says {facts['samples']}")
        samples = [
            Sample(
                Prompt(row["fixed"], row["situation"], tuple(row["names"])),
                row["text"],
                row["vm"],
                tuple(row.get("twins", ())),
            )
            for row in rows
        ]
        if not all(vm in range(len(s.prompt.names)) for s in samples for vm in (s.vm, *s.twins)):
            raise BridgeError(f"{path} has a sample whose vm is not among its names")
        return samples, facts
    except (ValueError, KeyError, TypeError) as error:
        raise BridgeError(f"{path} is not a whole dataset: {error!r}") from error


def _twins(decision: Decision) -> tuple[int, ...]:
    vms = decision.offers.vms[["wait_s", "io", "speed", "price"]]
    return tuple(int(vm) for vm in np.flatnonzero(vms == vms[decision.vm]) if vm != decision.vm)
