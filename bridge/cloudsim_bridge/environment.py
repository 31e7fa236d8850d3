"""What the bridge knows of an environment, and how it finds those that are installed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from cloudsim_bridge.errors import BridgeError

ENTRY_POINT_GROUP = "cloudsim_bridge.environments"


class Metric(NamedTuple):
    title: str
    """In words, with the unit that it is shown in."""
    scale: float = 1
    higher_is_better: bool | None = False


_OF_ANY = {
    "reward": Metric("reward", higher_is_better=True),
    "builtin_reward": Metric("built-in reward", higher_is_better=True),
    "decision_ms": Metric("decision time (ms)"),
}


@dataclass(frozen=True, kw_only=True)
class Environment:
    """A descriptor. The name of its entry point is the environment's name, in Java too.

    Code is given by its dotted name, so that a run imports none that it does not use.
    """

    scenario: str
    """The option of `scenario=` that Gymnasium takes by default."""
    metrics: Sequence[str]
    """Those of a report's tables, the reward first."""
    metrics_if_any: Sequence[str] = ()
    """Those of features that may be off. They are shown where some run has a value but 0."""
    further_metrics: Sequence[str] = ()
    """Those that a run prints besides."""
    metrics_by_scenario: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """In place of `metrics`, for a scenario and those that extend it."""
    titles: Mapping[str, Metric] = field(default_factory=dict)
    """Of its simulator's metrics. Any other is a user's own, and is always shown."""
    baselines: Sequence[str] = ()
    """The agents that others are compared with by default, the first choice first."""
    options: Mapping[str, object] = field(default_factory=dict)
    """Its keys at the top of the config, with their defaults."""
    conf: Path | None = None
    """A folder of Hydra groups, such as `scenario/` and `agent/`."""
    java: Sequence[Path] = ()
    """Its `EnvironmentProvider`: jars, or folders of sources with their `META-INF`."""
    picture: str | None = None
    """A `Picture`, for Gymnasium's `render`."""
    sections: str = "cloudsim_bridge.reports.bars.sections"
    """`(ranking, by_reward, looks)` gives a study's charts and tables in a report."""
    axis_notes: Mapping[str, str] = field(default_factory=dict)
    """What to add to the caption of the charts against a swept setting."""
    replay: str | None = None
    """`(run)` gives the `Replay` that `view` shows."""
    scorer: str | None = None
    """`(scenario)` gives the function behind `context.score`."""
    replaced_whole: Sequence[str] = ()
    """The tables of a scenario that a user's file replaces, and does not add to."""
    gymnasium: Mapping[str, str] = field(default_factory=dict)
    """Further Gymnasium ids and their entry points. Another package registers its own itself."""
    agent_files: Sequence[str] = ()
    """What its agents may leave in a run's folder."""
    file_suffix: str | None = None
    """With it, `scenario=FILE` means its default scenario with that `file`."""
    moved: Mapping[str, str] = field(default_factory=dict)
    """The present name of each `_target_` that a stored run may have by an earlier one."""

    def shown(self, metrics: Sequence[str], present: Sequence[str]) -> list[str]:
        """Those of the `metrics` that are `present`, and then the user's own."""
        own = (name for name in present if name not in (*metrics, *self.titles, *_OF_ANY))
        return [*(name for name in metrics if name in present), *own]

    def metric(self, name: str) -> Metric:
        unknown = Metric(name.replace("_", " "), higher_is_better=None)
        return self.titles.get(name) or _OF_ANY.get(name, unknown)


@cache
def entry_points() -> dict[str, metadata.EntryPoint]:
    return {each.name: each for each in metadata.entry_points(group=ENTRY_POINT_GROUP)}


def environments() -> dict[str, Environment]:
    return {name: find_environment(name) for name in entry_points()}


@cache
def find_environment(name: str) -> Environment:
    if name not in entry_points():
        raise BridgeError(
            f'the environment "{name}" is not installed; there are {", ".join(entry_points())}'
        )
    try:
        found = entry_points()[name].load()
    except Exception as error:
        raise BridgeError(
            f"the environment {name} does not load: {error!r}; mend or uninstall it"
        ) from error
    if not isinstance(found, Environment):
        raise BridgeError(f"{entry_points()[name].value} must be a cloudsim_bridge.Environment")
    return found


def gymnasium_id(name: str) -> str:
    return f"CloudSim/{name.title().replace('_', '')}-v0"
