"""The energy–SLA front, and the A2-DRL paper's Table 5 and Figures 5 to 10."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.charts import Chart
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import Entrant, Study
from cloudsim_bridge.report.tables import Ranking, Table

_MOST_LINES = 4
_MOST_WEIGHTINGS = 7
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


def sections(ranking: Ranking) -> Iterator[Chart | Table]:
    """`ranking` is that of the study's main comparison."""
    study, best = ranking.study, ranking.entrants
    shown = best[: _MOST_LINES - 1]
    shown += [ranking.baseline] if ranking.baseline not in shown else best[len(shown) : _MOST_LINES]
    lines = {each.label: each for each in shown}
    yield _front(study)
    yield _dispersion(ranking)
    yield _over_time(
        study,
        "energy_and_sla",
        "Energy and unserved demand for each interval (the paper's Figures 5 and 10)",
        lines,
        "energy (kWh)",
        "unserved share",
    )
    yield _over_time(
        study,
        "tasks",
        "Tasks finished so far, and those that were late (the paper's Figure 6)",
        lines,
        "tasks finished",
        "tasks late",
    )
    moves = "migrations", "migration time (s)"
    yield _over_time(
        study, "migrations", "Migrations for each interval (the paper's Figure 9)", lines, *moves
    )
    weightings = {
        c.label: e for c in study.comparisons for e in c.entrants if e.name == best[0].name
    }
    if len(weightings) > 1:
        some = dict(list(weightings.items())[:: -(-len(weightings) // _MOST_WEIGHTINGS)])
        caption = f"Migrations of {best[0].name} by weighting (the paper's Figures 7 and 8)"
        yield _over_time(study, "migrations_by_weights", caption, some, *moves)
    logged = [
        each
        for each in (best[0], ranking.baseline)
        if next(iter(each.runs.values())).config["log_hosts"]
    ]
    if logged:
        yield _heat_maps(study, list({each.label: each for each in logged}.values()))


def _front(study: Study) -> Chart:
    figure, (axes,) = charts.panels(1, height=4)
    entrants = [each for comparison in study.comparisons for each in comparison.entrants]
    handles = {}
    for name, look in charts.looks(each.name for each in entrants).items():
        own = _spots([each for each in entrants if each.name == name], "energy_kwh")
        handles[name] = axes.plot(*own.T, linestyle="", markersize=7, **look)[0]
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
    study: Study, name: str, caption: str, lines: dict[str, Entrant], *quantities: str
) -> Chart:
    figure, axes = charts.panels(len(quantities))
    intervals = study.scenario["intervals"]
    span = max(1, intervals * _INTERVALS_A_POINT // 288)
    starts = np.arange(0, intervals, span)
    sizes = np.diff(starts, append=intervals)
    hours = (starts + sizes / 2) * study.scenario["interval_s"] / 3600
    minutes, handles = span * study.scenario["interval_s"] / 60, {}
    for panel, quantity in zip(axes, quantities, strict=True):
        for label, look in charts.looks(lines).items():
            values = np.add.reduceat(_series(lines[label])[quantity], starts, axis=1) / sizes
            handles[label] = charts.band(panel, hours, values, look["color"])
        panel.set(xlabel="hour", ylabel=quantity)
    charts.legend(figure, handles)
    return Chart(
        name,
        f"{caption}. Means over {minutes:g} minutes, with 95% intervals over seeds",
        figure,
    )


def _heat_maps(study: Study, entrants: list[Entrant]) -> Chart:
    figure, axes = charts.panels(len(entrants))
    intervals = study.scenario["intervals"]
    for panel, entrant in zip(axes, entrants, strict=True):
        seed, run = next(iter(entrant.runs.items()))
        log = pl.read_csv(run.path / "hosts.csv", columns=["interval", "host", "load_share"])
        hosts, rows = np.unique(log["host"], return_inverse=True)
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
    return Chart("host_load", "The load of each host that was used; white is off", figure)


@lru_cache(maxsize=64)  # by identity, so a later report reads the files anew
def _series(entrant: Entrant) -> dict[str, np.ndarray]:
    """Each [seeds, intervals]."""
    paths = [run.path / "intervals.csv" for run in entrant.runs.values()]
    logs = [pl.read_csv(path.read_bytes()).select(**_SERIES) for path in paths]
    return {name: np.array([log[name].to_numpy() for log in logs], float) for name in _SERIES}
