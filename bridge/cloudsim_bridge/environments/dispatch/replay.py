"""A dispatch run for `view`: jobs in the queues of VMs."""

from cloudsim_bridge.reports.logs import read_table
from cloudsim_bridge.reports.replay import Replay, of_queues
from cloudsim_bridge.runs.stored import StoredRun


def replay(run: StoredRun) -> Replay:
    jobs = read_table(run.path / "jobs.csv", ("job", "vm", "arrival_s", "finish_s"))
    stays = jobs.select(guest="job", host="vm", start_s="arrival_s", end_s="finish_s")
    return of_queues(stays, jobs.rename({"job": "guest"}), "job")
