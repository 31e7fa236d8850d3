"""The LarS paper's Figures 4 to 6, and a sample of a language model's reasoning."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.bars import bars
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.logs import read_lines
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.tables import Table
from cloudsim_bridge.storage import REASONING_LOG, TRAINING_FLEETS

_MEASURES = ("mean_response_s", "success_rate", "mean_cost")
_REASONED_JOBS = 6


def sections(
    ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks
) -> Iterator[Chart | Table]:
    note = ", as in Table 3 and Figure 5 of the LarS paper (Pei et al., 2025)"
    chosen = ranking.selection.metrics
    yield from bars(
        ranking, ranking.metrics if chosen else _MEASURES, looks, "" if chosen else note
    )
    logs = (each.runs[0].path / TRAINING_FLEETS for each in ranking.entrants)
    if log := next((each for each in logs if each.exists()), None):
        yield _training_fleets(log)
    for entrant in ranking.entrants:
        if (log := entrant.runs[0].path / REASONING_LOG).exists():
            yield _reasoning(entrant, log)


def _training_fleets(log: Path) -> Chart:
    figure, axes = charts.panel()
    axes.plot(*np.array(read_lines(log, ("cpu_vms", "io_vms")), float).T, "o")
    axes.set(xlabel="CPU VMs", ylabel="I/O VMs", xlim=(0, None), ylim=(0, None))
    axes.locator_params(integer=True)
    caption = "The fleets that the language model was trained on, as in Figure 4 of the LarS paper"
    return Chart("training_fleets", caption, figure)


def _reasoning(entrant: Entrant, log: Path) -> Table:
    jobs = read_lines(log, ("job", "vm", "prompt", "text"), optional=("verdict", "false_claims"))
    false = [each for each in jobs if each[4] == "false"]
    shown = jobs[:: -(-len(jobs) // _REASONED_JOBS)]
    shown += [each for each in false[:_REASONED_JOBS] if each not in shown]
    rows = [
        [*map(str, said), f"FALSE: {', '.join(claims)}" if claims else verdict or "unchecked"]
        for *said, verdict, claims in shown
    ]
    caption = (
        f"What {entrant.label} wrote for evenly spaced jobs of seed {next(iter(entrant.cases))}, "
        f"and the first of its {len(false)} false explanations in {len(jobs)}"
    )
    header = ["job", "VM", "prompt", "answer", "against the state"]
    return Table(caption, header, rows, prose=header[2:])
