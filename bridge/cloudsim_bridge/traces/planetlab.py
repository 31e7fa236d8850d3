"""PlanetLab: a folder per day, and in it a file per VM with one percentage a line."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import Samples, align
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import existing, members
from cloudsim_bridge.traces.vm_traces import Split, VmTraces

_SAMPLE_S = 300
_NOT_TRACES = ("readme", "license", "licence")


@settings
class PlanetLab:
    name: str
    path: str
    split: Split
    day: str | None

    def vm_traces(self, interval_s: float) -> VmTraces:
        path = existing(self.path)
        options = ("planetlab", interval_s, self.day)
        return cached(path, options, lambda: self._parse(path, interval_s)).split(self.split)

    def _parse(self, path: Path, interval_s: float) -> VmTraces:
        days: dict[str, dict[PurePosixPath, bytes]] = defaultdict(dict)
        for name, data in members(path, lambda name: not name.name.lower().startswith(_NOT_TRACES)):
            days[name.parent.name][name] = data
        names = sorted(name for name in days if name.isdigit()) or sorted(days)
        if not names:
            raise BridgeError(f"{path} holds no files; expected one for each PlanetLab VM")
        day = self.day or names[0]
        if day not in names:
            raise BridgeError(f"trace.day is {day}, but {path} has {', '.join(names)}")
        vms = {name.name: _samples(name, data) for name, data in days[day].items()}
        traces = align(vms, interval_s)
        note = f"day {day} of {', '.join(names)}; trace.day chooses"
        return replace(traces, notes=(note, *traces.notes)) if len(names) > 1 else traces


def _samples(name: PurePosixPath, data: bytes) -> Samples:
    percents = []
    for number, line in enumerate(data.decode("utf-8-sig", "replace").splitlines(), 1):
        if not line.strip():
            continue
        try:
            percent = float(line.replace(",", "."))
        except ValueError:
            percent = -1
        if not 0 <= percent < np.inf:
            raise BridgeError(f'{name}, line {number}: cpu is "{line:.60}"; expected a percentage')
        percents.append(percent)
    return Samples.of(np.arange(len(percents)) * float(_SAMPLE_S), np.array(percents) / 100)
