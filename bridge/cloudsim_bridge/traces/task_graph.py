"""Tasks, and the data that they pass to each other."""

import graphlib
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from cloudsim_bridge.errors import BridgeError

BASE_MIPS = 1000
"""The speed at which a task takes the seconds that its file gives."""

_MB = 1e6


class Task(NamedTuple):
    """As a workflow's file has it."""

    name: str
    run_s: float
    parents: Iterable[str]
    inputs: Mapping[str, float]
    """Bytes, by file."""
    outputs: Iterable[str]


@dataclass(frozen=True)
class TaskGraph:
    length: np.ndarray  # [tasks], in MI
    release_s: np.ndarray | None = None
    deadline_s: np.ndarray | None = None  # a time, not a span
    run_s: np.ndarray | None = None  # [tasks, vms], where a table gives them
    edges: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))  # parent and child
    data_mb: np.ndarray = field(default_factory=lambda: np.empty(0))  # [edges]
    names: Sequence[str] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, source: str, tasks: Sequence[Task], clip_negative: bool) -> "TaskGraph":
        """An edge carries the files that its parent writes and its child reads."""
        numbers: dict[str, int] = {}
        for number, task in enumerate(tasks):
            if numbers.setdefault(task.name, number) != number:
                raise BridgeError(f"{source} has two tasks named {task.name}; rename one")
        negative = [task.name for task in tasks if _is_negative(source, task)]
        if negative and not clip_negative:
            raise BridgeError(
                f"{source}: task {negative[0]} has a negative run time or file size "
                f"({len(negative):,} in all); mend the file, or count those as 0 with "
                "trace.clip_negative=true"
            )
        outputs, sizes = [set(task.outputs) for task in tasks], dict[tuple[int, int], float]()
        for child, task in enumerate(tasks):
            for name in task.parents:
                if (parent := numbers.get(name)) is None:
                    raise BridgeError(
                        f"{source}: task {task.name} waits for {name}, which is no task; add it, "
                        "or remove that link"
                    )
                passed = sorted(task.inputs.keys() & outputs[parent])
                sizes[parent, child] = sum(max(task.inputs[file], 0) for file in passed) / _MB
        graph = cls(
            np.maximum([task.run_s for task in tasks], 0.0) * BASE_MIPS,
            edges=np.array(list(sizes), int).reshape(-1, 2),
            data_mb=np.array(list(sizes.values())),
            names=list(numbers),
            notes=(f"{len(negative):,} tasks have negative values, which count as 0",)
            * bool(negative),
        )
        graph._require_no_cycle(source)
        return graph

    @property
    def checksum(self) -> str:
        arrays = (
            self.length,
            self.release_s,
            self.deadline_s,
            self.run_s,
            self.edges,
            self.data_mb,
        )
        return hashlib.sha256(
            b"|".join(b"" if a is None else a.tobytes() for a in arrays)
        ).hexdigest()

    def first(self, count: int) -> "TaskGraph":
        if count > len(self.length):
            raise BridgeError(
                f"scenario.tasks is {count:,}, but the trace has {len(self.length):,}"
            )
        if count < len(self.length) and len(self.edges):
            raise BridgeError("scenario.tasks cannot cut a workflow short; leave it at null")
        columns = {n: getattr(self, n) for n in ("length", "release_s", "deadline_s", "run_s")}
        return replace(self, **{n: each[:count] for n, each in columns.items() if each is not None})

    def _require_no_cycle(self, source: str) -> None:
        sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for parent, child in self.edges.tolist():
            sorter.add(child, parent)
        try:
            sorter.prepare()
        except graphlib.CycleError as error:
            names = [self.names[task] for task in error.args[1]]
            cycle = " → ".join(names if len(names) <= 12 else [*names[:10], "…", names[-1]])
            raise BridgeError(
                f"{source}: the tasks {cycle} form a cycle; remove one link"
            ) from error


def _is_negative(source: str, task: Task) -> bool:
    values = [task.run_s, *task.inputs.values()]
    if not all(abs(value) < 1e30 for value in values):
        raise BridgeError(f"{source}: task {task.name} needs a finite run time and file sizes")
    return min(values) < 0
