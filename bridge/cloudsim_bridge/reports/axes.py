"""A swept setting as an axis: each metric against it, with a line for each agent."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.reports import charts
from cloudsim_bridge.reports.bars import drawn_metrics
from cloudsim_bridge.reports.charts import Chart, Looks
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.labels import flatten, grouped, labelled
from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.selection import Selection, require_known
from cloudsim_bridge.reports.study import ground

_MOST_LINES = 16
_DASHES = ("-", "--", ":", "-.")


class _Point(NamedTuple):
    ranking: Ranking
    entrant: Entrant
    settings: dict[str, Any]

    @property
    def inputs(self) -> dict[str, Any]:
        """The code behind it. Data may follow from a setting, as a log scaled to a fleet."""
        return ground(self.ranking.study.first) | dict(self.entrant.inputs) | {"trace": None}


def against_settings(
    rankings: Sequence[Ranking], looks: Looks, selection: Selection
) -> Iterator[Chart]:
    """For `selection.x`, or else for each numeric setting that varies under some agent."""
    points = [
        _Point(ranking, each, dict(flatten(each.runs[0].config | {"seed": None})))
        for ranking in rankings
        if ranking.is_first and ranking.study.case_word == "seeds"
        for each in ranking.entrants
    ]
    swept = []
    for group in grouped(points, lambda p: {"": p.ranking.study.scenario["name"]}):
        keys = list(dict.fromkeys(key for each in group for key in _varying(each, group)))
        swept += keys
        tied = {key: _tied(key, keys, group) for key in keys}
        usual = [k for k in keys if k == tied[k][0] and all(map(_is_number, _values(k, group)))]
        for key in [k for k in keys if k == selection.x] if selection.x else usual:
            lines = _lines([each for each in group if key in each.settings], tied[key], selection)
            if lines and (selection.x or len(lines) <= _MOST_LINES):
                yield from _charts(key, lines, looks, selection)
    require_known("swept setting", filter(None, [selection.x]), swept)


def _varying(point: _Point, group: list[_Point]) -> list[str]:
    first = next(each for each in group if each.entrant.name == point.entrant.name)
    return [k for k, value in point.settings.items() if first.settings.get(k, value) != value]


def _values(key: str, group: list[_Point]) -> list[Any]:
    return [each.settings[key] for each in group if key in each.settings]


def _tied(key: str, keys: list[str], group: list[_Point]) -> list[str]:
    """The settings that change just when this one does, as `scenario.vms` with `scenario.hosts`."""

    def count(*names: str) -> int:
        return len({repr([each.settings.get(name) for name in names]) for each in group})

    return [other for other in keys if count(key) == count(other) == count(key, other)]


def _lines(points: list[_Point], keys: list[str], selection: Selection) -> dict[str, list[_Point]]:
    def rest(point: _Point) -> dict[str, Any]:
        return {name: value for name, value in point.settings.items() if name not in keys}

    def name(line: list[_Point]) -> str:
        return selection.labels.get(line[0].entrant.name, line[0].entrant.name)

    lines = grouped(points, lambda each: {"settings": rest(each), "inputs": _code(each, keys)})
    lines = [line for line in lines if len(line) > 1]
    return labelled(lines, name, lambda line: rest(line[0]), lambda line: _code(line[0], keys))


def _code(point: _Point, keys: list[str]) -> dict[str, Any]:
    """Where the axis is of files, their checksums differ with it."""
    of_files = any(isinstance(point.settings.get(key), str) for key in keys)
    return ground(point.ranking.study.first) | {"trace": None} if of_files else point.inputs


def _charts(
    key: str, lines: dict[str, list[_Point]], looks: Looks, selection: Selection
) -> Iterator[Chart]:
    points = [each for line in lines.values() for each in line]
    first, values = points[0].ranking, _values(key, points)
    numeric = all(map(_is_number, values))
    note = find_environment(first.study.environment).axis_notes.get(key)
    caption = f"Scenario {first.study.scenario['name']} against {key}" + f", {note}" * bool(note)
    names = drawn_metrics(first)
    # Rewards of other weights cannot be compared, and the papers' figures show none.
    if (key.startswith("reward.") or note) and not selection.metrics:
        names = [name for name in first.metrics if name != "reward"][: len(names)]
    for name in names:
        (figure, axes), handles, seen, everything = charts.panel(), {}, dict[str, int](), []
        for label, line in lines.items():
            line = sorted(line, key=lambda p: p.settings[key] if numeric else str(p.settings[key]))
            agent = selection.labels.get(line[0].entrant.name, line[0].entrant.name)
            seen[agent] = seen.get(agent, -1) + 1
            x = _values(key, line) if numeric else list(map(str, _values(key, line)))
            everything += (y := [each.ranking.mean(each.entrant, name) for each in line])
            dashes = _DASHES[seen[agent] % len(_DASHES)] if numeric else ""
            look = looks[agent if seen[agent] < len(_DASHES) and numeric else label]
            handles[label] = charts.points(axes, x, y, linestyle=dashes, linewidth=1, **look)
        if numeric and 0 < 15 * min(values) < max(values):
            charts.use_log_scale(axes, "x")
        if numeric and len(set(values)) <= 7:
            axes.set_xticks(sorted(set(values)))
        if charts.spans_decades(everything):
            charts.use_log_scale(axes, "y")
        axes.set(xlabel=selection.labels.get(key, key), ylabel=first.metric(name).title)
        charts.legend(figure, handles)
        yield Chart(f"{name}_by_{key}", f"{caption}. Means, with 95% intervals over seeds", figure)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
