"""The LarS paper's Figures 4 to 6, and a sample of a language model's reasoning."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.bars import bars
from cloudsim_bridge.report.charts import Chart, Looks
from cloudsim_bridge.report.entrants import Entrant
from cloudsim_bridge.report.labels import grouped, labelled
from cloudsim_bridge.report.logs import read_lines
from cloudsim_bridge.report.ranking import Ranking
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import ground, setting
from cloudsim_bridge.report.tables import Table
from cloudsim_bridge.storage import REASONING_LOG, TRAINING_FLEETS

_AXES = {
    "mean_response_s": "response time (s)",
    "success_rate": "success rate",
    "mean_cost": "cost",
}
_REASONED_JOBS = 6


def sections(
    ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks
) -> Iterator[Chart | Table]:
    figure = bars(ranking, _AXES, looks)
    yield Chart(
        "agents",
        "The three measures of the paper's Table 3 and Figure 5, with 95% intervals over seeds",
        figure,
    )
    logs = (each.runs[0].path / TRAINING_FLEETS for each in ranking.entrants)
    if log := next((each for each in logs if each.exists()), None):
        yield _training_fleets(log)
    for entrant in ranking.entrants:
        if (log := entrant.runs[0].path / REASONING_LOG).exists():
            yield _reasoning(entrant, log)


def _training_fleets(log: Path) -> Chart:
    figure, (axes,) = charts.panels(1)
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


def across_fleets(rankings: Sequence[Ranking], looks: Looks) -> Iterator[Chart]:
    """For studies that differ in the number of VMs alone."""

    def rest(ranking: Ranking) -> dict:
        study = ranking.study
        shared = setting(study.first.config) | {"scenario": study.scenario | {"vms": None}}
        # A log that is scaled to the fleet has another checksum at each size.
        inputs = ground(study.first) | {"trace": study.first.config["trace"].get("path")}
        return shared | {"reward": ranking.comparison.reward, "over": study.case_word, **inputs}

    groups = grouped(rankings, rest)
    named = labelled(
        groups, lambda group: group[0].study.scenario["name"], lambda group: rest(group[0])
    )
    for number, (label, group) in enumerate(named.items()):
        sizes = sorted({ranking.study.scenario["vms"] for ranking in group})
        if not 1 < len(sizes) == len(group):
            continue
        group.sort(key=lambda ranking: ranking.study.scenario["vms"])
        pairs = [
            (vms, each)
            for vms, ranking in zip(sizes, group, strict=True)
            for each in ranking.entrants
        ]
        figure, axes = charts.panels(len(_AXES))
        handles = {}
        for panel, (metric, title) in zip(axes, _AXES.items(), strict=True):
            for agent in dict.fromkeys(each.label for _, each in pairs):
                own = {
                    vms: Estimate.of(each.values(metric))
                    for vms, each in pairs
                    if each.label == agent
                }
                handles[agent] = charts.points(panel, list(own), list(own.values()), **looks[agent])
            panel.set(xlabel="VMs", ylabel=title, xticks=sizes)
        axes[0].set_yscale("log")
        for which in ("major", "minor"):
            getattr(axes[0].yaxis, f"set_{which}_formatter")("{x:g}")
        charts.legend(figure, handles)
        yield Chart(
            charts.numbered("fleet_sizes", number),
            f"{label}: the agents at each fleet size (the paper's Figure 6)",
            figure,
        )
