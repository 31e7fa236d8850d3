"""Learning curves."""

from collections.abc import Iterator, Sequence

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.labels import grouped, labelled
from cloudsim_bridge.reports.logs import read_numbers
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.storage import CURVE


def curves(trainings: Sequence[StoredRun], looks: Looks) -> Iterator[Chart]:
    """One chart for each scenario, and one for fine-tunings, which have a loss and no reward."""
    logs = {run: read_numbers(path) for run in trainings if (path := run.path / CURVE).exists()}

    def title(run: StoredRun) -> str:
        measure = "Validation reward" if "reward" in logs[run] else "Training loss"
        return f"{measure} in scenario {run.config['scenario']['name']}"

    for group in grouped(logs, lambda run: {"": title(run)}):
        figure, axes = charts.panel()
        x, y = ("cpu_s", "reward") if "reward" in logs[group[0]] else ("samples", "loss")
        lines = labelled(
            group,
            lambda run: str(run.config["agent"]["name"]),
            lambda run: run.config,
            lambda run: run.inputs,
        )
        handles = {}
        for label, run in lines.items():
            if not {x, y} <= set(logs[run].columns):
                raise BridgeError(f"{run.path / CURVE} is damaged: it lacks {x} or {y}")
            handles[label] = axes.plot(logs[run][x], logs[run][y], markersize=3, **looks[label])[0]
        axes.set(xlabel={"cpu_s": "CPU time (s)"}.get(x, x), ylabel=y)
        charts.legend(figure, handles)
        yield Chart("learning", title(group[0]), figure)
