"""Says in words who wins, by how much, and how surely."""

import numpy as np

from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.statistics import Estimate, p_value


def finding(ranking: Ranking) -> str | None:
    """By the table's first metric of which it is known which way is better."""
    directed = (n for n in ranking.metrics if ranking.metric(n).higher_is_better is not None)
    metric = next(directed, "reward")
    sign = 1 if ranking.metric(metric).higher_is_better else -1
    field = [e for e in ranking.entrants if not e.failures and np.isfinite(e.values(metric)).all()]
    if len(field) < 2:
        return None
    best, *others = sorted(field, key=lambda each: -sign * each.values(metric).mean())
    rivals = dict.fromkeys(
        [ranking.baseline if ranking.baseline in others else others[0], others[0]]
    )
    title = ranking.metric(metric).title
    sentences = [f"{ranking.title}: {best.label} has the best {title}."]
    if np.array_equal(best.values(metric), others[0].values(metric)):
        sentences = [f"{ranking.title}: {best.label} and {others[0].label} have the same {title}."]
        rivals.pop(others[0])
    # It was picked as the best of the field, so any pair of agents might have been the one.
    pairs = len(field) * (len(field) - 1) // 2
    return " ".join([*sentences, *(_margin(ranking, best, e, metric, sign, pairs) for e in rivals)])


def _margin(
    ranking: Ranking, best: Entrant, rival: Entrant, metric: str, sign: int, pairs: int
) -> str:
    gains = sign * (best.values(metric) - rival.values(metric))
    theirs, word, gain = (
        abs(rival.values(metric).mean()),
        ranking.study.case_word,
        Estimate.of(gains),
    )
    size = f"{gain.times(100 / theirs).text()}%" if theirs else gain.text()
    who = f"{rival.label}, the {'baseline' if rival is ranking.baseline else 'runner-up'}"
    if gain.half_width is None:
        return f"It leads {who}, by {size}; there is no variation between {word} to judge that by."
    p = min(1, pairs * p_value(gains))
    verdict = "that is significant" if p < 0.05 else "that may be chance"
    chance = ("p < 0.001" if p < 0.001 else f"p = {p:.2g}") + ", corrected" * (pairs > 1)
    return (
        f"It leads {who}, by {size}, and on {(gains > 0).sum()} of {len(gains)} {word}: "
        f"{verdict} ({chance})."
    )
