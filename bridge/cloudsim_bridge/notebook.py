"""`cb.load` and `cb.report`. Their libraries are slow to import, and so wait for the first call."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cloudsim_bridge.reports.build import Report
    from cloudsim_bridge.reports.frames import Results


def load(folder: str | PathLike[str]) -> "Results":
    """The runs under a folder, and their logs, as Polars data frames."""
    from cloudsim_bridge.reports.frames import load

    return load(Path(folder).expanduser())


def report(
    folder: str | PathLike[str],
    baseline: str | None = None,
    *,
    x: str | None = None,
    metrics: Sequence[str] = (),
    agents: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    figures: bool = True,
) -> "Report":
    """Does what `cloudsim-bridge report` does. The result, and each figure, shows in a notebook."""
    from cloudsim_bridge.reports.build import report
    from cloudsim_bridge.reports.selection import Selection

    metrics, agents = (n.split(",") if isinstance(n, str) else n for n in (metrics, agents))
    return report(
        Path(folder).expanduser(), baseline, Selection(x, metrics, agents, labels or {}, figures)
    )
