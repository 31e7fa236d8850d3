"""GWA-T-12: one CSV file per VM."""

import os
from collections.abc import Iterable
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
    parsed: dict[str, Future[Samples]] = {}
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
    return align({vm: each.result() for vm, each in parsed.items()}, interval_s)


def _samples(name: PurePosixPath, data: bytes) -> Samples:
    time_s, cores, percent, provisioned, used = _columns(name, data)
    # As published they are seconds, whatever the header says; a copy may have made it true.
    time_s = np.where(time_s > LATEST_S, time_s / 1000, time_s)
    off = cores == 0
    memory = used / np.where(provisioned > 0, provisioned, np.nan)
    cpu = percent / 100
    cpu[off] = memory[off] = 0
    samples = Samples.of(time_s, cpu, memory)
    samples.repairs["rows repaired: a VM with no cores is off, and uses nothing"] = int(off.sum())
    return samples


def _columns(name: PurePosixPath, data: bytes) -> Iterable[np.ndarray]:
    from cloudsim_bridge.traces import published  # a cached trace needs neither Numba nor Polars

    if (columns := published.columns(data)) is not None:
        return columns
    from cloudsim_bridge.traces.sheet import Sheet

    sheet = Sheet.read(str(name), data, _COLUMNS, {})
    return [sheet.numbers(column, "a number") for column in _COLUMNS]
