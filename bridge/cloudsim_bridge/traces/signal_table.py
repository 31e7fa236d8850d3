"""Reads carbon intensities and prices: Electricity Maps, ENTSO-E, OpenDC, or any time and value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.columns import key
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.sheet import Sheet
from cloudsim_bridge.traces.signal import LONGEST_GAP_S, Signal
from cloudsim_bridge.traces.table_file import read_table

# Patterns for headers, the best first.
_TIMES = (r"^(date|time|mtu|start).*utc", r"^(datetime|time|mtu|start)", "^date|^hour")
_VALUES = {
    "carbon": (
        r"^(?=.*(carbon|co.))(?=.*(lca|lifecycle))",
        "intensity",
        "carbon|co2|emission",
        "^value",
    ),
    "price": ("dayahead.*price", "price", "cost|tariff|lmp", "^value"),
}
# Factors to g/kWh and to a price per MWh, by a pattern for the header.
_UNITS: dict[str, dict[str, float]] = {
    "carbon": {r"kg.*/\s*kwh|\bt(co|\b).*/\s*mwh": 1000, r"lbs?.*/\s*mwh": 0.45359237},
    "price": {r"(ct|cents?|¢|\bp)\s*/\s*kwh": 10, "kwh": 1000},
}
_ZONES = {"cet": "Europe/Brussels", "eet": "Europe/Athens", "wet": "Europe/Lisbon"}
_LATEST_S = 1e11  # a later time is in milliseconds
_OFFSET = r":\d\d(\.\d+)? ?([+-]\d\d:?\d\d|Z|UTC)$"


@dataclass(frozen=True)
class _Layout:
    quantity: str
    column: str | None
    setting: str

    def match(self, header: Sequence[str]) -> dict[str, int] | None:
        keys = {at: key(cell) for at, cell in enumerate(header) if key(cell)}
        if not (times := _best(keys, _TIMES)):
            return None
        others = {
            at: each for at, each in keys.items() if at not in _best(keys, ["|".join(_TIMES)])
        }
        patterns = [f"^{re.escape(key(self.column))}$"] if self.column else _VALUES[self.quantity]
        values = _best(others, patterns)
        rivals = next(each for name, each in _VALUES.items() if name != self.quantity)[:-1]
        if not (values or self.column or _best(others, rivals)) and len(others) == 1:
            values = list(others)
        if len(values) > 1:
            names = " and ".join(f'"{header[at]}"' for at in values[:2])
            raise BridgeError(
                f"{self.setting} has {names}; choose with {{path: FILE, column: NAME}}"
            )
        return {"time": times[0], self.quantity: values[0]} if values else None

    def is_text(self, name: str) -> bool:
        return False

    def is_complete(self, found: Mapping[str, int]) -> bool:
        return False

    def missing(self, source: str, header: Sequence[str]) -> BridgeError:
        return BridgeError(
            f"{source} needs a header with a time and {self.column or self.quantity}; it has "
            f"{', '.join(header[:20]) or 'none'}. Name the column with {self.setting}="
            "'{path: FILE, column: NAME}'"
        )


def read_signal(
    file: File, quantity: str, setting: str, column: str | None, zone: str | None, form: str | None
) -> Signal:
    sheet = replace(
        read_table(file, _Layout(quantity, column, setting)), format_key=f"{setting}.time_format"
    )
    if sheet.frame[quantity].dtype == pl.String:  # ENTSO-E's word for "not expected"
        sheet = replace(
            sheet, frame=sheet.frame.with_columns(pl.col(quantity).replace("n/e", None))
        )
    what, least = ("a price", -np.inf) if quantity == "price" else ("an intensity of 0 or more", 0)
    values, header = sheet.numbers(quantity, what, least=least), sheet.headers[quantity].lower()
    values = values * next(
        (f for unit, f in _UNITS[quantity].items() if re.search(unit, header)), 1
    )
    known = ~np.isnan(values)
    if known.sum() < 2:
        raise BridgeError(f"{sheet.source} needs two values or more; for a constant, give a number")
    times_s = _utc_s(sheet, known, setting, zone, form)
    rows = pl.DataFrame({"time": times_s, "value": values})
    repeats = (
        ~rows["time"].is_first_distinct()
        & rows.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    )
    cure = f"a time that no earlier row has; if these are local, set {setting}.time_zone"
    sheet.require("time", ~(repeats.to_numpy() & known), cure)
    times_s, first = np.unique(times_s[known], return_index=True)
    return _with_gaps(sheet.source, times_s, values[known][first])


def _best(keys: Mapping[int, str], patterns: Sequence[str]) -> list[int]:
    found = ([at for at, each in keys.items() if re.search(pattern, each)] for pattern in patterns)
    return next(filter(None, found), [])


def _utc_s(
    sheet: Sheet, known: np.ndarray, setting: str, zone: str | None, form: str | None
) -> np.ndarray:
    header, column = sheet.headers["time"].lower(), sheet.frame["time"]
    has_offsets = isinstance(column.dtype, pl.Datetime) and bool(column.dtype.time_zone)
    if column.dtype == pl.String:
        column = column.str.replace(
            r"( \(\w+\))?( [-–] \d.*)?$", ""
        )  # a span begins with its start
        if header.startswith("mtu"):  # whose day always comes first
            column = column.str.replace_all("/", ".", literal=True)
        has_offsets = column.str.contains(_OFFSET).any()
    sheet = replace(sheet, frame=sheet.frame.with_columns(column))
    times_s = sheet.times_s("time", form, epoch=True)
    sheet.require("time", ~(np.isnan(times_s) & known), "a date")
    if not sheet.is_words("time"):
        if np.nanmedian(np.abs(np.diff(times_s))) <= 1:
            raise BridgeError(
                f"{sheet.source}: the times may be a spreadsheet's day numbers, or count steps; "
                "save them as dates, or as seconds"
            )
        return times_s / (1000 if np.nanmax(times_s) > _LATEST_S else 1)
    zone = zone or next(
        (name for word, name in _ZONES.items() if re.search(rf"\b{word}\b", header)), None
    )
    if has_offsets or not (zone or "local" in header):
        return times_s
    if not zone:
        raise BridgeError(
            f"{sheet.source} is in local time; give '{{path: FILE, time_zone: NAME}}'"
        )
    local = (
        pl.Series(times_s * 1000, nan_to_null=True).round().cast(pl.Int64).cast(pl.Datetime("ms"))
    )
    # Of the hour that autumn doubles, the earlier row is the earlier time.
    is_earlier = (
        local.is_first_distinct()
        if times_s[known][0] < times_s[known][-1]
        else local.is_last_distinct()
    )
    turn = is_earlier.replace_strict({True: "earliest", False: "latest"}, return_dtype=pl.String)
    try:
        utc = local.dt.replace_time_zone(zone, ambiguous=turn, non_existent="null")
    except pl.exceptions.PolarsError as error:
        raise BridgeError(
            f"{setting}.time_zone is {zone}; expected a name like Europe/Paris"
        ) from error
    sheet.require("time", utc.is_not_null().to_numpy() | ~known, f"a time that {zone} has")
    return (utc.dt.epoch("ms") / 1000).to_numpy()


def _with_gaps(source: str, times_s: np.ndarray, values: np.ndarray) -> Signal:
    """The step may change, as from hours to quarters, so a gap is longer than its neighbours."""
    if len(times_s) < 2 or times_s[-1] > _LATEST_S:
        raise BridgeError(f"{source} needs two different times, before the year 5000")
    spans_s = np.diff(times_s)
    usual_s = np.median(
        np.lib.stride_tricks.sliding_window_view(np.pad(spans_s, 3, "reflect"), 7), 1
    )
    is_gap, is_hole = (
        spans_s > 1.5 * usual_s,
        spans_s > np.maximum(usual_s + LONGEST_GAP_S, 1.5 * usual_s),
    )
    holes = np.flatnonzero(is_hole)
    counts = {
        "gaps keep the value before them": (is_gap & ~is_hole).sum(),
        "long gaps are not covered": len(holes),
    }
    return Signal(
        np.append(
            np.insert(times_s, holes + 1, (times_s[:-1] + usual_s)[holes]),
            times_s[-1] + usual_s[-1],
        ),
        np.insert(values, holes + 1, np.nan),
        tuple(f"{source}: {count:,} {what}" for what, count in counts.items() if count),
    )
