"""Writes the page that replays a run, or two side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from hydra.utils import get_object

from cloudsim_bridge.atomic import atomic_write
from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports import pages
from cloudsim_bridge.runs.stored import StoredRun

NAME = "replay.html"
MOST_ROWS = 5_000_000


class Replay(NamedTuple):
    """Guests that stay with hosts for a while: VMs on hosts, say, or jobs on VMs."""

    host_word: str
    guest_word: str
    end_s: float
    step_s: float
    capacities: Mapping[int, float]
    """Of each host."""
    fill: str
    """What a guest's size is."""
    stays: pl.DataFrame
    """`guest`, `host`, `start_s`, `end_s` and `size`."""
    events: pl.DataFrame | None = None
    """A migration, overload, refusal or failure: `kind`, `start_s`, `end_s`, `host`, `other`,
    `guest` and `note`."""
    facts: pl.DataFrame | None = None
    """`guest`, and any columns to show with its history."""
    demands: pl.DataFrame | None = None
    """`guest`, `start_s` and `mips`, for one step."""
    speeds: Mapping[int, float] | None = None
    """The MIPS of each host, by which `demands` are shown."""
    groups: Sequence[str] = ()
    """The names of groups of hosts, such as sites."""
    group_of: Sequence[int] = ()
    """For each host."""
    readings: pl.DataFrame | None = None
    """`group`, `start_s` and the `text` to show for one step."""


def view(folders: Sequence[Path]) -> Path:
    """The page goes into the first folder."""
    if not 1 <= len(folders) <= 2:
        raise BridgeError(f"view takes the folder of one run or of two, and got {len(folders)}")
    runs = [StoredRun.read(folder) for folder in folders]
    page = pages.render("replay.html", runs=list(map(_described, runs)))
    with atomic_write(path := folders[0] / NAME) as file:
        file.write(page.encode())
    return path


def _described(run: StoredRun) -> dict[str, Any]:
    environment = find_environment(run.record["environment"])
    if run.record["command"] != "run" or not environment.replay:
        raise BridgeError(f"{run.path} holds nothing that can be replayed")
    replay: Replay = get_object(environment.replay)(run)
    tables = {k: v for k, v in replay._asdict().items() if isinstance(v, pl.DataFrame)}
    if (rows := sum(map(len, tables.values()))) > MOST_ROWS:
        raise BridgeError(f"{run.path} has {rows:,} rows to show; a page holds {MOST_ROWS:,}")
    figures = [
        f"{metric.title} {value * metric.scale:,.5g}"
        for name in environment.metrics[:4]
        if (value := run.summary.get(name)) is not None and (metric := environment.metric(name))
    ]
    agent, scenario = run.config["agent"]["name"], run.config["scenario"]["name"]
    rounded = pl.col(pl.Float64).round(4)
    return {
        **replay._asdict(),
        **{k: table.with_columns(rounded).to_dict(as_series=False) for k, table in tables.items()},
        "title": f"{agent} in scenario {scenario}, seed {run.config['seed']}",
        "figures": " · ".join(figures),
    }


def of_queues(stays: pl.DataFrame, facts: pl.DataFrame, guest_word: str) -> Replay:
    """For work that waits or runs on VMs. A VM is full at the most that any ever held."""
    changes = pl.concat(
        stays.select("host", time_s=time, change=pl.lit(change))
        for time, change in (("end_s", -1), ("start_s", 1))
    ).sort("time_s", "change")
    most = changes.select(pl.col("change").cum_sum().over("host").max()).item() or 1
    end_s = stays.select(pl.col("end_s").max()).item() or 1.0
    return Replay(
        host_word="VM",
        guest_word=guest_word,
        end_s=end_s,
        step_s=end_s / min(max(len(stays), 100), 5000),
        capacities=dict.fromkeys(stays["host"].unique().sort().to_list(), most),
        fill=f"its {guest_word}s, of at most {most}",
        stays=stays.with_columns(size=1),
        facts=facts,
    )
