"""The energy–SLA front, and the A2-DRL paper's Table 5 and Figures 5 to 10."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import matplotlib
import numpy as np
import polars as pl

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.charts import Chart, Looks
from cloudsim_bridge.report.entrants import Entrant
from cloudsim_bridge.report.logs import read_numbers
from cloudsim_bridge.report.ranking import Ranking
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import Study
from cloudsim_bridge.report.tables import Table

_MOST_BANDS = 3  # more would hide each other
_INTERVALS_A_POINT = 6

_DISPERSION = {
    "energy (kWh)": pl.col("energy_j") / 3.6e6,
    "cost": pl.col("cost"),
    "unserved share": (pl.col("unserved_mi") / pl.col("demanded_mi")).fill_nan(0),
    "migrations": pl.col("migrations"),
    "migration time (s)": pl.col("migration_time_s"),
}
_SERIES = _DISPERSION | {
    "tasks finished": pl.col("tasks_finished"),
    "tasks late": pl.col("tasks_late"),
}


def sections(
    ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks
) -> Iterator[Chart | Table]:
    """`ranking` is that of the study's main comparison."""
    study, best = ranking.study, ranking.entrants[0]
    lines = {each.label: (each, looks[each.label]) for each in ranking.entrants}
    yield _front([each for other in by_reward for each in other.entrants], looks)
    yield _dispersion(ranking)
    moves = "migrations", "migration time (s)"
    for name, (caption, quantities) in {
        "energy_and_sla": (
            "Energy and unserved demand for each interval (the paper's Figures 5 and 10)",
            ("energy (kWh)", "unserved share"),
        ),
        "tasks": (
            "Tasks finished so far, and those that were late (the paper's Figure 6)",
            ("tasks finished", "tasks late"),
        ),
        "migrations": ("Migrations for each interval (the paper's Figure 9)", moves),
    }.items():
        yield _over_time(study, name, caption, lines, *quantities)
    everywhere = Counter(each.label for other in by_reward for each in other.entrants)
    swept = max((each.label for each in ranking.entrants), key=everywhere.__getitem__)
    weightings = {r.comparison.label: e for r in by_reward for e in r.entrants if e.label == swept}
    if len(weightings) > 1:
        shades = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(weightings)))
        lines = {
            label: (each, {"color": shade})
            for (label, each), shade in zip(weightings.items(), shades, strict=True)
        }
        caption = f"Migrations of {swept} by weighting (the paper's Figures 7 and 8)"
        yield _over_time(study, "migrations_by_weights", caption, lines, *moves)
    if logged := [
        e for e in dict.fromkeys([best, ranking.baseline]) if e.runs[0].config["log_hosts"]
    ]:
        yield _heat_maps(study, logged)


def _front(entrants: list[Entrant], looks: Looks) -> Chart:
    figure, (axes,) = charts.panels(1, height=4)
    handles = {}
    for label in dict.fromkeys(each.label for each in entrants):
        own = _spots([each for each in entrants if each.label == label], "energy_kwh")
        handles[label] = axes.plot(*own.T, linestyle="", markersize=7, **looks[label])[0]
    spots = _spots(entrants, "energy_kwh")
    front = spots[spots[:, 1] <= np.minimum.accumulate(spots[:, 1])]
    if len(front) > 1:
        style: dict = {"where": "post", "color": "grey", "linewidth": 0.8, "zorder": 1}
        handles["Pareto front"] = axes.step(*front.T, **style)[0]
    if len(bounds := _spots(entrants, "energy_bound_kwh")):
        handles["bound for the load served"] = axes.plot(*bounds.T, "k_--", linewidth=0.8)[0]
    axes.set(xlabel="unserved demand (%)", ylabel="energy (kWh)")
    charts.legend(figure, handles)
    return Chart(
        "pareto",
        "Energy against unserved demand: each point is one agent and weighting, over its seeds",
        figure,
    )


