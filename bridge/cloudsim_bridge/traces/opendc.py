"""OpenDC's workloads: a table of tasks, and one of the fragments of their load."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.columns import Column, Named
from cloudsim_bridge.traces.files import File, members
from cloudsim_bridge.traces.fragments import packed
from cloudsim_bridge.traces.request_table import identities, positive, unread
from cloudsim_bridge.traces.requests import Requests
from cloudsim_bridge.traces.sheet import Sheet
from cloudsim_bridge.traces.table_file import read_table

_NEVER = "^$"
_YEAR_MS = 365 * 86_400_000  # an earlier time is no date
_KB_PER_MB = 1000  # as OpenDC has it
_ROLES = {"tasks": "tasks", "meta": "tasks", "fragments": "fragments", "trace": "fragments"}
_LAYOUTS = {
    "tasks": {
        "id": Column("id", is_text=True),
        "submission_time": Column("submissiontime starttime"),
        "duration": Column("duration", _NEVER),
        "stop_time": Column("stoptime endtime", _NEVER),
        "cpu_count": Column("cpucount maxcores"),
        "cpu_capacity": Column("cpucapacity", _NEVER),
        "mem_capacity": Column("memcapacity requiredmemory"),
    },
    "fragments": {
        "id": Column("id", is_text=True),
        "timestamp": Column("timestamp time", _NEVER),
        "duration": Column("duration"),
        "cpu_count": Column("cpucount cores", _NEVER),
        "cpu_usage": Column("cpuusage"),
    },
}


def read_workload(path: Path, workload: str | None) -> Requests:
    files = _files(path, workload)
    with ThreadPoolExecutor() as pool:
        tasks, parts = pool.map(
            lambda role: read_table(files[role], Named(_LAYOUTS[role])), _LAYOUTS
        )
    named, count = identities(tasks, "id"), len(tasks.frame)
    vm, until_ms, mhz = _fragments(parts, tasks.frame["id"])
    created_ms, cores = _milliseconds(tasks, "submission_time"), positive(tasks, "cpu_count")
    lifetime_ms, peak_mhz = np.zeros(count), np.zeros(count)
    np.maximum.at(lifetime_ms, vm, until_ms)
    np.maximum.at(peak_mhz, vm, mhz)
    stated_ms, bare = _stated_ms(tasks, created_ms), np.bincount(vm, minlength=count) == 0
    tasks.require("id", ~bare | (stated_ms >= 0), "a task with fragments or a duration")
    capacity_mhz = tasks.numbers("cpu_capacity", "MHz") if "cpu_capacity" in tasks else peak_mhz
    capacity_mhz = np.where(capacity_mhz > 0, capacity_mhz, np.maximum(peak_mhz, cores))
    ram_mb = tasks.numbers("mem_capacity", "kB") / _KB_PER_MB
    tasks.require("mem_capacity", ram_mb >= 0, "kB")
    counts = {
        "tasks have no fragments, and use all of their cores": bare.sum(),
        "tasks last as long as their fragments, not their duration": (
            ~bare & (np.abs(stated_ms - lifetime_ms) > 0)
        ).sum(),
        "tasks are cut to their cpu_capacity where they use more": (peak_mhz > capacity_mhz).sum(),
        "fragments are of no task, and are left out": (
            ~parts.frame["id"].cast(pl.String).is_in(tasks.text("id").implode())
        ).sum()
        if len(vm) != len(parts.frame)
        else 0,
    }
    notes = [f"{count:,} {what}" for what, count in counts.items() if count]
    created_ms -= (first_ms := created_ms.min(initial=np.inf))
    return Requests.of(
        **named,
        **packed(vm, until_ms / 1000, mhz / capacity_mhz[vm], np.ones(count)),
        created_s=created_ms / 1000,
        deleted_s=(created_ms + np.where(bare, stated_ms, lifetime_ms)) / 1000,
        start_s=first_ms / 1000 if first_ms > _YEAR_MS else None,
        cores=cores,
        core_mips=capacity_mhz / cores,
        ram_mb=ram_mb,
        notes=(*notes, *unread(tasks), *unread(parts)),
    )


def _files(path: Path, workload: str | None) -> dict[str, File]:
    found: dict[str, dict[str, File]] = {}
    for file in members(path, (".parquet", ".csv")):
        if role := _ROLES.get(file.name.stem.lower()):
            found.setdefault(file.name.parent.name, {})[role] = file
    whole = {name: files for name, files in found.items() if files.keys() == _LAYOUTS.keys()}
    if not whole:
        raise BridgeError(f"{path} needs tasks.parquet and fragments.parquet; give their folder")
    if workload not in whole and (workload or len(whole) > 1):
        raise BridgeError(f"{path} holds {', '.join(whole)}; choose with trace.workload=NAME")
    return whole[workload or next(iter(whole))]


def _fragments(sheet: Sheet, tasks: pl.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each one's task, its end from that task's start, and its MHz."""
    columns = {name: sheet.numbers(name, "a number") for name in ("duration", "cpu_usage")}
    for name, values in columns.items():
        sheet.require(name, values >= 0, "a number")
    ids = sheet.frame["id"]
    if ids.dtype != tasks.dtype:
        ids, tasks = ids.cast(pl.String), tasks.cast(pl.String)
    rows = ids.replace_strict(tasks, np.arange(len(tasks)), default=-1, return_dtype=pl.Int32)
    frame = pl.DataFrame({"vm": rows, **columns})
    if "timestamp" in sheet:  # that of a fragment's end, with no load in the gaps
        frame = frame.with_columns(end=_milliseconds(sheet, "timestamp")).sort("vm", "end")
        gap = (pl.col("end").diff().over("vm") - pl.col("duration")).alias("duration")
        gaps = frame.with_columns(gap, cpu_usage=0.0).filter(pl.col("duration") > 0)
        frame = pl.concat([gaps, frame]).sort("end", maintain_order=True)
    frame = frame.filter(pl.col("vm") >= 0).sort("vm", maintain_order=True)
    until_ms = frame.select(pl.col("duration").cum_sum().over("vm")).to_series()
    return frame["vm"].to_numpy(), until_ms.to_numpy(), frame["cpu_usage"].to_numpy()


def _stated_ms(tasks: Sheet, created_ms: np.ndarray) -> np.ndarray:
    if "duration" in tasks:
        return tasks.numbers("duration", "milliseconds")
    if "stop_time" in tasks:
        return _milliseconds(tasks, "stop_time") - created_ms
    return np.full(len(created_ms), np.nan)


def _milliseconds(sheet: Sheet, name: str) -> np.ndarray:
    if sheet.is_words(name):
        values = (sheet.times_s(name, None, epoch=True) * 1000).round()
    else:
        values = sheet.numbers(name, "milliseconds").astype(float)
    sheet.require(name, ~np.isnan(values), "milliseconds or a date")
    return values
