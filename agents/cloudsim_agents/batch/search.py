"""Our best: the rules, then list schedules forwards and backwards, and then annealing."""

import numpy as np
from pydantic import validate_call

from cloudsim_agents.batch.annealing import anneal, balance
from cloudsim_agents.batch.graph import Plan
from cloudsim_agents.batch.lists import inserted, optimistic_costs, upward_ranks
from cloudsim_agents.batch.score import is_bag
from cloudsim_agents.batch.searching import Best, Searching
from cloudsim_bridge.bounds import Positive

_STAGES = 24
_PASSES = 3
_MOST_ROUNDS = 12
# What an effort of 1 buys. They are counts, not seconds, so that a run repeats.
_BALANCING_TRIALS = 12_000_000
_LISTING_STEPS = 60_000_000
_ANNEALING_STEPS = 300_000_000


class Search(Searching):
    @validate_call
    def __init__(self, *, effort: Positive, heat: Positive) -> None:
        self._effort, self._heat = effort, heat

    def search(self, best: Best, rng: np.random.Generator) -> None:
        best.offer_rules()
        if is_bag(best.graph, best.prices):
            self._balance(best, rng)
        else:
            self._list(best, rng)
            self._anneal(best, rng)

    def _balance(self, best: Best, rng: np.random.Generator) -> None:
        vms, order = best.plan.vms.copy(), best.plan.order
        usual_s = best.graph.run_s[np.arange(len(vms)), vms].mean() or 1.0
        trials = int(self._effort * min(_BALANCING_TRIALS / _STAGES, 100 * len(vms) ** 2))
        for blur_s in usual_s * np.geomspace(1, 1e-3, _STAGES):
            balance(best.graph, best.prices, vms, trials, blur_s, rng.integers(2**32))
            best.offer(Plan(vms.copy(), order), trials)

    def _list(self, best: Best, rng: np.random.Generator) -> None:
        """A pass takes its order from the last, which ran the other way, and so mends its end."""
        graphs, (tasks, count) = (best.graph, best.graph.backwards()), best.graph.run_s.shape
        ranks = [upward_ranks(each) for each in graphs]
        ahead_s = [optimistic_costs(each, each.listed()) for each in graphs]
        dearness_s = (
            np.nan_to_num(best.graph.run_s, posinf=0)
            * best.prices.busy
            / (best.prices.makespan or 1e-9)
        )
        steps = count * (2 * tasks + len(best.graph.parents.others)) + 40 * tasks + 10_000
        for _ in range(int(self._effort * min(_LISTING_STEPS / steps / _PASSES, 10 * tasks))):
            side, noise = rng.integers(2), rng.choice([0.01, 0.05, 0.2])
            keys = -ranks[side] * rng.lognormal(0, noise, tasks)
            foresight, thrift = rng.choice([0, 0.5, 1]), rng.choice([0, 1, 4, 16])
            for _ in range(_PASSES):
                plan = inserted(graphs[side], keys, foresight * ahead_s[side] + thrift * dearness_s)
                best.offer(Plan(plan.vms, plan.order[::-1].copy()) if side else plan)
                keys, side = -plan.order.argsort().astype(float), 1 - side

    def _anneal(self, best: Best, rng: np.random.Generator) -> None:
        """A small graph has the time to be heated again, and to other temperatures."""
        graph, tasks = best.graph, len(best.graph.rows)
        affordable = self._effort * _ANNEALING_STEPS / (2 * tasks + len(graph.parents.others) + 40)
        rounds = int(np.clip(affordable / (_STAGES * 10 * tasks**2), 1, _MOST_ROUNDS))
        trials = int(min(affordable / rounds / _STAGES, 20 * tasks**2))
        for factor in np.resize([1, 10, 3], rounds):
            vms, order = best.plan.vms.copy(), best.plan.order.copy()
            for heat in -best.reward / tasks * factor * self._heat * np.geomspace(1, 0.01, _STAGES):
                found = anneal(graph, best.prices, vms, order, trials, heat, rng.integers(2**32))
                best.offer(Plan(*found), trials)
