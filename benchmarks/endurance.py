"""Whether the time of a step and the memory stay flat, as episodes grow in number and length."""

import time

import numpy as np
import psutil

from cloudsim_bridge import Simulator, compose, make_problem
from stepping import live_heap_mb
from timing import table


def endurance() -> None:
    cases = {
        "1,000 placement episodes": (["scenario.intervals=48"], 1000),
        "1,000 dispatch episodes": (["scenario=lars", "scenario.jobs=100"], 1000),
        "one placement episode of 30 days": (["scenario.intervals=8640"], 1),
        "one episode of 8,000 jobs": (["scenario=lars"], 1),
        "one episode of 800,000 jobs": (["scenario=lars", "scenario.jobs=800000"], 1),
    }
    rows = [(name, *_play(overrides, episodes)) for name, (overrides, episodes) in cases.items()]
    header = ("", "µs a step", "live JVM heap, MB", "Python, MB")
    table("Endurance: the second fifth, and then the last", header, rows)


def _play(overrides: list[str], episodes: int) -> list[str]:
    problem, rng = make_problem(compose(overrides)), np.random.default_rng(0)
    fifth, marks, step = episodes * problem.steps // 5, [], 0
    with Simulator(problem, logs=problem.logs, on_log=lambda *chunk: None) as simulator:
        spec = simulator.action
        actions = [np.array(vm) for vm in range(spec.choices)] or [
            rng.random(spec.shape, np.float32)
        ]
        began_s = time.perf_counter()
        for seed in range(episodes):
            simulator.reset([seed])
            for _ in range(problem.steps):
                simulator.step_one(actions[step % len(actions)])
                step += 1
                if step % fifth == 0:
                    marks.append((1e6 * (time.perf_counter() - began_s) / fifth, *_megabytes()))
                    began_s = time.perf_counter()
    return [f"{early:,.0f} → {late:,.0f}" for early, late in zip(marks[1], marks[-1], strict=True)]


def _megabytes() -> tuple[float, float]:
    return live_heap_mb(), psutil.Process().memory_info().rss / 1e6
