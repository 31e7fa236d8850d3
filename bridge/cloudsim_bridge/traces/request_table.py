"""A table of VM requests, and the checks that every format of them shares."""

from typing import Any

import numpy as np
import polars as pl

from cloudsim_bridge.traces.columns import Column, Named, Renames
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.requests import MB_PER_GB, Requests
from cloudsim_bridge.traces.sheet import Sheet
from cloudsim_bridge.traces.table_file import read_table
from cloudsim_bridge.traces.times import read_spans_s

_COLUMNS = {
    "vm": Column("vm vmid / id name", is_text=True),
    "created_s": Column("createds created vmcreated / creationtime"),
    "deleted_s": Column("deleteds deleted vmdeleted / deletiontime"),
    "cores": Column("cores / vcpus vcpu cpus"),
    "memory_gb": Column("memorygb / ramgb memorygib"),
    "batch": Column("batch", "batch", is_text=True),
}


def read_requests(file: File, renames: Renames, time_format: str | None, step_s: float) -> Requests:
    sheet = read_table(file, Named(_COLUMNS, renames))
    created_s, deleted_s = read_spans_s(sheet, "created_s", "deleted_s", time_format, step_s)
    batch = {"batch": batches(sheet.frame["batch"])} if "batch" in sheet else {}
    return Requests.of(
        **identities(sheet, "vm"),
        **lifetimes(sheet, "vm", "created_s", "deleted_s", created_s, deleted_s),
        cores=positive(sheet, "cores"),
        ram_mb=positive(sheet, "memory_gb") * MB_PER_GB,
        notes=unread(sheet),
        **batch,
    )


def identities(sheet: Sheet, name: str) -> dict[str, Any]:
    """Whole numbers stay as they are. Any other names are numbered by their row, from 0."""
    names = sheet.names(name)
    numbers = names.str.strip_suffix(".0").cast(pl.Int64, strict=False)
    if numbers.is_between(0, 2**53).fill_null(False).all() and numbers.is_unique().all():
        return {"id": numbers.to_numpy()}
    return {"id": np.arange(len(names)), "name": names.cast(pl.Binary).to_numpy().astype(bytes)}


def lifetimes(
    sheet: Sheet, vm: str, created: str, deleted: str, created_s: np.ndarray, deleted_s: np.ndarray
) -> dict[str, Any]:
    sheet.require(created, ~np.isnan(created_s), "seconds or a date")
    if (early := deleted_s < created_s).any():
        name = str(sheet.frame[vm].filter(early)[0]).removesuffix(".0")
        sheet.require(deleted, ~early, f"no time before VM {name} is created")
    return {"created_s": created_s, "deleted_s": np.nan_to_num(deleted_s, nan=np.inf)}


def positive(sheet: Sheet, name: str) -> np.ndarray:
    values = sheet.numbers(name, "a number above 0")
    sheet.require(name, values > 0, "a number above 0")
    return values


def batches(names: pl.Series) -> np.ndarray:
    """Numbered in order of appearance, with -1 for an empty cell."""
    distinct = names.drop_nulls().unique(maintain_order=True)
    numbers = names.replace_strict(
        distinct, range(len(distinct)), default=-1, return_dtype=pl.Int64
    )
    return numbers.fill_null(-1).to_numpy()


def unread(sheet: Sheet) -> tuple[str, ...]:
    return (f"not simulated: {', '.join(sheet.unused)}",) if sheet.unused else ()
