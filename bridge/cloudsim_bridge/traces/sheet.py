"""Reads a table as people save it. What it cannot read for sure, it refuses by line."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.dates import readings, seconds

Columns = Mapping[str, Sequence[str]]
"""For each column, the headers that it may have, as `_key` writes them."""

_SEPARATORS = (";", ",", "|", "\t")  # a tab may be mere padding after one of the others
_HEADER_LINES = 50
_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-"]
_NUMBER = r"^[-+]?[\d,]*\.?\d*([eE][-+]?\d+)?$"
_LINE, _EXTRA = "#line", "#extra"


@dataclass(frozen=True)
class Sheet:
    source: str
    frame: pl.DataFrame
    """The columns that were found, and each row's line in the file."""
    separator: str = ""

    @classmethod
    def read(
        cls,
        source: str,
        data: bytes,
        required: Columns,
        optional: Columns,
        text: Collection[str] = (),
    ) -> "Sheet":
        """Parses CSV or Parquet bytes. The columns named in `text` are never taken for numbers."""
        try:
            if not data.startswith(b"PAR1"):
                return cls._read_csv(source, data, required, optional, text)
            frame = pl.read_parquet(data)
            if (found := _match(source, frame.columns, required, optional)) is None:
                raise _no_header(source, required, frame.columns)
            frame = frame.select(pl.nth(at).alias(name) for name, at in found.items())
            return cls(source, frame.with_row_index(_LINE, 1))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error) as error:
            raise BridgeError(f"cannot read {source}: {str(error).splitlines()[0]}") from error
        except UnicodeDecodeError as error:
            raise BridgeError(f"{source} is not UTF-8 text; save it as UTF-8 CSV") from error

    @classmethod
    def _read_csv(
        cls, source: str, data: bytes, required: Columns, optional: Columns, text: Collection[str]
    ) -> "Sheet":
        decoded = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")
        lines = list(itertools.islice(decoded, _HEADER_LINES))
        number, separator, header, found = _find_header(source, lines, required, optional)
        # One column more than the header has, to catch rows that are too long.
        places = found | {_EXTRA: len(header)}

        def parse(numeric: Collection[str]) -> pl.DataFrame:
            names = {at: name for name, at in places.items()}
            columns = [names.get(at, f"#{at}") for at in range(len(header) + 1)]
            rows = pl.scan_csv(
                data,
                has_header=False,
                separator=separator,
                skip_lines=number + 1,
                eol_char="\r" if lines[number].endswith("\r") else "\n",
                schema={name: pl.Float64 if name in numeric else pl.String for name in columns},
                truncate_ragged_lines=True,
                missing_columns="insert",
                raise_if_empty=False,
            )
            return rows.select(list(places)).collect(engine="in-memory")

        try:
            frame = parse([name for name in found if name not in text])  # twice as fast
        except pl.exceptions.ComputeError:
            frame = parse([])
        if words := [c.name for c in frame if c.dtype == pl.String and c.null_count() < len(c)]:
            stripped = pl.col(words).str.strip_chars()
            frame = frame.with_columns(pl.when(stripped != "").then(stripped))
        sheet = cls(source, frame.with_row_index(_LINE, number + 2), separator)
        if frame[_EXTRA].null_count() < len(frame):
            sheet._fail(frame[_EXTRA].is_not_null(), "the row has more cells than the header")
        if not all(column.has_nulls() for column in frame):
            return sheet
        return cls(
            source, sheet.frame.filter(~pl.all_horizontal(pl.col(list(found)).is_null())), separator
        )

    def __contains__(self, name: str) -> bool:
        return name in self.frame.columns

    def text(self, name: str) -> pl.Series:
        """A column of which every cell must be filled."""
        column = self.frame[name].cast(pl.String)
        self.require(name, (column.str.len_bytes() > 0).fill_null(False), "a value")
        return column

    def numbers(self, name: str, what: str, suffix: str = "") -> np.ndarray:
        """Numbers of 0 or more, with NaN for empty cells. They may end in `suffix`."""
        column = self.frame[name]
        if not (column.dtype.is_numeric() or column.dtype == pl.String):
            raise BridgeError(f"{self.source}: {name} holds {column.dtype}; expected {what}")
        values = column if column.dtype == pl.Float64 else column.cast(pl.Float64, strict=False)
        if column.dtype == pl.String and self._decimal_commas_elsewhere(name):
            points = column.str.contains(r"^\d{1,3}\.\d{3}$").fill_null(False)
            self.require(name, ~points, "no thousands marks in a file with decimal commas")
        if column.dtype == pl.String and values.null_count() > column.null_count():
            values = self._spelled_numbers(name, suffix)
            self.require(name, values.is_not_null() | self._missing(name), what)
        numbers = values.to_numpy()
        self.require(name, ~((numbers < 0) | (numbers == np.inf)), what)
        return numbers

    def times_s(self, name: str, time_format: str | None) -> np.ndarray:
        """Seconds as they stand, or dates as seconds from the earliest."""
        column = self.frame[name]
        if column.dtype in (pl.Datetime, pl.Date):
            return seconds(column.dt.epoch("us"))
        if column.dtype != pl.String:
            return self.numbers(name, "seconds or a date")
        texts = column.set(self._missing(name), None)
        if time_format is None and texts.drop_nulls().head(1).str.contains(_NUMBER).all():
            return self.numbers(name, "seconds")
        return self._dates(name, texts, time_format)

    def require(self, name: str, good: pl.Series | np.ndarray, what: str) -> None:
        """Refuses the first row that is not `good`."""
        if not good.all():
            bad = ~pl.Series(good)
            cell = self.frame[name].filter(bad)[0]
            shown = "empty" if cell in (None, "") else f'"{str(cell).removesuffix(".0"):.60}"'
            self._fail(bad, f"{name} is {shown}; expected {what}")

    def _dates(self, name: str, texts: pl.Series, time_format: str | None) -> np.ndarray:
        tried = readings(texts, time_format)
        best = min(tried.values(), key=pl.Series.null_count, default=texts.clear(len(texts)))
        hint = f"the form {time_format}" if time_format else "seconds, or dates in one form"
        self.require(name, best.is_not_null() | texts.is_null(), f"{hint} (see trace.time_format)")
        whole = {
            form: seconds(us) for form, us in tried.items() if us.null_count() == best.null_count()
        }
        (form, times_s), *others = whole.items()
        for other, other_s in others:
            if not np.array_equal(times_s, other_s, equal_nan=True):
                self.require(
                    name,
                    ~(np.abs(times_s - other_s) > 0),
                    f"a date with one reading; set trace.time_format to '{form}' or '{other}'",
                )
        return times_s

    def _spelled_numbers(self, name: str, suffix: str) -> pl.Series:
        column = self.frame[name].str.strip_suffix(suffix).str.strip_chars_end()
        commas = column.str.contains(",", literal=True).fill_null(False)
        if commas.any():
            points = column.str.contains(".", literal=True).fill_null(False)
            self.require(name, ~points, "one decimal mark in a column, with no thousands marks")
            grouped = column.filter(commas).str.contains(r"^[1-9]\d{0,2}(,\d{3})+$")
            if grouped.all() and not (suffix or self._decimal_commas_elsewhere(name)):
                self.require(name, ~commas, "no comma that may mark either thousands or decimals")
        return column.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)

    def _decimal_commas_elsewhere(self, name: str) -> bool:
        others = self.frame.drop(name).select(
            pl.col(pl.String).str.contains(r"^\d+,(\d\d?|\d{4,})$")
        )
        return any(column.any() for column in others)

    def _missing(self, name: str) -> pl.Series:
        return self.frame[name].str.to_lowercase().is_in(_MISSING).fill_null(True)

    def _fail(self, rows: pl.Series, problem: str) -> NoReturn:
        where = "line" if self.separator else "row"
        raise BridgeError(f"{self.source}, {where} {self.frame[_LINE].filter(rows)[0]}: {problem}")


