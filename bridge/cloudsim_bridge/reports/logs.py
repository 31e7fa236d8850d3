"""Reads a run's logs for a report, and names the file if one is damaged."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from cloudsim_bridge.errors import BridgeError


def read_numbers(
    path: Path, columns: Sequence[str] | None = None, rows: int | None = None
) -> pl.DataFrame:
    with _blame(path):
        log = pl.read_csv(path.read_bytes(), columns=columns and list(columns), infer_schema=False)
        log = log.cast(pl.Float64)
        if rows is not None and (len(log) != rows or any(column.has_nulls() for column in log)):
            raise ValueError(f"it has {len(log.drop_nulls())} whole rows; expected {rows}")
        return log


def read_table(path: Path, required: Sequence[str] = ()) -> pl.DataFrame:
    """A column with no value at all is one of numbers."""
    with _blame(path):
        log = pl.read_csv(path.read_bytes(), infer_schema_length=None)
        log.select(required)
        return log.cast({each.name: pl.Float64 for each in log if each.null_count() == len(log)})


def read_lines(path: Path, keys: Sequence[str], optional: Sequence[str] = ()) -> list[list[Any]]:
    """Of JSON lines."""
    with _blame(path):
        lines = [json.loads(line) for line in path.read_bytes().splitlines()]
        if not lines:
            raise ValueError("it is empty")
        return [[*(line[key] for key in keys), *map(line.get, optional)] for line in lines]


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise BridgeError(
            f"{path} is damaged ({cause}); remove its run, or make that anew"
        ) from error
