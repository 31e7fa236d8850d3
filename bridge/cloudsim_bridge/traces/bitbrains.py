"""GWA-T-12: one CSV file per VM."""

from collections import Counter
from pathlib import Path, PurePosixPath

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import Samples, align
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import existing, members
from cloudsim_bridge.traces.vm_traces import Split, VmTraces

_COLUMNS = {
    "Timestamp [ms]": ["timestampms", "timestamp"],
    "CPU cores": ["cpucores"],
    "CPU usage [%]": ["cpuusage%"],
    "Memory capacity provisioned [KB]": ["memorycapacityprovisionedkb"],
    "Memory usage [KB]": ["memoryusagekb"],
}


@settings
class Bitbrains:
    name: str
    path: str
    split: Split

    def vm_traces(self, interval_s: float) -> VmTraces:
        path = existing(self.path)
        options = ("bitbrains", interval_s)
        return cached(path, options, lambda: _parse(path, interval_s)).split(self.split)


def _parse(path: Path, interval_s: float) -> VmTraces:
    vms: dict[str, Samples] = {}
    repairs: Counter[str] = Counter()
    for name, data in members(path, lambda name: name.name.lower().endswith((".csv", ".csv.gz"))):
        if name.stem in vms:
            raise BridgeError(f"{path} has two files named {name.name}; give one month's folder")
        vms[name.stem] = _samples(name, data, repairs)
    if not vms:
        raise BridgeError(f"{path} holds no .csv files; expected one for each Bitbrains VM")
    return align(vms, interval_s, repairs)


def _samples(name: PurePosixPath, data: bytes, repairs: Counter[str]) -> Samples:
    from cloudsim_bridge.traces.sheet import Sheet  # a cached trace needs no Polars

    sheet = Sheet.read(str(name), data, _COLUMNS, {})
    # The timestamps are seconds, whatever the header says.
    time_s, cores, percent, provisioned, used = (sheet.numbers(c, "a number") for c in _COLUMNS)
    off = cores == 0
    repairs["rows repaired: a VM with no cores is off, and uses nothing"] += int(off.sum())
    memory = used / np.where(provisioned > 0, provisioned, np.nan)
    return Samples(time_s, np.where(off, 0, percent / 100), np.where(off, 0, memory))
