"""The LarS paper's Figures 5 and 6, and a sample of a language model's reasoning."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.charts import Chart
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.study import Study, labelled
from cloudsim_bridge.report.tables import Ranking, Table
from cloudsim_bridge.storage import REASONING_LOG

_AXES = {
    "mean_response_s": "response time (s)",
    "success_rate": "success rate",
    "mean_cost": "cost",
}
_REASONED_JOBS = 6


def sections(ranking: Ranking) -> Iterator[Chart | Table]:
    entrants = ranking.entrants
    figure, axes = charts.panels(len(_AXES), height=0.9 + 0.3 * len(entrants))
    for panel, (metric, title) in zip(axes, _AXES.items(), strict=True):
        estimates = [Estimate.of(each.values(metric)) for each in entrants]
        errors = [each.half_width or np.nan for each in estimates]
        panel.barh(
            range(len(entrants)),
            [each.mean or 0 for each in estimates],
            xerr=errors,
            color="#0072b2",
        )
        panel.set_yticks(
            range(len(entrants)), [each.label if panel is axes[0] else "" for each in entrants]
        )
        panel.set(xlabel=title, ylim=(len(entrants) - 0.4, -0.6))
    yield Chart(
        "agents",
        "The three measures of the paper's Table 3 and Figure 5, with 95% intervals over seeds",
        figure,
    )
    for entrant in entrants:
        seed, run = next(iter(entrant.runs.items()))
        if (log := run.path / REASONING_LOG).exists():
            jobs = [json.loads(line) for line in log.read_bytes().splitlines()]
            sample = jobs[:: -(-len(jobs) // _REASONED_JOBS)]
            rows = [[str(job[key]) for key in ("job", "vm", "prompt", "text")] for job in sample]
            caption = f"What {entrant.label} wrote for evenly spaced jobs of seed {seed}"
            yield Table(caption, ["job", "VM", "prompt", "answer"], rows)


def across_fleets(studies: Sequence[Study]) -> Iterator[Chart]:
    """For studies that differ in the number of VMs alone."""

    def rest(study: Study) -> dict:
        reward = next(iter(study.main.entrants[0].runs.values())).config["reward"]
        return {"scenario": study.scenario | {"vms": None}, "trace": study.trace, "reward": reward}

    dispatch = [study for study in studies if study.environment == "dispatch"]
    for label, group in labelled(dispatch, lambda study: study.scenario["name"], rest):
        if len(group) < 2:
            continue
        group.sort(key=lambda study: study.scenario["vms"])
        pairs = [(study.scenario["vms"], each) for study in group for each in study.main.entrants]
        figure, axes = charts.panels(len(_AXES))
        handles = {}
        for panel, (metric, title) in zip(axes, _AXES.items(), strict=True):
            for agent, look in charts.looks(each.label for _, each in pairs).items():
                own = {
                    vms: Estimate.of(each.values(metric))
                    for vms, each in pairs
                    if each.label == agent
                }
                handles[agent] = charts.points(panel, list(own), list(own.values()), **look)
            panel.set(xlabel="VMs", ylabel=title, xticks=[study.scenario["vms"] for study in group])
        axes[0].set_yscale("log")
        for which in ("major", "minor"):
            getattr(axes[0].yaxis, f"set_{which}_formatter")("{x:g}")
        charts.legend(figure, handles)
        yield Chart(
            "fleet_sizes", f"{label}: the agents at each fleet size (the paper's Figure 6)", figure
        )
