"""A batch for `view`: tasks on VMs."""

from cloudsim_bridge.reports.logs import read_table
from cloudsim_bridge.reports.replay import Replay, of_queues
from cloudsim_bridge.runs.stored import StoredRun


def replay(run: StoredRun) -> Replay:
    tasks = read_table(run.path / "tasks.csv", ("task", "vm", "start_s", "finish_s"))
    stays = tasks.select("start_s", guest="task", host="vm", end_s="finish_s")
    return of_queues(stays, tasks.rename({"task": "guest"}), "task")
