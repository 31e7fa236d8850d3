"""The figures of sites, their signals and their failures."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from cloudsim_bridge.environments.placement.datacenter import site_names
from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.logs import read_numbers
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.statistics import Estimate

_SIGNALS = {
    "carbon_kg": ("carbon", "carbon intensity (g/kWh)"),
    "electricity_cost": ("electricity_price", "price of a MWh"),
}


def sections(best: Entrant, by_reward: Sequence[Ranking], looks: Looks) -> Iterator[Chart]:
    run = best.runs[0]
    if set(_SIGNALS) <= set(best.numbers):
        yield _carbon_and_bill([each for other in by_reward for each in other.entrants], looks)
    if (run.path / "sites.csv").exists():
        yield from _sites(best)
    if (run.path / "failures.csv").exists():
        yield _failures(best)


def _carbon_and_bill(entrants: list[Entrant], looks: Looks) -> Chart:
    (figure, axes), handles = charts.panel(2.7), {}
    for each in entrants:
        bill, carbon = (Estimate.of(each.values(n)) for n in ("electricity_cost", "carbon_kg"))
        style = {"xerr": bill.half_width, "linestyle": "", **looks[each.label]}
        handles[each.label] = charts.points(axes, [bill.mean], [carbon], **style)
    axes.set(xlabel="electricity bill", ylabel="carbon (kg)")
    charts.legend(figure, handles)
    caption = "Carbon against the bill, for each agent and reward, with 95% intervals over seeds"
    return Chart("carbon_and_bill", caption, figure)


def _sites(entrant: Entrant) -> Iterator[Chart]:
    run, scenario = entrant.runs[0], entrant.runs[0].config["scenario"]
    log, names = read_numbers(run.path / "sites.csv"), site_names(scenario)
    log = log.with_columns(power=pl.col("energy_j") / scenario["interval_s"] / 1000)
    titles = dict(each for metric, each in _SIGNALS.items() if metric in entrant.numbers)
    caption = f"The signals of seed {run.config['seed']}, and the power that {entrant.label} drew"
    looks = Looks(names)
    for column, title in (titles | {"power": "power (kW)"}).items():
        (figure, axes), handles = charts.panel(), {}
        for number, name in enumerate(names):
            values = log.filter(site=number)[column].to_numpy()
            hours = np.arange(len(values) + 1) * scenario["interval_s"] / 3600
            handles[name] = axes.stairs(values, hours, baseline=None, color=looks[name]["color"])
        axes.set(xlabel="time (h)", ylabel=title)
        charts.legend(figure, handles)
        yield Chart(f"site_{column}", caption, figure)


def _failures(entrant: Entrant) -> Chart:
    (figure, axes), run = charts.panel(), entrant.runs[0]
    log = read_numbers(run.path / "failures.csv", ["host", "start_s", "end_s", "evicted"])
    handles = {}
    for label, colour, evicts in (("empty", "#999999", False), ("with VMs", "#c1121f", True)):
        rows = log.filter((pl.col("evicted") > 0) == evicts)
        spans_h = (rows[name].to_numpy() / 3600 for name in ("start_s", "end_s"))
        handles[label] = axes.hlines(rows["host"].to_numpy(), *spans_h, color=colour, linewidth=2)
    axes.set(xlabel="time (h)", ylabel="host", xlim=(0, None))
    axes.locator_params(axis="y", integer=True)
    charts.legend(figure, handles)
    return Chart(
        "failures", f"The outages that {entrant.label} met in seed {run.config['seed']}", figure
    )
