"""Azure's public VM traces, V1 and V2: `vmtable`, and the files of `vm_cpu_readings`."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.columns import Headless
from cloudsim_bridge.traces.files import blocks, is_archive
from cloudsim_bridge.traces.fragments import packed
from cloudsim_bridge.traces.request_table import batches, identities, lifetimes, positive
from cloudsim_bridge.traces.requests import MAX_FRAGMENTS, MB_PER_GB, Requests
from cloudsim_bridge.traces.sheet import Sheet
from cloudsim_bridge.traces.table_file import read_table

_READING_S = 300
_TEXT = ("vm", "subscription", "deployment", "cores", "memory_gb")
_VMTABLE = Headless(
    ("vm", "subscription", "deployment", "created", "deleted", "", "cpu", "", "", *_TEXT[3:]), _TEXT
)
_READINGS = Headless(("time", "vm", "", "", "cpu"), _TEXT)
_OPEN_BUCKETS = {"cores": {">24": "30"}, "memory_gb": {">64": "70"}}  # as in Azure's own analysis


def read_azure(path: Path, days: float | None, share: float, readings: bool) -> Requests:
    until_s = np.inf if days is None else days * 86_400
    sheet, notes = _vms(path, until_s, share)
    times_s = lifetimes(
        sheet,
        "vm",
        "created",
        "deleted",
        *(sheet.numbers(n, "seconds") for n in ("created", "deleted")),
    )
    created_s, mean_share = times_s["created_s"], np.minimum(_shares(sheet), 1)
    load = {"mean_share": mean_share}
    if readings and (path.is_dir() or is_archive(path)):
        spans_s = np.minimum(times_s["deleted_s"], until_s) - created_s
        vm, time_s, shares = _readings(path, sheet.frame["vm"], until_s, spans_s)
        load = packed(vm, np.maximum(time_s + _READING_S - created_s[vm], 0), shares, mean_share)
    bare = np.count_nonzero(load.get("load_length", 0 * mean_share) == 0)
    notes += [f"{bare:,} VMs have no readings, and keep their mean CPU"] * bool(bare)
    batch = sheet.frame.select(pl.concat_str("deployment", "created", separator=" ")).to_series()
    requests = Requests.of(
        **identities(sheet, "vm"),
        **times_s,
        **load,
        cores=positive(sheet, "cores"),
        ram_mb=positive(sheet, "memory_gb") * MB_PER_GB,
        batch=batches(batch),
        notes=(*notes, "not simulated: the categories of VMs, and their least and most CPU"),
    )
    return replace(requests, end_s=until_s - created_s.min()) if days else requests


def _vms(path: Path, until_s: float, share: float) -> tuple[Sheet, list[str]]:
    kept, total = [], 0
    for sheet in _sheets(path, "vmtable", _VMTABLE):
        owners = sheet.text("subscription")
        drawn = [each for each in owners.unique() if zlib.crc32(each.encode()) < share * 2**32]
        late = pl.Series(sheet.numbers("created", "seconds") >= until_s)
        kept.append(sheet.frame.filter(~late & owners.is_in(drawn)))
        total += len(sheet.frame)
    if not total:
        raise BridgeError(f"{path} holds no vmtable.csv")
    frame = pl.concat(kept, how="vertical_relaxed")
    counts = {f"of {total:,} VMs left out by trace.days or subscription_share": total - len(frame)}
    for name, buckets in _OPEN_BUCKETS.items():
        for bucket, value in buckets.items():
            counts[f"VMs with {name} {bucket} get {value}"] = int((frame[name] == bucket).sum())
        frame = frame.with_columns(pl.col(name).replace(buckets))
    return replace(sheet, frame=frame), [f"{n:,} {what}" for what, n in counts.items() if n]


def _readings(
    path: Path, names: pl.Series, until_s: float, spans_s: np.ndarray
) -> list[np.ndarray]:
    """Each one's VM, time and share. A file is in order of time, so it is left at `until_s`."""
    rows = pl.DataFrame({"vm": names}).with_row_index("row")
    kept = [pl.DataFrame(schema={"row": pl.UInt32, "time": pl.Float64, "cpu": pl.Float64})]
    passed: set[str] = set()
    for sheet in _sheets(path, "cpu_readings", _READINGS, passed):
        if spans_s[np.isfinite(spans_s)].sum() / _READING_S > MAX_FRAGMENTS:
            raise BridgeError(
                f"these VMs have over {MAX_FRAGMENTS:,} readings, the limit; lower trace.days or "
                "trace.subscription_share, or set trace.readings=false"
            )
        time_s = sheet.numbers("time", "seconds")
        sheet.require("time", time_s >= 0, "seconds")
        frame = pl.DataFrame({"vm": sheet.text("vm"), "time": time_s, "cpu": _shares(sheet)})
        kept.append(frame.filter(time_s < until_s).join(rows, on="vm").select(kept[0].columns))
        passed |= {sheet.source} if time_s.min() >= until_s else set()
    return [each.to_numpy() for each in pl.concat(kept).cast({"row": pl.Int64}).sort("row", "time")]


def _sheets(
    path: Path, word: str, layout: Headless, passed: set[str] | None = None
) -> Iterator[Sheet]:
    for block, lines_before in blocks(path, word, set() if passed is None else passed):
        yield read_table(block, layout).after(lines_before)


def _shares(sheet: Sheet) -> np.ndarray:
    percent = sheet.numbers("cpu", "a percentage")
    sheet.require("cpu", percent >= 0, "a percentage")
    return percent / 100
