"""Finds the forms in which a column of dates can be read."""

import itertools
import re
from datetime import datetime

import numpy as np
import polars as pl

_DAYS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y"),
]
_CLOCKS = ["%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p"]
_TIMES = [
    "",
    *map("".join, itertools.product([" ", "T", ", "], _CLOCKS, ["", "%z", " %z", " UTC"])),
]
_CLOCK = re.compile(r"(, | |T)\d\d?:\d\d")


def readings(texts: pl.Series, time_format: str | None) -> dict[str, pl.Series]:
    """For each plausible form, the column in microseconds, with null where it does not fit."""
    if time_format:
        return {time_format: _parse(texts, [time_format])}
    # A column may drop the seconds, or the whole time at midnight, so each day form gets them all.
    shapes = pl.DataFrame({"text": texts, "shape": texts.str.replace_all(r"\w+", "_")})
    samples = shapes.drop_nulls().unique("shape", maintain_order=True)["text"].head(8)
    found: dict[str, list[str]] = {}
    for sample in samples:
        clock = _CLOCK.search(sample)
        split = clock.start() if clock else len(sample)
        times = [time for time in _TIMES if _fits(sample[split:], time)]
        for day in _DAYS:
            if times and _fits(sample[:split], day):
                found.setdefault(day, []).append(day + times[0])
    return {max(forms, key=len): _parse(texts, forms) for forms in found.values()}


def seconds(microseconds: pl.Series, epoch: bool) -> np.ndarray:
    """From the earliest, or from 1970, with NaN for null."""
    return ((microseconds - (0 if epoch else microseconds.min())) / 1e6).to_numpy()


def _fits(text: str, form: str) -> bool:
    try:
        datetime.strptime(text, form)
    except ValueError:
        return False
    return True


def _parse(texts: pl.Series, forms: list[str]) -> pl.Series:
    # Polars spells two of Python's directives differently.
    spelled = [form.replace(".%f", "%.f").replace("%z", "%#z") for form in forms]
    parsed = [texts.str.to_datetime(form, strict=False).dt.epoch("us") for form in spelled]
    return pl.select(pl.coalesce(parsed)).to_series()
