"""Reads a table's cells as people write them. What it cannot read for sure, it refuses by line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.dates import readings, seconds

LINE = "#line"

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "undefined", "-"]
_NUMBER = r"^[-+]?[\d,]*\.?\d*([eE][-+]?\d+)?$"


@dataclass(frozen=True)
class Sheet:
    source: str
    frame: pl.DataFrame
    """The columns that were found, and each row's `LINE` in the file."""
    headers: Mapping[str, str]
    """What the file calls each of them."""
    unused: Sequence[str]
    row_word: str
    format_key: str = "trace.time_format"
    named_by: str | None = None
    """The column by which a message names a row."""

    def __contains__(self, name: str) -> bool:
        return name in self.frame.columns

    def after(self, lines: int) -> "Sheet":
        """For a part of a file, which has this many lines before it."""
        return replace(self, frame=self.frame.with_columns(pl.col(LINE) + lines))

    def text(self, name: str) -> pl.Series:
        """A column of which every cell must be filled."""
        column = self.frame[name].cast(pl.String)
        self.require(name, (column.str.len_bytes() > 0).fill_null(False), "a value")
        return column

    def names(self, name: str) -> pl.Series:
        """A column in which each row has a name of its own."""
        column = self.text(name)
        self.require(name, column.is_first_distinct(), "a name that no earlier row has")
        self.require(name, ~column.str.contains("(?i)^(grand )?(total|sum):?$"), "no row of totals")
        return column

    def numbers(self, name: str, what: str, suffix: str = "", least: float = 0) -> np.ndarray:
        """Numbers of `least` or more, with NaN for empty cells. They may end in `suffix`."""
        column = self.frame[name]
        if not (column.dtype.is_numeric() or column.dtype == pl.String):
            raise BridgeError(f"{self.source}: {name} holds {column.dtype}; expected {what}")
        values = column if column.dtype == pl.Float64 else column.cast(pl.Float64, strict=False)
        if column.dtype == pl.String and self._has_decimal_commas:
            points = column.str.contains(r"^\d{1,3}\.\d{3}$").fill_null(False)
            self.require(name, ~points, "no thousands marks in a file with decimal commas")
        if column.dtype == pl.String and values.null_count() > column.null_count():
            values = self._spelled_numbers(name, suffix)
            self.require(name, values.is_not_null() | self._missing(name), what)
        numbers = values.to_numpy()
        self.require(name, ~((numbers < least) | np.isinf(numbers)), what)
        return numbers

    def has_percent_signs(self, name: str) -> bool:
        return self.frame[name].dtype == pl.String and self.frame[name].str.ends_with("%").any()

    def is_words(self, name: str) -> bool:
        """Whether most of its cells are neither numbers nor empty."""
        column = self.frame[name]
        if column.dtype != pl.String:
            return not column.dtype.is_numeric()
        numeric = column.str.strip_chars_end("% ").str.contains(_NUMBER) | self._missing(name)
        return 2 * numeric.sum() < len(column)

    def times_s(self, name: str, time_format: str | None, epoch: bool = False) -> np.ndarray:
        """Seconds as they stand, or dates as seconds from the earliest, or from the `epoch`."""
        column = self.frame[name]
        if column.dtype in (pl.Datetime, pl.Date):
            return seconds(column.dt.epoch("us"), epoch)
        if column.dtype != pl.String:
            return self.numbers(name, "seconds or a date")
        texts = column.set(self._missing(name), None)
        if time_format is None and texts.drop_nulls().head(1).str.contains(_NUMBER).all():
            return self.numbers(name, "seconds")
        return self._dates(name, texts, time_format, epoch)

    def require(self, name: str, good: pl.Series | np.ndarray, what: str) -> None:
        """Refuses the first row that is not `good`."""
        if not good.all():
            bad = ~pl.Series(good)
            cell = self.frame[name].filter(bad)[0]
            shown = "empty" if cell in (None, "") else f'"{str(cell).removesuffix(".0"):.60}"'
            where = f"{self.source}, {self.row_word} {self.frame[LINE].filter(bad)[0]}"
            if self.named_by not in (None, name):
                where += f" ({self.named_by} {self.frame[str(self.named_by)].filter(bad)[0]})"
            raise BridgeError(f"{where}: {name} is {shown}; expected {what}")

    def _dates(
        self, name: str, texts: pl.Series, time_format: str | None, epoch: bool
    ) -> np.ndarray:
        tried = readings(texts, time_format)
        best = min(tried.values(), key=pl.Series.null_count, default=texts.clear(len(texts)))
        hint = f"the form {time_format}" if time_format else "seconds, or dates in one form"
        self.require(name, best.is_not_null() | texts.is_null(), f"{hint} (see {self.format_key})")
        whole = {
            form: seconds(us, epoch)
            for form, us in tried.items()
            if us.null_count() == best.null_count()
        }
        (form, times_s), *others = whole.items()
        for other, other_s in others:
            if not np.array_equal(times_s, other_s, equal_nan=True):
                self.require(
                    name,
                    ~(np.abs(times_s - other_s) > 0),
                    f"a date with one reading; set {self.format_key} to '{form}' or '{other}'",
                )
        return times_s

    def _spelled_numbers(self, name: str, suffix: str) -> pl.Series:
        column = (
            self.frame[name].str.strip_suffix(suffix).str.strip_chars_end().str.replace("−", "-")
        )
        commas = column.str.contains(",", literal=True).fill_null(False)
        if commas.any():
            points = column.str.contains(".", literal=True).fill_null(False)
            self.require(name, ~points, "one decimal mark in a column, with no thousands marks")
            grouped = column.filter(commas).str.contains(r"^[1-9]\d{0,2}(,\d{3})+$")
            if grouped.all() and not (suffix or self._has_decimal_commas):
                self.require(name, ~commas, "no comma that may mark either thousands or decimals")
        return column.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        marked = self.frame.select(pl.col(pl.String).str.contains(r"^-?\d+,(\d\d?|\d{4,}) ?%?$"))
        return any(column.any() for column in marked)

    def _missing(self, name: str) -> pl.Series:
        return self.frame[name].str.to_lowercase().is_in(_MISSING).fill_null(True)
