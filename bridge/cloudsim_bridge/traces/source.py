"""The settings that every trace has."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import ClassVar

from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import existing
from cloudsim_bridge.traces.splits import Split
from cloudsim_bridge.traces.vm_traces import VmTraces


@settings
class Source:
    name: str
    split: Split

    usual_split: ClassVar[Split] = "all"
    """For a run that states none."""


@settings
class FileSource(Source):
    path: str

    def parsed(self, parse: Callable[[Path, float], VmTraces], interval_s: float) -> VmTraces:
        """All of the trace's VMs, from the cache if they are there."""
        path = existing(self.path)
        options = asdict(self) | {"split": None, "path": None}
        return cached(
            path,
            (parse.__qualname__, options, interval_s),
            VmTraces,
            lambda: parse(path, interval_s),
        )
