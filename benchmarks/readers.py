"""The trace readers on made-up files of the real sets' sizes, cold and from the cache."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from cloudsim_bridge import compose, make_problem
from timing import race, table, timed

_HEADER = (
    "Timestamp [ms];\tCPU cores;\tCPU capacity provisioned [MHZ];\tCPU usage [MHZ];\t"
    "CPU usage [%];\tMemory capacity provisioned [KB];\tMemory usage [KB];\t"
    "Disk read throughput [KB/s];\tDisk write throughput [KB/s];\t"
    "Network received throughput [KB/s];\tNetwork transmitted throughput [KB/s]"
)


def bitbrains() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        _bitbrains(path := Path(scratch, "trace"), np.random.default_rng(0))
        load = timed(
            partial(
                make_problem, compose(["trace=bitbrains", "trace.split=all", f"trace.path={path}"])
            )
        )

        def cold() -> float:
            os.environ["CLOUDSIM_BRIDGE_CACHE"] = tempfile.mkdtemp(dir=scratch)
            return load()

        def pandas() -> float:
            return sum(timed(partial(pd.read_csv, file, sep=";"))() for file in path.iterdir())

        trials = {"a pandas `read_csv` loop": pandas, "ours, cold": cold, "ours, cached": load}
        seconds = race(trials, rounds=3, warm_up_s=0)
    first_s = next(iter(seconds.values()))
    rows = [(name, f"{each:.2f}", f"{first_s / each:.1f}×") for name, each in seconds.items()]
    table("Bitbrains, 1,250 files and 11 million rows", ("", "s", "ratio"), rows)


def readers() -> None:
    rng = np.random.default_rng(0)
    cases: dict[str, tuple[str, Callable[[Path, np.random.Generator], None]]] = {
        "planetlab, 1,052 files": ("trace=planetlab", _planetlab),
        "table, 2 million rows of CSV": ("trace=table", _load_table),
        "table, a million jobs": ("scenario=lars trace=table", _job_table),
        "swf, 200,000 jobs": ("scenario=lars trace=swf", _swf),
    }
    rows = []
    for name, (overrides, write) in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CLOUDSIM_BRIDGE_CACHE"] = scratch
            write(path := Path(scratch, "trace"), rng)
            load = timed(partial(make_problem, compose([*overrides.split(), f"trace.path={path}"])))
            rows.append((name, f"{load():.2f}", f"{load():.2f}"))
    table("Trace readers", ("", "cold, s", "again, s"), rows)


def _bitbrains(path: Path, rng: np.random.Generator, rows: int = 8800) -> None:
    values = rng.random((rows, 11)) * [0, 0, 0, 3000, 100, 0, 2e6, 0, 9, 0, 9]
    values += [0, 1, 2925.999538, 0, 0, 2097152, 0, 0, 0, 0, 0]
    lines = (
        # As in most real files, an interval now and then has no row.
        f"{1376314846 + 300 * (i + i // 1000)};\t" + ";\t".join(map(str, row[1:])) + "\n"
        for i, row in enumerate(values)
    )
    text = _HEADER + "\n" + "".join(lines)
    path.mkdir()
    for vm in range(1250):
        (path / f"{vm}.csv").write_text(text)


def _planetlab(path: Path, rng: np.random.Generator) -> None:
    path.mkdir()
    for vm in range(1052):
        (path / f"vm{vm}").write_text("\n".join(map(str, rng.integers(100, size=288))))


def _load_table(path: Path, rng: np.random.Generator, rows: int = 2_000_000) -> None:
    index = np.arange(rows)
    pl.DataFrame(
        {"vm": index % 1000, "time": index // 1000 * 300, "cpu": 100 * rng.random(rows)}
    ).write_csv(path)


def _job_table(path: Path, rng: np.random.Generator, rows: int = 1_000_000) -> None:
    pl.DataFrame(
        {"arrival_s": np.arange(rows) / 20, "length": 1 + 400 * rng.random(rows)}
    ).write_csv(path)


def _swf(path: Path, rng: np.random.Generator) -> None:
    np.savetxt(path, rng.integers(1, 9999, (200_000, 18)), "%d")
