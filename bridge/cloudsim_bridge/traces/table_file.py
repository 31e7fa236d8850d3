"""Finds the table in a CSV or Parquet file: its header, its separator and its rows."""

import csv
import itertools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.columns import Headless, Layout, Named, key
from cloudsim_bridge.traces.files import COMMENT_MARK, File
from cloudsim_bridge.traces.sheet import LINE, Sheet

_SEPARATORS = (";", ",", "|", "\t")  # a tab may be mere padding after one of the others
_HEADER_LINES = 200
_EXTRA = "#extra"


class _Header(NamedTuple):
    cells: Sequence[str]
    found: dict[str, int]
    line: int = 0
    separator: str = ""


class NoHeader(BridgeError):
    """The file has no line with the columns that were asked for."""


def read_table(file: File, named: Layout, otherwise: Layout | None = None) -> Sheet:
    """The `named` columns or, if no line has those, the ones of the other layout."""
    source, text, frame = str(file.name), "", None
    try:
        if file.data.startswith(b"PAR1"):
            from cloudsim_bridge.traces.binary_tables import parquet

            frame = parquet(file)
        else:
            text = file.text()
        lines = text[: 1 << 22].split("\n", _HEADER_LINES)[:_HEADER_LINES] if text else []
        for layout in filter(None, (named, otherwise)):
            if header := _find_header(lines, layout) if frame is None else _match(frame, layout):
                break
        else:
            cells = _likeliest_header(lines) if frame is None else frame.columns
            raise NoHeader(str(named.missing(source, cells)))
        used = set(header.found.values())
        unused = [
            cell.strip() for at, cell in enumerate(header.cells) if at not in used and key(cell)
        ]
        if isinstance(named, Headless):
            header, unused = header._replace(line=header.line - 1), []
        elif layout is named and isinstance(named, Named):
            named.require_none_overlooked(source, list(header.found), unused)
        headers = {name: header.cells[at] for name, at in header.found.items()}
        if frame is None:
            return Sheet(source, _rows(source, text, header, layout), headers, unused, "line")
        frame = frame.select(pl.nth(at).alias(name) for name, at in header.found.items())
        return Sheet(source, frame.with_row_index(LINE, 1), headers, unused, "row")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error) as error:
        raise BridgeError(f"cannot read {source}: {str(error).splitlines()[0]}") from error


def _match(frame: pl.DataFrame, layout: Layout) -> _Header | None:
    found = layout.match(frame.columns)
    return _Header(frame.columns, found) if found else None


def _find_header(lines: list[str], layout: Layout) -> _Header | None:
    """The line with the most columns. One that is commented out, as NumPy writes it, comes last."""
    candidates = []
    for (number, line), separator in itertools.product(enumerate(lines), _SEPARATORS):
        cells = _cells(line, separator)
        if found := layout.match(cells):
            candidates.append(_Header(cells, found, number, separator))
            if layout.is_complete(found) and not line.startswith("#"):
                break
    return max(
        candidates,
        key=lambda each: (len(each.found), not lines[each.line].startswith("#"), len(each.cells)),
        default=None,
    )


def _likeliest_header(lines: list[str]) -> list[str]:
    plain = [line for line in lines if not line.startswith("#")]
    splits = (_cells(line, separator) for line, separator in itertools.product(plain, _SEPARATORS))
    return max(splits, key=lambda cells: sum(map(bool, cells)), default=[])


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _rows(source: str, text: str, header: _Header, layout: Layout) -> pl.DataFrame:
    """The columns that were found, and each row's line in the file."""
    data = _without_comments(text, header, layout).encode()
    # One column more than the header has, to catch rows that are too long.
    places = header.found | {_EXTRA: len(header.cells)}

    def parse(numeric: Collection[str]) -> pl.DataFrame:
        names = {at: name for name, at in places.items()}
        columns = [names.get(at, f"#{at}") for at in range(len(header.cells) + 1)]
        rows = pl.scan_csv(
            data,
            has_header=False,
            separator=header.separator,
            skip_lines=header.line + 1,
            schema={name: pl.Float64 if name in numeric else pl.String for name in columns},
            truncate_ragged_lines=True,
            missing_columns="insert",
            raise_if_empty=False,
        )
        return rows.select(pl.nth(at) for at in places.values()).collect(engine="in-memory")

    try:
        frame = parse({name for name in header.found if not layout.is_text(name)})  # twice as fast
    except pl.exceptions.ComputeError:
        frame = parse([])
    if words := [c.name for c in frame if c.dtype == pl.String and c.null_count() < len(c)]:
        stripped = pl.col(words).str.strip_chars()
        frame = frame.with_columns(pl.when(stripped != "").then(stripped))
    filled = any(not column.has_nulls() for column in frame)
    frame = frame.with_row_index(LINE, header.line + 2)
    if frame[_EXTRA].null_count() < len(frame):
        line = frame[LINE].filter(frame[_EXTRA].is_not_null())[0]
        raise BridgeError(f"{source}, line {line}: the row has more cells than the header")
    return frame if filled else frame.filter(~pl.all_horizontal(pl.exclude(LINE).is_null()))


def _without_comments(text: str, header: _Header, layout: Layout) -> str:
    """Blanks them, so that lines keep their numbers. A first cell such as #12 may be a name."""
    names_first = any(at == 0 and layout.is_text(name) for name, at in header.found.items())
    marks = {"#": COMMENT_MARK + r"(?!\d)" * names_first, "/": "//", ";": ";"}
    present = [form for mark, form in marks.items() if mark != header.separator and mark in text]
    return re.sub(rf"\n *(?:{'|'.join(present)}).*", "\n", text) if present else text