def _spots(entrants: list[Entrant], energy: str) -> np.ndarray:
    """[entrants, 2]: unserved percent and energy, in order of the first."""
    means = [
        [100 * each.values("unserved_share").mean(), each.values(energy).mean()]
        for each in entrants
    ]
    return np.array(sorted(spot for spot in means if not np.isnan(spot).any())).reshape(-1, 2)


def _dispersion(ranking: Ranking) -> Table:
    rows = []
    for each in ranking.entrants:
        series = [_series(each)[name] for name in _DISPERSION]  # each [seeds, intervals]
        rows.append(
            [
                each.label,
                *(
                    f"{Estimate.of(s.mean(1)).text()} ({Estimate(s.std(1).mean(), None, 1).text()})"
                    for s in series
                ),
            ]
        )
    caption = (
        f"{ranking.title}: for one interval (the paper's Table 5), the mean with its 95% interval "
        "over seeds, and in brackets the deviation between the intervals of a run"
    )
    return Table(caption, ["agent", *_DISPERSION], rows)


def _over_time(
    study: Study, name: str, caption: str, lines: dict[str, tuple[Entrant, dict]], *quantities: str
) -> Chart:
    figure, axes = charts.panels(len(quantities))
    intervals = study.scenario["intervals"]
    span = max(1, intervals * _INTERVALS_A_POINT // 288)
    starts = np.arange(0, intervals, span)
    sizes = np.diff(starts, append=intervals)
    hours = (starts + sizes / 2) * study.scenario["interval_s"] / 3600
    minutes, handles = span * study.scenario["interval_s"] / 60, {}
    banded = len(lines) <= _MOST_BANDS
    for panel, quantity in zip(axes, quantities, strict=True):
        for label, (entrant, look) in lines.items():
            values = np.add.reduceat(_series(entrant)[quantity], starts, axis=1) / sizes
            handles[label] = charts.curve(panel, hours, values, banded, **look)
        panel.set(xlabel="hour", ylabel=quantity)
    charts.legend(figure, handles)
    return Chart(
        name,
        f"{caption}. Means over {minutes:g} minutes and over seeds"
        + ", with 95% intervals" * banded,
        figure,
    )


def _heat_maps(study: Study, entrants: list[Entrant]) -> Chart:
    figure, axes = charts.panels(len(entrants))
    intervals = study.scenario["intervals"]
    for panel, entrant in zip(axes, entrants, strict=True):
        seed, (run,) = next(iter(entrant.cases.items()))
        log = read_numbers(run.path / "hosts.csv", ["interval", "host", "load_share"]).drop_nulls()
        log = log.filter(pl.col("interval").is_between(0, intervals - 1))
        hosts, rows = np.unique(log["host"].to_numpy().astype(int), return_inverse=True)
        loads = np.full((max(len(hosts), 1), intervals), np.nan)
        loads[rows, log["interval"].to_numpy().astype(int)] = log["load_share"]
        extent = (0, intervals * study.scenario["interval_s"] / 3600, len(loads) - 0.5, -0.5)
        image = panel.imshow(
            loads, aspect="auto", vmin=0, vmax=1, interpolation="nearest", extent=extent
        )
        every = len(hosts) // 14 + 1
        panel.set_yticks(np.arange(len(hosts))[::every], hosts[::every])
        panel.set(title=f"{entrant.label}, seed {seed}", xlabel="hour", ylabel="host")
        panel.grid(False)
    figure.colorbar(image, ax=axes, label="load")
    return Chart(
        "host_load",
        "The load of each host that the best agent and the baseline used; white is off",
        figure,
    )


@lru_cache(maxsize=64)  # by identity, so a later report reads the files anew
def _series(entrant: Entrant) -> dict[str, np.ndarray]:
    """Each [seeds, intervals]."""
    columns = list({name for each in _SERIES.values() for name in each.meta.root_names()})
    intervals = entrant.runs[0].config["scenario"]["intervals"]
    logs = [read_numbers(run.path / "intervals.csv", columns, intervals) for run in entrant.runs]
    logs = [log.select(**_SERIES) for log in logs]
    return {name: np.array([log[name].to_numpy() for log in logs], float) for name in _SERIES}
