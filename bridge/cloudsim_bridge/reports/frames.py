"""Runs and their logs as data frames."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports.labels import flatten
from cloudsim_bridge.reports.logs import read_table
from cloudsim_bridge.runs.stored import StoredRun, find_runs

_LEADING = ("run", "agent", "seed")


class Logs(Mapping[str, pl.DataFrame]):
    """Each is read when it is asked for: the rows of all runs, led by `run`, `agent` and `seed`."""

    def __init__(self, folder: Path, runs: Sequence[StoredRun]) -> None:
        self._folder, self._runs = folder, runs
        self._names = sorted({log.stem for run in runs for log in run.path.glob("*.csv")})

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._names:
            raise KeyError(f"no run has the log {name}; there are {', '.join(self._names)}")
        logs = [
            read_table(path).with_columns(
                **{k: pl.lit(v) for k, v in _names(self._folder, run).items()}
            )
            for run in self._runs
            if (path := run.path / f"{name}.csv").exists()
        ]
        whole = pl.concat([log for log in logs if len(log)] or logs, how="diagonal_relaxed")
        return whole.select(*_LEADING, pl.exclude(*_LEADING))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"Logs({', '.join(self._names)})"


class Results(NamedTuple):
    runs: pl.DataFrame
    logs: Logs


def load(folder: Path) -> Results:
    runs = [run for run in find_runs(folder)[0] if run.record["command"] == "run"]
    if not runs:
        raise BridgeError(f"{folder} holds no finished runs")
    return Results(tidy(folder, runs), Logs(folder, runs))


def tidy(folder: Path, runs: Sequence[StoredRun]) -> pl.DataFrame:
    """A row for each run, and a column for each metric and for each setting that varies."""
    settings = [
        dict(flatten(run.config | {"model_version": run.record["model_version"]})) for run in runs
    ]
    varying = [
        key
        for key in dict.fromkeys(key for each in settings for key in each)
        if len({repr(each[key]) for each in settings if key in each}) > 1
        and not key.endswith("_target_")
    ]
    rows = [
        _names(folder, run) | {key: own.get(key) for key in varying} | _metrics(run)
        for run, own in zip(runs, settings, strict=True)
    ]
    keys = dict.fromkeys(key for row in rows for key in row)
    columns = {key: [row.get(key) for row in rows] for key in keys}
    return pl.DataFrame(
        [
            _series(key, values)
            for key, values in columns.items()
            if set(map(repr, values)) != {"None"}
        ]
    )


def _names(folder: Path, run: StoredRun) -> dict[str, Any]:
    where = run.path.relative_to(folder).as_posix()
    return {"run": where, "agent": str(run.config["agent"]["name"]), "seed": run.config["seed"]}


def _metrics(run: StoredRun) -> dict[str, Any]:
    """An agent's own metric may have the name of one of the first columns."""
    return {f"summary.{k}" if k in _LEADING else k: value for k, value in run.summary.items()}


def _series(name: str, values: list[Any]) -> pl.Series:
    kinds = {type(value) for value in values if value is not None}
    if kinds == {int, float}:
        return pl.Series(name, values, pl.Float64, strict=False)
    if len(kinds) == 1 and kinds <= {bool, int, float, str}:
        return pl.Series(name, values)
    return pl.Series(name, [v if isinstance(v, str | None) else json.dumps(v) for v in values])
