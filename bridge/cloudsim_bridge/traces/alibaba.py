"""The pod list of Alibaba's GPU cluster of 2023."""

from pathlib import Path

from cloudsim_bridge.traces.columns import Column, Named
from cloudsim_bridge.traces.files import single
from cloudsim_bridge.traces.request_table import identities, lifetimes, positive, unread
from cloudsim_bridge.traces.requests import Requests
from cloudsim_bridge.traces.table_file import read_table

_NEVER = "^$"
_COLUMNS = {
    "name": Column("name", is_text=True),
    "cpu_milli": Column("cpumilli"),
    "memory_mib": Column("memorymib"),
    "creation_time": Column("creationtime"),
    "deletion_time": Column("deletiontime"),
    "num_gpu": Column("numgpu", _NEVER),
    "pod_phase": Column("podphase", _NEVER, is_text=True),
}


def read_pods(path: Path, member: str | None) -> Requests:
    sheet = read_table(single(path, member, usual="pod_list"), Named(_COLUMNS))
    times = ("creation_time", "deletion_time")
    ram_mb = sheet.numbers("memory_mib", "a number")
    sheet.require("memory_mib", ram_mb >= 0, "a number")
    counts = {"pods ask for no memory, and get 1 MB": (ram_mb == 0).sum()}
    if "num_gpu" in sheet:
        gpus = sheet.numbers("num_gpu", "a number")
        counts["pods ask for GPUs, which are not simulated"] = (gpus > 0).sum()
    if "pod_phase" in sheet:
        pending = sheet.frame["pod_phase"].str.to_lowercase() == "pending"
        counts["pods were never scheduled, and are replayed like the others"] = pending.sum()
    return Requests.of(
        **identities(sheet, "name"),
        **lifetimes(sheet, "name", *times, *(sheet.numbers(each, "seconds") for each in times)),
        cores=positive(sheet, "cpu_milli") / 1000,
        ram_mb=ram_mb,
        notes=(*(f"{count:,} {what}" for what, count in counts.items() if count), *unread(sheet)),
    )
