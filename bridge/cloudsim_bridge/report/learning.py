"""Learning curves."""

from collections.abc import Iterator, Sequence

import polars as pl

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.charts import Chart
from cloudsim_bridge.report.study import labelled
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.storage import CURVE


def curves(trainings: Sequence[StoredRun]) -> Iterator[Chart]:
    """One chart for each scenario, and one for fine-tunings, which have a loss and no reward."""
    logs = {
        run: pl.read_csv(path.read_bytes())
        for run in trainings
        if (path := run.path / CURVE).exists()
    }

    def kind(run: StoredRun) -> str:
        measure = "Validation reward" if "reward" in logs[run] else "Training loss"
        return f"{measure} in scenario {run.config['scenario']['name']}"

    for title, group in labelled(list(logs), kind, lambda run: {}):
        figure, (axes,) = charts.panels(1)
        lines = dict(
            labelled(group, lambda run: run.config["agent"]["name"], lambda run: run.config)
        )
        x, y = ("cpu_s", "reward") if "reward" in logs[group[0]] else ("samples", "loss")
        handles = {}
        for label, look in charts.looks(lines).items():
            log = logs[lines[label][0]]
            handles[label] = axes.plot(log[x], log[y], markersize=3, **look)[0]
        axes.set(xlabel={"cpu_s": "CPU time (s)"}.get(x, x), ylabel=y)
        charts.legend(figure, handles)
        yield Chart("learning", title, figure)