def _find_header(
    source: str, lines: list[str], required: Columns, optional: Columns
) -> tuple[int, str, list[str], dict[str, int]]:
    """The header's line, separator and cells, and where each column stands in it."""
    for (number, line), separator in itertools.product(enumerate(lines), _SEPARATORS):
        header = next(csv.reader([line], delimiter=separator), [])
        if (found := _match(source, header, required, optional)) is not None:
            return number, separator, header, found
    raise _no_header(source, required, [line.strip()[:80] for line in lines[:1]])


def _match(
    source: str, header: Sequence[str], required: Columns, optional: Columns
) -> dict[str, int] | None:
    """Where each column stands, or None if this is not the header."""
    keys = [_key(cell) for cell in header]
    places = {
        name: [at for at, key in enumerate(keys) if key in spellings]
        for name, spellings in {**required, **optional}.items()
    }
    if not all(places[name] for name in required):
        return None
    for name, found in places.items():
        if len(found) > 1:
            raise BridgeError(f"{source} has {len(found)} columns for {name}; keep one")
    return {name: found[0] for name, found in places.items() if found}


def _key(header: str) -> str:
    return re.sub(r"[^a-z0-9%]", "", header.lower())


def _no_header(source: str, required: Columns, seen: Sequence[str]) -> BridgeError:
    found = f"it starts with {', '.join(seen)!r}" if seen else "it is empty"
    return BridgeError(f"{source} needs a header with the columns {', '.join(required)}; {found}")
