"""Stage 4: a scheduler on unseen jobs, a batch of environments at a time."""

import time
from typing import Any

import numpy as np

from cloudsim_agents.dispatch.lars import reasons
from cloudsim_agents.dispatch.lars.scheduler import Scheduler
from cloudsim_agents.dispatch.offers import OBSERVES
from cloudsim_bridge import Problem, Simulator

_METRICS = ("mean_response_s", "success_rate", "mean_cost")


def measure(scheduler: Scheduler, problem: Problem, seeds: int, explains: bool) -> dict[str, Any]:
    """Each metric's mean and its value for each seed, and for reasoning how often it is true."""
    checks, began_s = [], time.perf_counter()
    with Simulator(problem, OBSERVES, envs=seeds) as simulator:
        outcome = simulator.reset(range(seeds))
        while not outcome.summaries:
            decisions = scheduler.decide(outcome.observation, problem.message)
            if explains:
                checks += [reasons.check(d.offers, d.prompt, d.text, d.vm) for d in decisions]
            outcome = simulator.step([decision.vm for decision in decisions])
    jobs = seeds * problem.steps
    by_seed = {name: [each[name] for each in outcome.summaries.values()] for name in _METRICS}
    answered = scheduler.counts["valid"] > 0  # or the figures would be the fallback's
    truths = {
        f"true_{kind}_rate": np.mean([c[kind] for c in checks]) for kind in (checks or [{}])[0]
    }
    return {
        "jobs": jobs,
        **{name: float(np.mean(values)) if answered else None for name, values in by_seed.items()},
        **scheduler.metrics(),
        **truths,
        "decisions_per_s": jobs / (time.perf_counter() - began_s),
        "by_seed": by_seed if answered else None,
    }
