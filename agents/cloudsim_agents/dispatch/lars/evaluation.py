"""Stage 4: the tuned model on unseen jobs, fleets and prices, beside the rule on the same jobs."""

import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_agents.dispatch.lars import adapter
from cloudsim_agents.dispatch.lars.agent import Mode, local_scheduler
from cloudsim_agents.dispatch.lars.finetune import snapshot
from cloudsim_agents.dispatch.lars.model import LocalModel
from cloudsim_agents.dispatch.lars.variety import Tiers
from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.dispatch.rules import cheapest_on_time
from cloudsim_agents.learning import checkpoint
from cloudsim_bridge import (
    Observation,
    Problem,
    Simulator,
    changed,
    make_problem,
    settings,
    storage,
    write_json,
)
from cloudsim_bridge.bounds import Count

FILE = "evaluation.json"

_METRICS = ("mean_response_s", "success_rate", "mean_cost")


class _Case(NamedTuple):
    adapter: Path | None
    samples: int
    mode: Mode
    vms: int
    jobs: int
    unseen_tiers: bool = False


@settings
class Evaluating:
    mode: Mode = "fast"
    seeds: Count
    jobs: Count
    other_vms: list[Count]
    other_jobs: Count
    explained_jobs: Count
    snapshot_jobs: Count = 300
    unseen_tiers: Tiers = Field(default_factory=list)

    def run(
        self, config: DictConfig, folder: Path, device: str, snapshots: list[int]
    ) -> dict[str, Any]:
        """Goes on after the cases that the folder already has. Returns the first one's figures."""
        facts = checkpoint.read(folder / storage.BEST_CHECKPOINT)[1]
        results = json.loads((folder / FILE).read_bytes()) if (folder / FILE).exists() else []
        cases = list(self._cases(folder, config.scenario.vms, facts["samples"], snapshots))
        for case in cases[len(results) :]:
            results.append(self._measure(case, config, device, facts))
            write_json(folder / FILE, results)
        shown = ("teacher", "agreement_rate", "samples", "validation_loss")
        headline = {k: v for k, v in results[0].items() if not isinstance(v, dict)}
        return headline | {name: facts[name] for name in shown}

    def _cases(self, folder: Path, vms: int, samples: int, snapshots: list[int]) -> Iterator[_Case]:
        first = _Case(folder / storage.BEST_CHECKPOINT, samples, self.mode, vms, self.jobs)
        yield first
        yield from (first._replace(vms=other, jobs=self.other_jobs) for other in self.other_vms)
        if self.unseen_tiers:
            yield first._replace(jobs=self.other_jobs, unseen_tiers=True)
        if self.mode == "fast":
            yield (explained := first._replace(mode="explain", jobs=self.explained_jobs))
            if self.unseen_tiers:
                yield explained._replace(unseen_tiers=True)
        yield first._replace(adapter=None, samples=0, jobs=self.snapshot_jobs)
        for count in snapshots:
            if (path := snapshot(folder, count)).exists():
                yield first._replace(adapter=path, samples=count, jobs=self.snapshot_jobs)

    def _measure(
        self, case: _Case, config: DictConfig, device: str, facts: dict[str, Any]
    ) -> dict[str, Any]:
        """The model lives only as long as this call, so that two are never in memory."""
        options = (device, config.agent.max_tokens)
        untuned = (facts["model"], facts["quantization"], *options)
        model = (
            adapter.load(case.adapter, None, *options)[0] if case.adapter else LocalModel(*untuned)
        )
        scheduler = local_scheduler(model, case.mode, facts["prompt"], config.agent.fallback)
        scenario: dict[str, Any] = {"vms": case.vms, "cpu_vms": None}
        scenario["jobs"] = -(-case.jobs // self.seeds)
        scenario |= {"tiers": self.unseen_tiers} if case.unseen_tiers else {}
        problem = make_problem(changed(config, scenario=scenario, trace={"split": "test"}))
        began_s, jobs, message = time.perf_counter(), self.seeds * problem.steps, problem.message
        by_seed = self._play(problem, lambda seen: [d.vm for d in scheduler.decide(seen, message)])
        answered = scheduler.counts["valid"] > 0  # or the figures would be the fallback's
        return {
            **{name: getattr(case, name) for name in ("samples", "mode", "vms", "unseen_tiers")},
            "jobs": jobs,
            **{name: float(np.mean(each)) if answered else None for name, each in by_seed.items()},
            **scheduler.metrics(),
            "decisions_per_s": jobs / (time.perf_counter() - began_s),
            "by_seed": by_seed if answered else None,
            "cheapest_on_time": self._play(
                problem, lambda seen: cheapest_on_time(Offers.of(seen, message))
            ),
        }

    def _play(self, problem: Problem, decide: Callable[[Observation], Any]) -> dict[str, list]:
        with Simulator(problem, OBSERVES, envs=self.seeds) as simulator:
            outcome = simulator.reset(range(self.seeds))
            while not outcome.summaries:
                outcome = simulator.step(decide(outcome.observation))
        return {name: [each[name] for each in outcome.summaries.values()] for name in _METRICS}
