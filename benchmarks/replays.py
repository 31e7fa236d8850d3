"""Whole replays. The real traces are used where CLOUDSIM_BRIDGE_DATA has them."""

import os
import tarfile
from pathlib import Path

import numpy as np
import polars as pl

from cloudsim_bridge.traces.files import single
from commands import measure
from timing import table


def replays() -> None:
    data = Path(os.environ.get("CLOUDSIM_BRIDGE_DATA", ""))
    cases = {f"a synthetic day, `{agent}`": [f"agent={agent}"] for agent in ("best_fit", "planner")}
    if (data / "opendc.tar.xz").exists():
        with tarfile.open(data / "opendc.tar.xz") as archive:
            archive.extractall(filter="data")
        week = ["trace=opendc", "trace.path=opendc/surf_week", "agent=first_fit"]
        week += ["scenario.fleet=opendc/surf-linear.json", "scenario.switch_off=false"]
        cases |= {"SURF's week, `first_fit`": week, "the same from the cache": week}
        cases["the same with `scenario.place_at_once=false`"] = [
            *week,
            "scenario.place_at_once=false",
        ]
    if (data / "azure-requests.csv.xz").exists():
        for copies, agent in ((1, "best_fit"), (10, "best_fit"), (1, "planner")):
            path = _multiplied(data / "azure-requests.csv.xz", copies)
            cases[f"Azure's requests × {copies}, `{agent}`"] = [
                "trace=requests",
                f"trace.path={path}",
                f"agent={agent}",
            ]
    for agent in ("best_fit", "planner"):  # so that Numba has compiled
        measure("run", "scenario=replay", "trace.requests_per_day=50", f"agent={agent}")
    rows = [
        (name, *(f"{each:,.1f}" for each in measure("run", "scenario=replay", *overrides)))
        for name, overrides in cases.items()
    ]
    table("Replays, from command to exit", ("", "s", "MB"), rows)


def _multiplied(path: Path, copies: int) -> str:
    requests = pl.read_csv(single(path, None).data, infer_schema_length=None)
    requests = pl.concat([requests] * copies).with_columns(vm=np.arange(copies * len(requests)))
    requests.write_csv(name := f"requests_{copies}.csv")
    return name
