"""The settings of a dispatch scenario, and the jobs that it draws."""

import math
from functools import cache, partial
from typing import Annotated, Any, Literal

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem, Workload, no_marks
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.traces.job_trace import JobLoad, JobTrace
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.v1 import agent_pb2, dispatch_pb2

_SYNTHETIC_JOBS = 8000


@settings
class Tier:
    price: NonNegative
    speed: Positive


@settings
class Bursts:
    rate_ratio: Annotated[float, Field(ge=1)]
    burst_s: Annotated[float, Field(ge=0.01)]
    lull_s: Annotated[float, Field(ge=0.01)]

    def warp(self, steady_s: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Turns steady Poisson times into Markov-modulated ones of the same mean rate."""
        cycle_s = self.burst_s + self.lull_s
        rates = np.array([1, self.rate_ratio]) * cycle_s
        rates /= self.lull_s + self.rate_ratio * self.burst_s
        spans_s = np.empty((0, 2))  # [cycles, lull and burst]
        while (spans_s * rates).sum() <= steady_s[-1]:
            shape = (math.ceil(steady_s[-1] / cycle_s) + 1, 2)
            spans_s = np.vstack([spans_s, rng.exponential([self.lull_s, self.burst_s], shape)])
        passed = np.append(0, np.cumsum(spans_s * rates))
        return np.interp(steady_s, passed, np.append(0, np.cumsum(spans_s)))


@settings
class Length:
    distribution: Literal["normal", "lognormal"]
    mean: Positive
    std: NonNegative

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        if self.distribution == "normal":
            lengths = rng.normal(self.mean, self.std, count)
        else:
            variance = math.log1p((self.std / self.mean) ** 2)
            lengths = rng.lognormal(math.log(self.mean) - variance / 2, math.sqrt(variance), count)
        return np.maximum(1, np.floor(lengths))


@settings
class Deadline:
    fixed_s: NonNegative
    min_factor: NonNegative
    max_factor: NonNegative

    def __post_init__(self) -> None:
        if self.min_factor > self.max_factor or self.fixed_s + self.min_factor == 0:
            raise ValueError("needs min_factor ≤ max_factor, and fixed_s or min_factor above 0")


@settings
class Reward:
    form: Literal["predecessor", "equation_13"]
    cost_offset: Annotated[float, Field(le=100)]
    k: Positive
    penalty_per_late_s: NonNegative = 0


@settings
class DispatchScenario:
    name: str
    vms: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_VMS)]
    cpu_vms: Annotated[int, Field(ge=0)] | None
    tiers: Annotated[list[Tier], Field(min_length=1)]
    base_mips: Positive
    mismatch_factor: Positive
    start_cost: NonNegative
    jobs: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_JOBS)] | None
    jobs_per_s_per_11_vms: Positive
    bursts: Bursts | None
    io_share: Share
    length: Length
    deadline: Deadline

    @property
    def jobs_per_s(self) -> float:
        return self.jobs_per_s_per_11_vms * self.vms / 11

    def problem(
        self, trace: Source, reward: DictConfig, options: Options
    ) -> Problem[dispatch_pb2.DispatchScenario]:
        weights = checked(Reward, reward, "reward")
        if not hasattr(trace, "job_trace"):
            raise BridgeError(f"trace {trace.name} holds VM load; scenario {self.name} needs jobs")
        jobs = trace.job_trace(JobLoad(self.jobs_per_s, self.length.mean, self.base_mips))
        message = dispatch_pb2.DispatchScenario(
            vms=self._fleet(),
            base_mips=self.base_mips,
            mismatch_factor=1 if jobs and jobs.typeless else self.mismatch_factor,
            start_cost=self.start_cost,
            reward={
                "equation_13": weights.form == "equation_13",
                "k": weights.k,
                "cost_offset": weights.cost_offset,
                "penalty_per_late_s": weights.penalty_per_late_s,
            },
        )
        count = self.jobs or (len(jobs.arrival_s) if jobs else _SYNTHETIC_JOBS)
        if jobs and count > len(jobs.arrival_s):
            raise BridgeError(f"scenario.jobs is {count}, but the trace has {len(jobs.arrival_s)}")
        return Problem(
            environment="dispatch",
            message=message,
            draw=partial(self._draw, jobs, count),
            steps=count,
            logs=("jobs",),
            trace_checksum=jobs.checksum if jobs else None,
            notes=(
                *(f"the table has no {name}, so the scenario draws it" for name in jobs.lacks),
                *jobs.notes,
            )
            if jobs
            else (),
            marks=cache(jobs.marks) if jobs else no_marks,
        )

    def _fleet(self) -> list[dict[str, Any]]:
        cpu_vms = self.vms // 2 if self.cpu_vms is None else self.cpu_vms
        if cpu_vms > self.vms:
            raise BridgeError(f"scenario.cpu_vms is {cpu_vms}, but scenario.vms is {self.vms}")
        return [
            {"io": io, "speed": tier.speed, "price": tier.price}
            for io, count in ((False, cpu_vms), (True, self.vms - cpu_vms))
            for tier in (self.tiers[index % len(self.tiers)] for index in range(count))
        ]

    def _draw(self, trace: JobTrace | None, count: int, rng: np.random.Generator) -> Workload:
        """A window of the trace, or synthetic jobs. What the trace lacks is drawn."""
        if trace:
            jobs = trace.window(int(rng.integers(len(trace.arrival_s) - count + 1)), count)
        else:
            arrival_s = np.cumsum(rng.exponential(1 / self.jobs_per_s, count))
            arrival_s = self.bursts.warp(arrival_s, rng) if self.bursts else arrival_s
            jobs = JobTrace(arrival_s, self.length.draw(count, rng))
        io = rng.random(count) < self.io_share
        factors = rng.uniform(self.deadline.min_factor, self.deadline.max_factor, count)
        deadline_s = self.deadline.fixed_s + factors * jobs.length / self.base_mips
        return {
            "arrival_s": jobs.arrival_s,
            "length": jobs.length,
            "io": io if jobs.io is None else jobs.io,
            "deadline_s": deadline_s if jobs.deadline_s is None else jobs.deadline_s,
        }
