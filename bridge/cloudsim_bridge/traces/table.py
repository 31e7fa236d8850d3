"""A user's own CSV or Parquet table, of VM load or of jobs."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import LATEST_S, Samples, align
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import content, existing
from cloudsim_bridge.traces.job_trace import JobLoad, JobTrace
from cloudsim_bridge.traces.vm_traces import Split, VmTraces

if TYPE_CHECKING:
    from cloudsim_bridge.traces.sheet import Columns, Sheet

_LOAD = {"vm": ["vm", "vmid"], "time": ["time", "times", "timestamp"], "cpu": ["cpu", "cpu%"]}
_LOAD_OPTIONAL = {"memory": ["memory", "memory%", "mem", "mem%"]}
_JOBS = {"arrival_s": ["arrivals", "arrival", "time"], "length": ["length"]}
_JOBS_OPTIONAL = {"type": ["type"], "deadline_s": ["deadlines", "deadline"]}

_DAY_S = 86_400
_DAY_1970, _DAY_2100, _TEN_YEARS = 25_569, 73_051, 3653  # as a spreadsheet counts days


@settings
class Table:
    name: str
    path: str
    split: Split
    unit: Literal["percent", "fraction"] | None
    time_format: str | None

    def vm_traces(self, interval_s: float) -> VmTraces:
        path = existing(self.path)
        options = ("table", interval_s, self.unit, self.time_format)
        return cached(path, options, lambda: self._parse_load(path, interval_s)).split(self.split)

    def job_trace(self, load: JobLoad) -> JobTrace:
        """The jobs as they stand: they are not scaled to the `load`."""
        sheet = _sheet(existing(self.path), _JOBS, _JOBS_OPTIONAL)
        arrival_s = self._times_s(sheet, "arrival_s")
        sheet.require("arrival_s", ~np.isnan(arrival_s), "seconds or a date")
        order = np.argsort(arrival_s, kind="stable")
        columns = {"arrival_s": arrival_s}
        for name in ("length", "deadline_s"):
            if name in sheet:
                columns[name] = sheet.numbers(name, "a number above 0")
                sheet.require(name, columns[name] > 0, "a number above 0")
        if "type" in sheet:
            types = sheet.text("type").str.to_lowercase().str.replace("i/o", "io")
            sheet.require("type", types.is_in(["cpu", "io"]), "cpu or io")
            columns["io"] = (types == "io").to_numpy()
        drawn = tuple(
            f"the table has no {name}, so the scenario draws it"
            for name in _JOBS_OPTIONAL
            if name not in sheet
        )
        ordered = {name: values[order] for name, values in columns.items()}
        return JobTrace(**ordered, notes=drawn).split(self.split)

    def _parse_load(self, path: Path, interval_s: float) -> VmTraces:
        sheet = _sheet(path, _LOAD, _LOAD_OPTIONAL)
        time_s, cpu = self._times_s(sheet, "time"), self._shares(sheet, "cpu")
        memory = self._shares(sheet, "memory") if "memory" in sheet else None
        groups = sheet.text("vm").to_frame().with_row_index().group_by("vm").all()
        vms = {}
        for name, index in zip(groups["vm"], groups["index"], strict=True):
            rows = index.to_numpy()
            vms[name] = Samples.of(
                time_s[rows], cpu[rows], None if memory is None else memory[rows]
            )
        _require_distinct(sheet.source, vms)
        return align(vms, interval_s)

    def _times_s(self, sheet: "Sheet", name: str) -> np.ndarray:
        if self.time_format == "days":
            days = sheet.numbers(name, "a spreadsheet's day number")
            # Rounded to milliseconds, which is as fine as a spreadsheet's times are.
            return ((days - np.nanmin(days, initial=np.inf)) * _DAY_S).round(3)
        if self.time_format == "seconds":
            return sheet.numbers(name, "seconds")
        time_s = sheet.times_s(name, self.time_format)
        sheet.require(name, ~(time_s > LATEST_S), "seconds, not milliseconds")
        first, last = np.nanmin(time_s, initial=np.inf), np.nanmax(time_s, initial=0)
        if _DAY_1970 <= first <= last <= min(first + _TEN_YEARS, _DAY_2100):
            raise BridgeError(
                f"{sheet.source}: {name} runs from {first:g} to {last:g}, which may be a "
                "spreadsheet's day numbers; set trace.time_format=days or trace.time_format=seconds"
            )
        return time_s

    def _shares(self, sheet: "Sheet", name: str) -> np.ndarray:
        values = sheet.numbers(name, "a percentage", suffix="%")
        if self.unit is None and 0 < np.nanmax(values, initial=0) <= 1.05:
            raise BridgeError(
                f"{sheet.source}: {name} never goes above {np.nanmax(values):g}, so it may be a "
                "fraction; set trace.unit=fraction or trace.unit=percent"
            )
        shares = values if self.unit == "fraction" else values / 100
        sheet.require(name, ~(shares > 2), f"a {self.unit or 'percent'} of the whole VM")
        return shares


def _require_distinct(source: str, names: Iterable[str]) -> None:
    """Names that differ only in letter case or Unicode form may be one VM or two."""
    seen: dict[str, str] = {}
    for name in sorted(names):
        other = seen.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if other != name:
            raise BridgeError(
                f"{source} has the VMs {other!a} and {name!a}; spell them alike, or further apart"
            )


def _sheet(path: Path, required: "Columns", optional: "Columns") -> "Sheet":
    from cloudsim_bridge.traces.sheet import Sheet  # a cached trace needs no Polars

    return Sheet.read(str(path), content(path), required, optional, text=("vm", "type"))
