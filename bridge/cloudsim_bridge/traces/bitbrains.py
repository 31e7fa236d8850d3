"""GWA-T-12: one CSV file per VM."""

import os
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from threading import BoundedSemaphore

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import LATEST_S, Samples, align
from cloudsim_bridge.traces.cache import cached
from cloudsim_bridge.traces.files import existing, members
from cloudsim_bridge.traces.vm_traces import Split, VmTraces

_FILES_IN_MEMORY = 16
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
    parsed: dict[str, Future[tuple[Samples, int]]] = {}
    unparsed = BoundedSemaphore(_FILES_IN_MEMORY)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _FILES_IN_MEMORY)) as pool:
        for name, data in members(
            path, lambda name: name.name.lower().endswith((".csv", ".csv.gz"))
        ):
            if name.stem in parsed:
                raise BridgeError(
                    f"{path} has two files named {name.name}; give one month's folder"
                )
            unparsed.acquire()
            parsed[name.stem] = pool.submit(_samples, name, data)
            parsed[name.stem].add_done_callback(lambda _: unparsed.release())
    if not parsed:
        raise BridgeError(f"{path} holds no .csv files; expected one for each Bitbrains VM")
    off = sum(each.result()[1] for each in parsed.values())
    repairs = Counter({"rows repaired: a VM with no cores is off, and uses nothing": off})
    return align({vm: each.result()[0] for vm, each in parsed.items()}, interval_s, repairs)


def _samples(name: PurePosixPath, data: bytes) -> tuple[Samples, int]:
    """A file's rows, and how many of them say that the VM is off."""
    from cloudsim_bridge.traces.sheet import Sheet  # a cached trace needs no Polars

    sheet = Sheet.read(str(name), data, _COLUMNS, {})
    time_s, cores, percent, provisioned, used = (sheet.numbers(c, "a number") for c in _COLUMNS)
    # As published they are seconds, whatever the header says; a copy may have made it true.
    time_s = np.where(time_s > LATEST_S, time_s / 1000, time_s)
    off = cores == 0
    memory = used / np.where(provisioned > 0, provisioned, np.nan)
    return Samples(time_s, np.where(off, 0, percent / 100), np.where(off, 0, memory)), int(
        off.sum()
    )
