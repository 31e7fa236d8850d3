"""A model's run for `view`: cloudlets on VMs."""

from cloudsim_bridge.reports.logs import read_table
from cloudsim_bridge.reports.replay import Replay, of_queues
from cloudsim_bridge.runs.stored import StoredRun


def replay(run: StoredRun) -> Replay:
    log = read_table(run.path / "cloudlets.csv", ("cloudlet", "vm", "start_s", "finish_s"))
    stays = log.select("start_s", guest="cloudlet", host="vm", end_s="finish_s").drop_nulls()
    return of_queues(stays, log.rename({"cloudlet": "guest"}), "cloudlet")
