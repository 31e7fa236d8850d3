"""Reads the time column of a user's table, in seconds."""

from dataclasses import replace

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.align import LATEST_S
from cloudsim_bridge.traces.sheet import Sheet

_DAY_S = 86_400
_DAY_1970, _DAY_2100, _TEN_YEARS = 25_569, 73_051, 3653  # as a spreadsheet counts days


def read_spans_s(
    sheet: Sheet, start: str, end: str, time_format: str | None, step_s: float
) -> np.ndarray:
    """[2, rows]. The two columns are read as one, so that they share their form and their zero."""
    frame = sheet.frame
    if frame[start].dtype != frame[end].dtype and pl.String in (
        frame[start].dtype,
        frame[end].dtype,
    ):
        frame = frame.with_columns(pl.col(start, end).cast(pl.String))
    name = f"{start} or {end}"
    halves = [frame.with_columns(pl.col(each).alias(name)) for each in (start, end)]
    both = replace(sheet, frame=pl.concat(halves, how="vertical_relaxed"))
    return read_times_s(both, name, time_format, step_s).reshape(2, -1)


def read_times_s(sheet: Sheet, name: str, time_format: str | None, step_s: float) -> np.ndarray:
    if time_format == "days":
        days = sheet.numbers(name, "a spreadsheet's day number")
        # Rounded to milliseconds, which is as fine as a spreadsheet's times are.
        return ((days - np.nanmin(days, initial=np.inf)) * _DAY_S).round(3)
    units_s = {"milliseconds": 1e-3, "seconds": 1, "minutes": 60, "hours": 3600, "steps": step_s}
    if time_format in units_s:
        return sheet.numbers(name, time_format) * units_s[time_format]
    time_s = sheet.times_s(name, time_format)
    cure = "seconds, not milliseconds; for those, set trace.time_format=milliseconds"
    sheet.require(name, ~(time_s > LATEST_S), cure)
    first, last = np.nanmin(time_s, initial=np.inf), np.nanmax(time_s, initial=0)
    if _DAY_1970 <= first <= last <= min(first + _TEN_YEARS, _DAY_2100):
        raise BridgeError(
            f"{sheet.source}: {name} runs from {first:g} to {last:g}, which may be a "
            "spreadsheet's day numbers; set trace.time_format=days or trace.time_format=seconds"
        )
    return time_s
