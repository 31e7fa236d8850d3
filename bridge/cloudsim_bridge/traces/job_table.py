"""A table of jobs, or a bare list of their lengths."""

import re

import numpy as np

from cloudsim_bridge.traces.columns import Column, Named
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.job_trace import JobTrace
from cloudsim_bridge.traces.number_rows import number_rows
from cloudsim_bridge.traces.table import Table
from cloudsim_bridge.traces.table_file import NoHeader, read_table
from cloudsim_bridge.traces.times import read_times_s

_COLUMNS = {
    # Any column but a job's name may be its arrival.
    "arrival_s": Column(
        "arrivals arrival time / arrivaltime", r"^(?!(job|task|cloudlet)?(id|name)?$)"
    ),
    "length": Column("length / lengthmi"),
    "type": Column("type / jobtype", "type|kind", is_text=True),
    "deadline_s": Column("deadlines deadline", "deadline|^due"),
}


def read_jobs(file: File, options: Table) -> JobTrace:
    try:
        sheet = read_table(file, Named(_COLUMNS, options.columns))
    except NoHeader:
        if file.data.startswith(b"PAR1") or not _is_list(file.text()):
            raise
        return _at_once(number_rows(file, [1], "a length above 0", least=1e-300)[:, 0])
    columns = {}
    for name in ("length", "deadline_s"):
        if name in sheet:
            columns[name] = sheet.numbers(name, "a number above 0")
            sheet.require(name, columns[name] > 0, "a number above 0")
    if list(sheet.headers) == ["length"]:
        return _at_once(columns["length"])
    notes, lacks = [], tuple(name for name in ("type", "deadline_s") if name not in sheet)
    if "arrival_s" in sheet:
        arrival_s = read_times_s(sheet, "arrival_s", options.time_format, options.step_s)
        sheet.require("arrival_s", ~np.isnan(arrival_s), "seconds or a date")
    else:
        arrival_s = np.zeros(len(sheet.frame))
        notes.append("the table has no arrival_s, so all jobs arrive at time 0")
    if "type" in sheet:
        types = sheet.text("type").str.to_lowercase().str.replace("i/o", "io")
        sheet.require("type", types.is_in(["cpu", "io"]), "cpu or io")
        columns["io"] = (types == "io").to_numpy()
    order = np.argsort(arrival_s, kind="stable")
    ordered = {name: values[order] for name, values in columns.items()}
    return JobTrace(arrival_s[order], notes=tuple(notes), lacks=lacks, **ordered)  # type: ignore[arg-type]


def _is_list(text: str) -> bool:
    """Whether most of its first lines hold one number each."""
    lines = [line.strip('" \t;') for line in text[:10_000].split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    numbers = [line for line in lines if re.fullmatch(r"\d+([.,]\d*)?([eE]\+?\d+)?", line)]
    # Under a header of two names, 1,200 is two cells.
    is_table = any("," in line for line in numbers) and "," in lines[0] and lines[0] not in numbers
    return 2 * len(numbers) >= max(len(lines), 1) and not is_table


def _at_once(lengths: np.ndarray) -> JobTrace:
    note = "the jobs have lengths alone, so all arrive at time 0 and suit any VM"
    return JobTrace(np.zeros(len(lengths)), lengths, notes=(note,), typeless=True)
