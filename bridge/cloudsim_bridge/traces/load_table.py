"""A table of VM load: long, with a row for each VM and time, or wide, with a column for each VM."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.align import Samples, align
from cloudsim_bridge.traces.columns import Column, Named, Wide, key
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.sheet import Sheet
from cloudsim_bridge.traces.table import Table
from cloudsim_bridge.traces.table_file import read_table
from cloudsim_bridge.traces.times import read_times_s
from cloudsim_bridge.traces.units import MAX_SHARE, in_another_unit, whole_of
from cloudsim_bridge.traces.vm_traces import VmTraces

_MEMORY = r"mem|^ram|ram$"
_COLUMNS = {
    "vm": Column("vm vmid / vmname", is_text=True),
    "time": Column("time times timestamp / date datetime"),
    "cpu": Column("cpu cpu% / cpupct cpupercent"),
    "memory": Column("memory memory% mem mem% / memorypct memorypercent mempct", _MEMORY),
}
# Headers that name a quantity, a time or the VM of a row, and so cannot be the name of a VM.
_NOT_VMS = (
    r"^(mem|ram)(ory)?(us|util|%|pct|percent|[kmg]b|$)|(mem|memory|ram)%?$"
    r"|^((avg|mean|min|max)?cpu)?(usage|util\w*|load|value)?(avg|mean|min|max|pct|percent|%)?$"
    r"|^(vm|instance|machine|host|node|server|pod|container|metric)?(id|name)?$|^(date|index)$"
)
_VM = "VM "


def read_load(file: File, options: Table, interval_s: float) -> VmTraces:
    long, time = (
        Named(_COLUMNS, options.columns),
        Named({"time": _COLUMNS["time"]}, options.columns),
    )
    stated = options.layout or ("long" if any(map(options.columns.get, ("vm", "cpu"))) else None)
    wide = Wide(time, _VM, None if stated else _NOT_VMS)
    sheet = read_table(file, long, None if stated == "long" else wide)
    time_s = read_times_s(sheet, "time", options.time_format, options.step_s)
    notes = [f"columns not read: {', '.join(sheet.unused)}"] if sheet.unused else []
    if options.time_format is None and _counts_steps(sheet, time_s):
        if "vm" in sheet:
            raise BridgeError(
                f"{sheet.source}: time counts up in ones, so it may be in steps of "
                "trace.step_s; set trace.time_format=steps or trace.time_format=seconds"
            )
        time_s = time_s * options.step_s
        notes.append(
            f"time counts up in ones, and is read as steps of trace.step_s={options.step_s:g}; "
            "trace.time_format=seconds reads it as seconds"
        )
    vms = (_long if "vm" in sheet else _wide)(sheet, time_s, options)
    _require_distinct(sheet.source, vms)
    return align(vms, interval_s, notes)


def _counts_steps(sheet: Sheet, time_s: np.ndarray) -> bool:
    if key(sheet.headers["time"]) == "times" or np.nanmin(time_s, initial=2) > 1:
        return False
    if not sheet.frame["time"].cast(str).str.contains(r"^[\d.,]+$").head(1).all():
        return False  # dates, a second apart
    gaps = np.diff(np.unique(time_s[~np.isnan(time_s)]))
    return len(gaps) > 0 and np.median(gaps) == 1


def _long(sheet: Sheet, time_s: np.ndarray, options: Table) -> dict[str, Samples]:
    shares = [_shares(sheet, [name], options)[0] for name in ("cpu", "memory") if name in sheet]
    groups = sheet.text("vm").to_frame().with_row_index().group_by("vm").all()
    rows = (index.to_numpy() for index in groups["index"])
    return {
        name: Samples.of(time_s[own], *(values[own] for values in shares))
        for name, own in zip(groups["vm"], rows, strict=True)
    }


def _wide(sheet: Sheet, time_s: np.ndarray, options: Table) -> dict[str, Samples]:
    names = [name for name in sheet.headers if name != "time"]
    words = [name for name in names if sheet.is_words(name)]
    # A long table whose columns have other names would pass for a wide one.
    may_be_long = words or 3 * len(np.unique(time_s)) <= 2 * len(time_s)
    if words == names or (may_be_long and options.layout is None):
        missing = Named(_COLUMNS, options.columns).missing(sheet.source, [*sheet.headers.values()])
        cause = f'"{sheet.headers[words[0]]}" holds text' if words else "its times recur"
        raise BridgeError(
            f"{missing}. If each column is a VM, though {cause}, set trace.layout=wide"
        )
    names = [name for name in names if name not in words]
    shares = _shares(sheet, names, options)
    return {
        name.removeprefix(_VM): Samples.of(time_s[~np.isnan(cpu)], cpu[~np.isnan(cpu)])
        for name, cpu in zip(names, shares, strict=True)
    }


def _shares(sheet: Sheet, names: Sequence[str], options: Table) -> np.ndarray:
    """[columns, rows], for columns that have one unit."""
    values = np.array([sheet.numbers(name, "a percentage", suffix="%") for name in names])
    unit = options.unit or ("percent" if sheet.has_percent_signs(names[0]) else None)
    values /= whole_of(values, unit, f"{sheet.source}: {names[0] if len(names) == 1 else 'cpu'}")
    for name, shares in zip(names, values, strict=True) if in_another_unit(values) else ():
        sheet.require(name, ~(shares > MAX_SHARE), f"a {unit or 'percent'} of the whole VM")
    return values


def _require_distinct(source: str, names: Iterable[str]) -> None:
    """Names that differ only in letter case, Unicode form or a last stop may be one VM or two."""
    seen: dict[str, str] = {}
    for name in sorted(names):
        other = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip(".,;"), name)
        if other != name:
            raise BridgeError(
                f"{source} has the VMs {other!a} and {name!a}; spell them alike, or further apart"
            )
