"""The energy–SLA front, and the A2-DRL paper's Table 5 and Figures 5 to 10."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

import matplotlib
import numpy as np
import polars as pl

from cloudsim_bridge.environments.placement import grid_report
from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.bars import bars, drawn_metrics
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.logs import read_numbers
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.statistics import Estimate
from cloudsim_bridge.reports.study import Study
from cloudsim_bridge.reports.tables import Table

_PAPER = "the A2-DRL paper (Bhatt, Mehra and Upreti)"
_MOST_BANDS = 3  # more would hide each other
_INTERVALS_A_POINT = 6

_DISPERSION = {
    "energy (kWh)": pl.col("energy_j") / 3.6e6,
    "cost ($)": pl.col("cost"),
    "unserved demand (%)": 100 * (pl.col("unserved_mi") / pl.col("demanded_mi")).fill_nan(0),
    "migrations": pl.col("migrations"),
    "migration time (s)": pl.col("migration_time_s"),
}
_SERIES = _DISPERSION | {
    "tasks finished": pl.col("tasks_finished"),
    "tasks late": pl.col("tasks_late"),
    "reward": pl.col("reward"),
}

Lines = dict[str, tuple[Entrant, dict]]


def sections(
    ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks
) -> Iterator[Chart | Table]:
    """`ranking` is that of the study's main comparison."""
    study = ranking.study
    best = max(ranking.entrants, key=lambda each: each.values("reward").mean())
    everywhere = Counter(each.label for other in by_reward for each in other.entrants)
    swept = max([best, *ranking.entrants], key=lambda each: everywhere[each.label])
    yield from _gains_over_time(ranking, looks)
    yield from bars(ranking, drawn_metrics(ranking), looks)
    yield _front([each for other in by_reward for each in other.entrants], looks)
    yield from grid_report.sections(best, by_reward, looks)
    yield _dispersion(ranking)
    few = dict.fromkeys([swept, best, ranking.baseline])
    lines = {each.label: (each, looks[each.label]) for each in few}
    caption = f"Each interval, as in Figures 5, 9 and 10 of {_PAPER}"
    yield from _over_time(
        study, "", caption, lines, "energy (kWh)", "unserved demand (%)", "migrations"
    )
    if study.scenario.get("arrivals", True):
        caption = f"Tasks so far, as in Figure 6 of {_PAPER}"
        yield from _over_time(study, "", caption, lines, "tasks finished", "tasks late")
    weightings = {
        r.comparison.label.replace("reward.", ""): each
        for r in by_reward
        for each in r.entrants
        if each.label == swept.label
    }
    if len(weightings) > 1:
        shades = matplotlib.colormaps["turbo"](np.linspace(0.05, 0.95, len(weightings)))
        lines = {
            label: (each, {"color": shade})
            for (label, each), shade in zip(weightings.items(), shades, strict=True)
        }
        caption = f"{swept.label} under each weighting, as in Figures 7 and 8 of {_PAPER}"
        yield from _over_time(
            study, "_by_weights", caption, lines, "migrations", "migration time (s)"
        )
    for each in dict.fromkeys([best, ranking.baseline]):
        if each.runs[0].config["log_hosts"]:
            yield _heat_map(study, each)


def _gains_over_time(ranking: Ranking, looks: Looks) -> Iterator[Chart]:
    """Most of a curve is the workload's, and the same for all agents. This takes that out."""
    baseline = ranking.baseline
    others = [each for each in ranking.entrants if each is not baseline]
    hours = np.arange(1, _intervals(baseline) + 1) * ranking.study.scenario["interval_s"] / 3600
    caption = (
        f"Paired differences from {baseline.label}, summed from the start, with 95% intervals "
        "over seeds"
    )
    for quantity in ("reward", "energy (kWh)", "migrations") if others else ():
        (figure, axes), handles = charts.panel(), {}
        axes.axhline(0, color="black", linewidth=0.7)
        for each in others:
            gains = (_series(each)[quantity] - _series(baseline)[quantity]).cumsum(1)
            handles[each.label] = charts.curve(axes, hours, gains, True, **looks[each.label])
        axes.set(xlabel="time (h)", ylabel=f"difference in {quantity}")
        charts.legend(figure, handles)
        yield Chart(f"difference_over_time_{_bare(quantity)}", caption, figure)


