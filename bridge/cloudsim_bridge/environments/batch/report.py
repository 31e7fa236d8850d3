"""Gantt charts, and how the searches converge."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba

from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.bars import bars, drawn_metrics
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.logs import read_numbers
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.storage import CONVERGENCE_LOG

_MOST_SHAPES = 3000  # more are drawn as an image
_POINTS = 60


def sections(ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks) -> Iterator[Chart]:
    yield from bars(ranking, [name for name in drawn_metrics(ranking) if name != "reward"], looks)
    best = max(ranking.entrants, key=lambda each: each.values("reward").mean())
    shown = list(dict.fromkeys([best, ranking.baseline]))
    end_s = max(each.runs[0].summary["makespan_s"] for each in shown)
    for each in shown:
        yield _gantt(each, end_s, looks)
    searches = [
        e for e in ranking.entrants if all((r.path / CONVERGENCE_LOG).exists() for r in e.runs)
    ]
    if searches:
        yield _convergence(searches, looks)


def _gantt(entrant: Entrant, end_s: float, looks: Looks) -> Chart:
    (figure, axes), run = charts.panel(2.6), entrant.runs[0]
    log = read_numbers(run.path / "tasks.csv", ["vm", "start_s", "finish_s"]).sort("vm", "start_s")
    vm, start_s, finish_s = (log[name].to_numpy() for name in ("vm", "start_s", "finish_s"))
    corners = [(start_s, vm - 0.4), (start_s, vm + 0.4), (finish_s, vm + 0.4), (finish_s, vm - 0.4)]
    shades = [to_rgba(looks[entrant.label]["color"], alpha) for alpha in (1, 0.55)]
    shapes = list(np.transpose(corners, (2, 0, 1)))
    axes.add_collection(
        PolyCollection(shapes, facecolors=shades, rasterized=len(vm) > _MOST_SHAPES)
    )
    axes.axvline(run.summary["makespan_bound_s"], color="black", linestyle="--", linewidth=0.8)
    axes.set_title(charts.wrapped(f"{entrant.label}, seed {run.config['seed']}", 40), fontsize=8)
    axes.set(
        xlabel="time (s)", ylabel="VM", xlim=(0, 1.02 * end_s or 1), ylim=(vm.max() + 0.6, -0.6)
    )
    axes.locator_params(axis="y", integer=True)
    axes.grid(False)
    caption = "The schedules of the best agent and the baseline; the dashed line is the bound"
    return Chart("gantt", caption, figure)


def _convergence(entrants: list[Entrant], looks: Looks) -> Chart:
    (figure, axes), handles = charts.panel(), {}
    for each in entrants:
        logs = [
            read_numbers(r.path / CONVERGENCE_LOG, ["evaluations", "reward"]) for r in each.runs
        ]
        counts = [log["evaluations"].to_numpy() for log in logs]
        x = np.geomspace(max(c[0] for c in counts), max(c[-1] for c in counts), _POINTS)
        rows = [np.maximum(np.searchsorted(c, x, "right") - 1, 0) for c in counts]
        best = np.array([log["reward"].to_numpy()[at] for log, at in zip(logs, rows, strict=True)])
        handles[each.label] = charts.curve(axes, x, best, False, **looks[each.label])
    charts.use_log_scale(axes, "x")
    axes.set(xlabel="schedules tried", ylabel="best expected reward")
    charts.legend(figure, handles)
    return Chart("convergence", "The best schedule found so far, as a mean over seeds", figure)
