"""The figure that suits any environment: a bar for each agent and metric."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from cloudsim_bridge.report import charts
from cloudsim_bridge.report.charts import Chart, Looks
from cloudsim_bridge.report.ranking import Ranking
from cloudsim_bridge.report.statistics import Estimate

_PANELS_A_ROW = 3


def sections(ranking: Ranking, by_reward: Sequence[Ranking], looks: Looks) -> Iterator[Chart]:
    figure = bars(ranking, {name: name for name in ranking.metrics}, looks)
    yield Chart("agents", "Each metric, with 95% intervals over seeds", figure)


def bars(ranking: Ranking, titles: Mapping[str, str], looks: Looks) -> Figure:
    entrants, rows = ranking.entrants, -(-len(titles) // _PANELS_A_ROW)
    figure, axes = charts.panels(rows * _PANELS_A_ROW, rows, height=0.9 + 0.3 * len(entrants))
    for number, (panel, metric) in enumerate(zip(axes, titles, strict=False)):
        estimates = [Estimate.of(each.values(metric)) for each in entrants]
        panel.barh(
            range(len(entrants)),
            [each.mean or 0 for each in estimates],
            xerr=[each.half_width or np.nan for each in estimates],
            color=[looks[each.label]["color"] for each in entrants],
        )
        labels = ["" if number % _PANELS_A_ROW else each.label for each in entrants]
        panel.set_yticks(range(len(entrants)), labels)
        panel.set(xlabel=titles[metric], ylim=(len(entrants) - 0.4, -0.6))
    for spare in axes[len(titles) :]:
        spare.set_visible(False)
    return figure
