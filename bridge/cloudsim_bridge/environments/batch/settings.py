"""The settings of a batch or a workflow."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.environments.batch.synthetic import Layers, draw_graph
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Options, Problem, Workload
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.traces.job_trace import JobLoad
from cloudsim_bridge.traces.source import Source
from cloudsim_bridge.traces.task_graph import BASE_MIPS, TaskGraph
from cloudsim_bridge.v1 import agent_pb2, batch_pb2

MAX_PAIRS = 50_000_000
"""Tasks × VMs."""

_USUAL_TASKS = 200
_USUAL_MIPS = np.tile(np.arange(500.0, 4001, 500), 2)
_PRICE_PER_H, _BUSY_W = 0.05, 25  # at the base speed
_PRICE_EXPONENT = 1.5


@settings
class Reward:
    makespan: NonNegative
    cost: NonNegative
    energy: NonNegative
    lateness: NonNegative


@settings
class BatchScenario:
    name: str
    vm_mips: Annotated[list[Positive], Field(min_length=1, max_length=agent_pb2.LIMIT_VMS)] | None
    vm_price_per_h: NonNegative | list[NonNegative] | None
    vm_busy_w: NonNegative | list[NonNegative] | None
    idle_power_share: Share
    bandwidth_mbps: Positive
    tasks: Annotated[int, Field(ge=1, le=agent_pb2.LIMIT_JOBS)] | None
    releases: bool
    runtime_error: Annotated[float, Field(ge=0, le=5)]
    layers: Layers | None

    def problem(
        self, trace: Source, reward: DictConfig, options: Options
    ) -> Problem[batch_pb2.BatchScenario]:
        graph = self._graph(trace)
        graph = graph.first(self.tasks) if graph and self.tasks else graph
        tasks = len(graph.length) if graph else self.tasks or _USUAL_TASKS
        edges = (
            len(graph.edges) if graph else tasks * (self.layers.max_parents if self.layers else 0)
        )
        mips = self._mips(graph)
        if tasks * len(mips) > MAX_PAIRS or edges > agent_pb2.LIMIT_JOBS:
            raise BridgeError(
                f"{tasks:,} tasks on {len(mips):,} VMs with {edges:,} edges are past the limit of "
                f"{MAX_PAIRS:,} pairs or {agent_pb2.LIMIT_JOBS:,} edges"
            )
        dearness = (mips / BASE_MIPS) ** _PRICE_EXPONENT
        prices = self._each("vm_price_per_h", _PRICE_PER_H * dearness)
        vms = zip(mips, prices, self._each("vm_busy_w", _BUSY_W * dearness), strict=True)
        message = batch_pb2.BatchScenario(
            vms=[
                {
                    "mips": speed,
                    "price_per_h": price,
                    "busy_w": w,
                    "idle_w": self.idle_power_share * w,
                }
                for speed, price, w in vms
            ],
            tasks=tasks,
            edges=edges,
            bandwidth_mbps=self.bandwidth_mbps,
            reward=vars(checked(Reward, reward, "reward")),
        )
        return Problem(
            environment="batch",
            message=message,
            draw=lambda rng: self._workload(graph or draw_graph(tasks, self.layers, rng), rng),
            logs=("tasks",),
            trace_checksum=graph.checksum if graph else None,
            notes=graph.notes if graph else (),
        )

    def _graph(self, trace: Source) -> TaskGraph | None:
        if hasattr(trace, "task_graph"):
            return trace.task_graph()
        if not hasattr(trace, "job_trace"):
            raise BridgeError(
                f"trace {trace.name} holds VMs; scenario {self.name} needs trace=table, swf, "
                "runtimes or workflow"
            )
        if (jobs := trace.job_trace(JobLoad(1, 1, BASE_MIPS))) is None:
            return None
        if jobs.unscaled:
            jobs = replace(jobs.unscaled, length=jobs.unscaled.length * BASE_MIPS)
            jobs = replace(jobs, notes=(*jobs.notes, "not simulated: the processors of each job"))
        elif jobs.io is not None:
            jobs = replace(jobs, notes=(*jobs.notes, "not simulated: the types of the jobs"))
        release_s = jobs.arrival_s * self.releases
        deadline_s = None if jobs.deadline_s is None else release_s + jobs.deadline_s
        return TaskGraph(jobs.length, release_s, deadline_s, notes=jobs.notes)

    def _mips(self, graph: TaskGraph | None) -> np.ndarray:
        if graph is None or graph.run_s is None:
            return np.array(self.vm_mips) if self.vm_mips else _USUAL_MIPS
        return self._each("vm_mips", np.full(graph.run_s.shape[1], float(BASE_MIPS)))

    def _each(self, key: str, usual: np.ndarray) -> np.ndarray:
        given = getattr(self, key)
        if isinstance(given, list) and len(given) != len(usual):
            raise BridgeError(f"scenario.{key} has {len(given)} entries, for {len(usual)} VMs")
        return usual if given is None else np.broadcast_to(given, usual.shape)

    def _workload(self, graph: TaskGraph, rng: np.random.Generator) -> Workload:
        tasks, spread = len(graph.length), self.runtime_error
        return {
            "length": graph.length.astype(float),
            "release_s": np.zeros(tasks) if graph.release_s is None else graph.release_s,
            "deadline_s": np.full(tasks, np.inf) if graph.deadline_s is None else graph.deadline_s,
            "slowdown": rng.lognormal(-(spread**2) / 2, spread, tasks),
            "run_s": np.empty(0) if graph.run_s is None else graph.run_s.ravel(),
            "parent": graph.edges[:, 0].astype(np.int32),
            "child": graph.edges[:, 1].astype(np.int32),
            "data_mb": graph.data_mb.astype(float),
        }