def _front(entrants: list[Entrant], looks: Looks) -> Chart:
    (figure, axes), handles = charts.panel(2.7), dict[str, object]()
    for label in dict.fromkeys(each.label for each in entrants):
        own = _spots([each for each in entrants if each.label == label], "energy_kwh")
        (x, x_error, y, y_error), look = own.T, looks[label]
        style: dict = {"linestyle": "", "markersize": 4, "elinewidth": 0.6}
        handles[label] = axes.errorbar(x, y, y_error, x_error, **style, **look)
        front = y <= np.minimum.accumulate(y)
        axes.plot(x[front], y[front], color=look["color"], linewidth=1)
    if len(bounds := _spots(entrants, "energy_bound_kwh")):
        handles["bound"] = axes.plot(bounds[:, 0], bounds[:, 2], "k_--", linewidth=0.8)[0]
    if charts.spans_decades(Estimate.of(each.values("unserved_share")) for each in entrants):
        charts.use_log_scale(axes, "x")
    axes.set(xlabel="unserved demand (%)", ylabel="energy (kWh)")
    charts.legend(figure, handles)
    caption = (
        "Energy against unserved demand, with 95% intervals over seeds. A point is one agent under "
        "one reward, and a line is an agent's Pareto front"
    )
    return Chart("pareto", caption, figure)


def _spots(entrants: list[Entrant], energy: str) -> np.ndarray:
    """[entrants, 4]: unserved percent and energy, each with its interval, in order of the first."""
    spots = [
        [
            *Estimate.of(100 * each.values("unserved_share"))[:2],
            *Estimate.of(each.values(energy))[:2],
        ]
        for each in entrants
    ]
    known = np.array([each for each in spots if None not in each[::2]], float).reshape(-1, 4)
    return known[np.lexsort((known[:, 2], known[:, 0]))]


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
        f"{ranking.title}: for one interval, as in Table 5 of {_PAPER}, the mean with its 95% "
        "interval over seeds, and in brackets the deviation between the intervals of a run"
    )
    return Table(caption, ["agent", *_DISPERSION], rows, name="intervals")


def _over_time(
    study: Study, suffix: str, caption: str, lines: Lines, *quantities: str
) -> Iterator[Chart]:
    intervals, banded = _intervals(next(iter(lines.values()))[0]), len(lines) <= _MOST_BANDS
    span = max(1, intervals * _INTERVALS_A_POINT // 288)
    starts = np.arange(0, intervals, span)
    sizes = np.diff(starts, append=intervals)
    hours = (starts + sizes / 2) * study.scenario["interval_s"] / 3600
    caption += f". Means over {span * study.scenario['interval_s'] / 60:g} minutes and over seeds"
    for quantity in quantities:
        (figure, axes), handles = charts.panel(), {}
        for label, (entrant, look) in lines.items():
            values = np.add.reduceat(_series(entrant)[quantity], starts, axis=1) / sizes
            handles[label] = charts.curve(axes, hours, values, banded, **look)
        axes.set(xlabel="time (h)", ylabel=quantity)
        charts.legend(figure, handles)
        yield Chart(_bare(quantity) + suffix, caption + ", with 95% intervals" * banded, figure)


def _bare(quantity: str) -> str:
    return quantity.partition(" (")[0]


def _heat_map(study: Study, entrant: Entrant) -> Chart:
    (figure, axes), intervals = charts.panel(2.6), _intervals(entrant)
    seed, (run,) = next(iter(entrant.cases.items()))
    log = read_numbers(run.path / "hosts.csv", ["interval", "host", "load_share"]).drop_nulls()
    log = log.filter(pl.col("interval").is_between(0, intervals - 1))
    hosts, rows = np.unique(log["host"].to_numpy().astype(int), return_inverse=True)
    loads = np.full((max(len(hosts), 1), intervals), np.nan)
    loads[rows, log["interval"].to_numpy().astype(int)] = 100 * log["load_share"]
    extent = (0, intervals * study.scenario["interval_s"] / 3600, len(loads) - 0.5, -0.5)
    image = axes.imshow(loads, aspect="auto", vmin=0, vmax=100, interpolation="none", extent=extent)
    every = len(hosts) // 12 + 1
    axes.set_yticks(np.arange(len(hosts))[::every], hosts[::every])
    axes.set_title(charts.wrapped(f"{entrant.label}, seed {seed}", 40), fontsize=8)
    axes.set(xlabel="time (h)", ylabel="host")
    axes.grid(False)
    figure.colorbar(image, ax=axes, label="load (%)")
    caption = "The load of each host that the best agent and the baseline used; white is off"
    return Chart("host_load", caption, figure)


def _intervals(entrant: Entrant) -> int:
    """A replay's settings do not say."""
    run = entrant.runs[0]
    stated = run.config["scenario"].get("intervals")
    return stated or len(read_numbers(run.path / "intervals.csv", ["interval"]))


@lru_cache(maxsize=64)  # by identity, so a later report reads the files anew
def _series(entrant: Entrant) -> dict[str, np.ndarray]:
    """Each [seeds, intervals]."""
    columns = list({name for each in _SERIES.values() for name in each.meta.root_names()})
    intervals = _intervals(entrant)
    logs = [read_numbers(run.path / "intervals.csv", columns, intervals) for run in entrant.runs]
    logs = [log.select(**_SERIES) for log in logs]
    return {name: np.array([log[name].to_numpy() for log in logs], float) for name in _SERIES}
