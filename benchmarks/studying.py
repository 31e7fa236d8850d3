"""The tools of a study: scoring candidates, one VM a step, an own reward, and the replay page."""

import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np

import cloudsim_bridge as cb
from cloudsim_agents.placement.planner.score import Scorer
from cloudsim_bridge.reports.replay import view
from timing import table


def study() -> None:
    rows = [
        (f"`context.score`, {name} at {hosts:,} hosts", f"{rate:,.0f} candidates/s")
        for hosts in (100, 1000)
        for name, rate in _scoring(hosts).items()
    ]
    rows.append(("`CloudSim/PlaceOne-v0`", f"{_place_one():,.0f} steps/s"))
    Path("r.py").write_text("def reward(step):\n    return -step.energy_j\n")
    plain_s, own_s = (_episode_s(*more) for more in ((), ("reward=r.py",)))
    rows.append(
        ("an episode of `first_fit` with an own reward", f"{own_s / plain_s:.2f}× the time")
    )
    large = cb.run(cb.compose(["agent=thr_mmt", "scenario.hosts=1000", "log_vms=true"]))[0]
    rows.append(("`view` of a day at 1,000 hosts", f"{_seconds(lambda: view([large])):.2f} s"))
    table("A study's tools", ("", ""), rows)


def _seconds(work: Callable[[], object]) -> float:
    work()
    began_s = time.perf_counter()
    work()
    return time.perf_counter() - began_s


def _scoring(hosts: int) -> dict[str, float]:
    problem = cb.make_problem(cb.compose([f"scenario.hosts={hosts}"]))
    rng, score = np.random.default_rng(0), Scorer(problem.message)
    with cb.Simulator(problem, ("vms", "hosts", "history"), "hosts") as simulator:
        simulator.reset([0])
        for _ in range(12):
            batch = simulator.step_one(np.full(hosts, -1)).observation
    seen = {name: each[0] for name, each in batch.items()}
    anywhere = rng.integers(hosts, size=(10_000, hosts))
    few = np.where(rng.random(anywhere.shape) < 0.05, anywhere, -1)
    return {
        "a few moves": len(few) / _seconds(lambda: score(seen, few)),
        "all VMs moved": len(few) / _seconds(lambda: score(seen, anywhere)),
    }


def _place_one() -> float:
    with gymnasium.make("CloudSim/PlaceOne-v0") as env:
        _, info = env.reset(seed=0)
        steps, began_s = 0, time.perf_counter()
        while "summary" not in info:
            steps, info = steps + 1, env.step(info["action_mask"].argmax())[-1]
    return steps / (time.perf_counter() - began_s)


def _episode_s(*overrides: str) -> float:
    config = cb.compose(["agent=first_fit", *overrides])
    problem, agent = cb.make_problem(config), cb.make_agent(config)
    return _seconds(lambda: cb.evaluate(problem, agent, range(3)))
