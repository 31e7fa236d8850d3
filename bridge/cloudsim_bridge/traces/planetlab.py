"""PlanetLab and its like: a file for each VM, with its CPU, and perhaps memory, on each line."""

import re
from pathlib import Path

import numpy as np

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import Samples, align
from cloudsim_bridge.traces.files import File, members
from cloudsim_bridge.traces.number_rows import number_rows
from cloudsim_bridge.traces.periods import one_period
from cloudsim_bridge.traces.source import FileSource
from cloudsim_bridge.traces.units import Unit, in_another_unit, whole_of
from cloudsim_bridge.traces.vm_traces import VmTraces


@settings
class PlanetLab(FileSource):
    day: str | None
    unit: Unit | None = None
    step_s: Positive = 300

    def vm_traces(self, interval_s: float) -> VmTraces:
        return self.parsed(self._parse, interval_s).split(self.split, "planetlab", _owner)

    def _parse(self, path: Path, interval_s: float) -> VmTraces:
        files, notes = one_period(path, members(path), "day", self.day, _rows)
        widths = {rows.shape[1]: name for name, rows in files.items() if len(rows)}
        if len(widths) > 1:
            raise BridgeError(f"{path}: {widths[2]} has a memory column, but {widths[1]} has none")
        values = np.concatenate(
            [rows for rows in files.values() if len(rows)] or [np.empty((0, 1))]
        )
        kinds = zip(values.T, ("cpu", "memory"), strict=False)
        wholes = [whole_of(column, self.unit, f"{path}: {kind}") for column, kind in kinds]
        if in_another_unit(values / wholes):
            name = max(files, key=lambda name: files[name].max(initial=0))
            raise BridgeError(
                f"{path}: {name} has the value {files[name].max():g}; expected a "
                f"{self.unit or 'percent'} of the whole VM"
            )
        vms = {
            name: Samples.of(
                np.arange(len(rows)) * self.step_s, *(rows / wholes[: rows.shape[1]]).T
            )
            for name, rows in files.items()
        }
        return align(vms, interval_s, notes, self.step_s)


def _rows(file: File) -> np.ndarray:
    return number_rows(file, (1, 2), "a percentage of CPU, and one of memory on all lines or none")


def _owner(name: str) -> str:
    """The Google files are named vm_JOB_DAY, and a job is much the same on each of its days."""
    return re.sub(r"^(vm_\d+)_\d+(\.\w+)?$", r"\1", name)
