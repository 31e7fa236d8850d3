"""The LarS paper's Figures 5 and 6, and a sample of a language model's reasoning."""

from collections.abc import Iterator, Sequence

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.bars import bars
from cloudsim_bridge.report.charts import Chart, Looks
from cloudsim_bridge.report.labels import grouped, labelled
from cloudsim_bridge.report.logs import read_lines
from cloudsim_bridge.report.ranking import Ranking
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import ground, setting
from cloudsim_bridge.report.tables import Table
from cloudsim_bridge.storage import REASONING_LOG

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
    for entrant in ranking.entrants:
        seed, (run,) = next(iter(entrant.cases.items()))
        if (log := run.path / REASONING_LOG).exists():
            jobs = read_lines(log, ("job", "vm", "prompt", "text"))
            rows = jobs[:: -(-len(jobs) // _REASONED_JOBS)]
            caption = f"What {entrant.label} wrote for evenly spaced jobs of seed {seed}"
            yield Table(
                caption, ["job", "VM", "prompt", "answer"], rows, prose=("prompt", "answer")
            )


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
