"""Scoring and scheduling batches, beside a stock run for each candidate and beside SAGA."""

import itertools
from typing import Any

import numpy as np

from cloudsim_agents.batch.graph import OBSERVES, Graph
from cloudsim_agents.batch.lists import heft
from cloudsim_agents.batch.score import Prices, Scorer, reward
from cloudsim_bridge import Observation, Problem, Simulator, compose, make_problem
from commands import measure
from stepping import java, messages
from timing import race, rates, table, timed

_CANDIDATES = 2000


def batches() -> None:
    problem, seen = _first_look("batch")
    score, rng = Scorer(problem.message), np.random.default_rng(0)
    candidates = rng.integers(len(problem.message.vms), size=(_CANDIDATES, problem.message.tasks))
    stock = java().org.cloudsimbridge.bench.StockBatch.play
    trials = {
        "a run of stock CloudSim Plus": lambda: stock(*messages(problem)),
        "`context.score`": timed(lambda: score(seen, candidates), _CANDIDATES),
    }
    rates("Judging schedules of 1,000 independent tasks", "schedules", race(trials))

    problem, seen = _first_look("workflow")
    graph, theirs = Graph.of(seen), _saga(problem, seen)
    trials = {"`anrg-saga`": timed(theirs), "`heft`": timed(lambda: heft(Graph.of(seen)))}
    rates("HEFT on a workflow of 1,000 tasks", "schedules", race(trials, 3, 1))
    # Its mean transfer counts each VM's free link to itself.
    plan = heft(graph, (len(graph.free_at_s) - 1) / (len(graph.free_at_s) + 1))
    own_s = -reward(graph, Prices.of(problem.message, seen), plan)
    print(f"\nWith the same ranks, the makespans are {theirs():.3f} s and {own_s:.3f} s.")

    sizes = [f"scenario.tasks={tasks}" for tasks in (1000, 100_000)]
    cases = [
        ("scenario=workflow", f"agent={agent}", size)
        for agent in ("heft", "search")
        for size in sizes
    ]
    measure("run", *cases[2])  # so that Numba has compiled
    rows = [
        (f"`{' '.join(case)}`", *(f"{n:,.1f}" for n in measure("run", *case))) for case in cases
    ]
    table("Whole workflows", ("", "s", "MB"), rows)


def _first_look(scenario: str) -> tuple[Problem, Observation]:
    java()
    problem = make_problem(compose([f"scenario={scenario}", "scenario.tasks=1000"]))
    with Simulator(problem, OBSERVES, "schedule") as simulator:
        return problem, {name: each[0] for name, each in simulator.reset([7]).observation.items()}


def _saga(problem: Problem, seen: Observation) -> Any:
    """A function that gives the makespan of its HEFT."""
    from saga import Network, TaskGraph
    from saga.schedulers import cpop
    from saga.schedulers.heft import HeftScheduler

    names = [str(vm) for vm in range(len(problem.message.vms))]
    links = [
        (a, b, np.inf if a == b else 1)
        for a, b in itertools.combinations_with_replacement(names, 2)
    ]
    network = Network.create(list(zip(names, seen["vms"]["mips"].tolist(), strict=True)), links)
    tasks = TaskGraph.create(
        [(str(task), length) for task, length in enumerate(seen["tasks"]["length"].tolist())],
        [(str(int(a)), str(int(b)), size) for a, b, size in seen["edges"].tolist() if a >= 0],
    )

    def schedule() -> float:
        cpop.upward_rank.cache_clear()
        return HeftScheduler().schedule(network, tasks).makespan

    return schedule
