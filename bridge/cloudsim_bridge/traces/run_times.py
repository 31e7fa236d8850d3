"""A table of run times: a row for each task, and a column for each VM."""

from dataclasses import replace

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.columns import Column, Named, Wide
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.table_file import read_table
from cloudsim_bridge.traces.task_graph import BASE_MIPS, TaskGraph

_TASK = Named({"task": Column("task taskid / job jobid id name cloudlet", is_text=True)})
_PREFIX = "the time on "


def read_run_times(file: File) -> TaskGraph:
    """An empty cell rules that VM out."""
    sheet = read_table(file, Wide(_TASK, _PREFIX, None))
    names = sheet.names("task")
    if not len(names):
        raise BridgeError(f"{file.name} has no tasks")
    columns = [name for name in sheet.headers if name.startswith(_PREFIX)]
    sheet = replace(sheet, named_by="task")
    run_s = np.column_stack([sheet.numbers(name, "seconds, or nothing") for name in columns])
    sheet.require("task", ~np.isnan(run_s).all(1), "a task with a time on some VM")
    length = np.nanmean(run_s, axis=1) * BASE_MIPS
    return TaskGraph(length, run_s=np.nan_to_num(run_s, nan=np.inf), names=names.to_list())


def with_run_times(graph: TaskGraph, file: File) -> TaskGraph:
    table = read_run_times(file)
    rows = {name: row for row, name in enumerate(table.names)}
    if odd := rows.keys() ^ set(graph.names):
        raise BridgeError(f"task {min(odd)} must be in both the workflow and {file.name}")
    assert table.run_s is not None
    return replace(graph, run_s=table.run_s[[rows[name] for name in graph.names]])
