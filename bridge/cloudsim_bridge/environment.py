"""What the bridge knows of an environment, and how it finds those that are installed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

from cloudsim_bridge.errors import BridgeError

ENTRY_POINT_GROUP = "cloudsim_bridge.environments"


@dataclass(frozen=True, kw_only=True)
class Environment:
    """A descriptor. The name of its entry point is the environment's name, in Java too.

    Code is given by its dotted name, so that a run imports none that it does not use.
    """

    scenario: str
    """The option of `scenario=` that Gymnasium takes by default."""
    metrics: Sequence[str]
    """Those of a report's tables, the reward first."""
    further_metrics: Sequence[str] = ()
    """Those that a run prints besides."""
    minor_metrics: Sequence[str] | None = None
    """If it is given, every metric but these is shown, whatever its name."""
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
    sections: str = "cloudsim_bridge.report.bars.sections"
    """`(ranking, by_reward, looks)` gives a study's charts and tables in a report."""
    overview: str | None = None
    """`(rankings, looks)` gives the charts that span its studies."""
    agent_files: Sequence[str] = ()
    """What its agents may leave in a run's folder."""
    file_suffix: str | None = None
    """With it, `scenario=FILE` means its default scenario with that `file`."""
    moved: Mapping[str, str] = field(default_factory=dict)
    """The present name of each `_target_` that a stored run may have by an earlier one."""

    def shown(self, metrics: Sequence[str], present: Sequence[str]) -> list[str]:
        """Those of the `metrics` that are `present`, and any other that is not a minor one."""
        hidden = (*metrics, *(present if self.minor_metrics is None else self.minor_metrics))
        return [name for name in metrics if name in present] + [
            n for n in present if n not in hidden
        ]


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
