"""The traces of tasks that have edges, or run times of their own on each VM."""

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import existing, single
from cloudsim_bridge.traces.source import FileSource
from cloudsim_bridge.traces.task_graph import TaskGraph
from cloudsim_bridge.traces.workflow_files import read_tasks


@settings
class TaskSource(FileSource):
    member: str | None

    def __post_init__(self) -> None:
        if self.split != "all":
            raise BridgeError(f"trace {self.name} has no halves; set trace.split=all")

    def task_graph(self) -> TaskGraph:
        raise NotImplementedError


@settings
class Workflow(TaskSource):
    runtimes: str | None
    clip_negative: bool

    def task_graph(self) -> TaskGraph:
        file = single(existing(self.path), self.member)
        graph = TaskGraph.of(str(file.name), read_tasks(file), self.clip_negative)
        if not self.runtimes:
            return graph
        from cloudsim_bridge.traces.run_times import with_run_times  # Polars is slow to import

        return with_run_times(graph, single(existing(self.runtimes, "trace.runtimes"), None))


@settings
class RunTimes(TaskSource):
    def task_graph(self) -> TaskGraph:
        from cloudsim_bridge.traces.run_times import read_run_times

        return read_run_times(single(existing(self.path), self.member))
