"""What a user has chosen for a report."""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports.entrants import Entrant
from cloudsim_bridge.reports.study import Study


@dataclass(frozen=True)
class Selection:
    x: str | None = None
    """The one swept setting to plot against."""
    metrics: Sequence[str] = ()
    agents: Sequence[str] = ()
    """By name or label, in the order in which to show them."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For agents, metrics and settings."""
    figures: bool = True

    def of(self, studies: Sequence[Study]) -> list[Study]:
        """With the chosen agents alone, under their new labels."""
        everyone = [e for study in studies for each in study.comparisons for e in each.entrants]
        agents = [name for each in everyone for name in (each.label, each.name)]
        metrics = [name for each in everyone for name in each.numbers]
        require_known("agent", self.agents, agents)
        require_known("metric", self.metrics, metrics)
        require_known("agent or metric", (n for n in self.labels if "." not in n), agents + metrics)
        kept = []
        for study in studies:
            comparisons = [replace(c, entrants=self._kept(c.entrants)) for c in study.comparisons]
            kept.append(replace(study, comparisons=[c for c in comparisons if c.entrants]))
        return [study for study in kept if study.comparisons]

    def place(self, entrant: Entrant) -> int:
        """In the chosen order; -1 if it is left out, and 0 for all if none were chosen."""
        places = (at for at, name in enumerate(self.agents) if name in entrant.names)
        return next(places, -1 if self.agents else 0)

    def _kept(self, entrants: Sequence[Entrant]) -> list[Entrant]:
        kept = [
            replace(each, label=self._label(each), former_label=each.label)
            for each in entrants
            if self.place(each) >= 0
        ]
        if len({each.label for each in kept}) < len(kept):
            raise BridgeError("labels gives two agents the same label")
        return kept

    def _label(self, entrant: Entrant) -> str:
        details = entrant.label.removeprefix(entrant.name)
        return self.labels.get(entrant.label, self.labels.get(entrant.name, entrant.name) + details)


def require_known(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    known = list(dict.fromkeys(known))
    for name in (each for each in names if each not in known):
        near = difflib.get_close_matches(name, known, n=1)
        hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(known) or 'none'}"
        raise BridgeError(f'the runs have no {kind} "{name}"; {hint}')
