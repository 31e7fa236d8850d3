"""A placement run for `view`: VMs on hosts."""

import polars as pl

from cloudsim_bridge.environments.placement.datacenter import site_names
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports.logs import read_table
from cloudsim_bridge.reports.replay import Replay
from cloudsim_bridge.runs.stored import StoredRun

_EVENT = {"kind": pl.String, "start_s": pl.Float64, "end_s": pl.Float64, "host": pl.Int64}
_EVENT |= {"other": pl.Int64, "guest": pl.Int64, "note": pl.String}


def replay(run: StoredRun) -> Replay:
    if not (run.path / "fleet.csv").exists():
        raise BridgeError(f"{run.path} has no fleet.csv; run it again with this release")
    step_s = run.config["scenario"]["interval_s"]

    def log(name: str, *columns: str) -> pl.DataFrame:
        table = read_table(run.path / f"{name}.csv", columns).rename({"vm": "guest"}, strict=False)
        return table.cast({"guest": pl.Int64}) if "guest" in table else table

    tasks, fleet = log("tasks", "vm", "ram_mb"), log("fleet", "host", "mips", "ram_mb", "site")
    sizes = tasks.select("guest", size="ram_mb")
    began_s, demands = pl.col("interval") * step_s, None
    events = [
        log("migrations", "vm", "source", "target", "start_s", "end_s", "outcome").with_columns(
            kind=pl.lit("migration"), host="source", other="target", note="outcome"
        ),
        log("overloads", "interval", "host", "overload_s").with_columns(
            kind=pl.lit("overload"),
            start_s=began_s,
            end_s=began_s + step_s,
            note=pl.format("{} s", pl.col("overload_s").round(1)),
        ),
        log("refusals", "time_s", "vm", "wanted_host", "given_host", "reason").with_columns(
            kind=pl.lit("refusal"),
            start_s="time_s",
            end_s=pl.col("time_s") + step_s,
            host="wanted_host",
            other="given_host",
            note="reason",
        ),
    ]
    if (run.path / "failures.csv").exists():
        failures = log("failures", "host", "start_s", "end_s", "evicted")
        note = pl.format("{} VMs evicted", "evicted")
        events.append(failures.with_columns(kind=pl.lit("failure"), note=note))
    names, readings = site_names(run.config["scenario"]), None
    if (run.path / "sites.csv").exists():
        parts = [pl.format("{} kW", (pl.col("energy_j") / step_s / 1000).round(2))]
        if run.summary["carbon_kg"] is not None:
            parts.append(pl.format("{} g/kWh", pl.col("carbon").round().cast(pl.Int64)))
        if run.summary["electricity_cost"] is not None:
            parts.append(pl.format("{} a MWh", pl.col("electricity_price").round(1)))
        readings = log("sites", "interval", "site", "energy_j", "carbon", "electricity_price")
        readings = readings.select(
            group="site", start_s=began_s, text=pl.concat_str(parts, separator=" · ")
        )
    if (run.path / "vms.csv").exists():
        demands = log("vms", "vm", "interval", "demand_mips")
        demands = demands.select("guest", start_s=began_s, mips=pl.col("demand_mips").round())
    return Replay(
        host_word="host",
        guest_word="VM",
        end_s=float(log("intervals", "duration_s")["duration_s"].sum()),
        step_s=step_s,
        capacities=dict(enumerate(fleet["ram_mb"])),
        fill="reserved RAM",
        stays=log("placements", "vm", "host", "start_s", "end_s").join(sizes, on="guest"),
        events=pl.concat(events, how="diagonal_relaxed")
        .select(_EVENT.keys())
        .cast(pl.Schema(_EVENT)),
        facts=tasks,
        demands=demands,
        speeds=dict(enumerate(fleet["mips"])),
        groups=names if readings is not None else (),
        group_of=fleet["site"].to_list(),
        readings=readings,
    )
