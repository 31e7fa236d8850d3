"""Prints the table of docs/results.md on the reward's weights: python benchmarks/weights.py DIR

DIR holds the Bitbrains trace. At each point, `a2drl` meets the rule that is best for that point on
the training split. A rule's schedule does not depend on the weights, so each setting runs once.
"""

import itertools
import sys
from collections.abc import Iterable
from functools import cache

import numpy as np

import cloudsim_bridge as cb
from cloudsim_agents.placement.weights import weights_of
from cloudsim_bridge.reports.statistics import Estimate
from timing import table

POINTS = ("lambda=0.5", "lambda=32", "gamma=0", "gamma=5", "alpha=0.25", "alpha=4")
RULES = ("thr_mmt", "lr_mmt", "mad_mmt", "iqr_mmt")
TRACE = ("trace=bitbrains", *(f"trace.path={each}" for each in sys.argv[1:]))
TUNING_SEEDS, TEST_SEEDS = cb.VALIDATION_SEEDS[:4], range(10)


@cache
def problem(split: str, *reward: str) -> cb.Problem:
    return cb.make_problem(cb.compose([*TRACE, f"trace.split={split}", *reward]))


def settings() -> Iterable[tuple[str, ...]]:
    for name in RULES:
        lists = cb.compose([f"agent={name}"]).agent.tune
        keys = [key for key in ("parameter", "fallback_threshold") if key in lists]
        for values in itertools.product(*(lists[key] for key in keys)):
            yield f"agent={name}", *(f"agent.{k}={v}" for k, v in zip(keys, values, strict=True))


@cache
def terms(rule: tuple[str, ...], split: str, seeds: range) -> np.ndarray:
    """The sums of the reward's four terms, [seeds, 4]."""
    agent, base, sums = cb.make_agent(cb.compose(rule)), problem(split), np.zeros((len(seeds), 4))
    with cb.Simulator(base, [*agent.observes, "reward_terms"], "hosts", len(seeds)) as simulator:
        rng = np.random.default_rng(0)
        agent.start(cb.Context(base.message, simulator.observations, simulator.action, rng))
        outcome = simulator.reset(seeds)
        while not outcome.summaries:
            seen = outcome.observation
            envs = ({name: seen[name][env] for name in seen} for env in range(len(seeds)))
            outcome = simulator.step(np.array([agent.act(each) for each in envs]))
            sums += outcome.observation["reward_terms"].tolist()
    return sums


def row(point: str) -> tuple[str, ...]:
    task = problem("test", f"reward.{point}")
    weights = weights_of(task.message)
    rule = min(RULE_SETTINGS, key=lambda r: terms(r, "train", TUNING_SEEDS).mean(0) @ weights)
    runs = cb.evaluate(task, cb.make_agent(cb.compose(["agent=a2drl"])), TEST_SEEDS)
    values = {name: np.array([each[name] for each in runs]) for name in runs[0]}
    gain = values["reward"] + terms(rule, "test", TEST_SEEDS) @ weights
    shown = (values["energy_kwh"], values["cost"], 100 * values["unserved_share"])
    name = " ".join(each.partition("=")[2] for each in rule)
    return point, *(Estimate.of(each).text() for each in shown), name, Estimate.of(gain).text(True)


if __name__ == "__main__":
    RULE_SETTINGS = list(settings())
    header = ("weight", "kWh", "cost", "unserved, %", "best rule", "reward against it")
    table("`a2drl` on the test split", header, [row(point) for point in POINTS])
