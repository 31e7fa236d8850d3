"""GWA-T-12 Bitbrains and GWA-T-13 Materna: one table for each VM."""

from pathlib import Path, PurePosixPath
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.align import LATEST_S, Samples, align
from cloudsim_bridge.traces.columns import Column, Named
from cloudsim_bridge.traces.files import File, members
from cloudsim_bridge.traces.periods import one_period
from cloudsim_bridge.traces.source import FileSource
from cloudsim_bridge.traces.splits import Split
from cloudsim_bridge.traces.vm_traces import VmTraces

_COLUMNS = {
    "time": Column("timestampms timestamp"),
    "cores": Column("cpucores"),
    "cpu": Column("cpuusage%"),
    "memory_provisioned": Column("memorycapacityprovisionedkb"),
    "memory_used": Column("memoryusagekb"),
}


@settings
class Bitbrains(FileSource):
    month: str | None = None
    time_format: str | None = None
    columns: dict[str, str | Literal[False] | None] = Field(default_factory=dict)

    # The shipped agents and rules were fitted to the other half.
    usual_split: ClassVar[Split] = "test"

    def vm_traces(self, interval_s: float) -> VmTraces:
        return self.parsed(self._parse, interval_s).split(self.split, "bitbrains")

    def _parse(self, path: Path, interval_s: float) -> VmTraces:
        files = members(path, (".csv", ".tsv", ".xlsx", ".parquet"))
        vms, notes = one_period(path, files, "month", self.month, self._samples)
        named = {PurePosixPath(name).stem: samples for name, samples in vms.items()}
        return align(named, interval_s, notes)

    def _samples(self, file: File) -> Samples:
        from cloudsim_bridge.traces.table_file import read_table  # a cached trace needs no Polars

        sheet = read_table(file, Named(_COLUMNS, self.columns))
        time_s = sheet.times_s("time", self.time_format, epoch=True)
        # As published they are seconds, whatever the header says; a copy may have made it true.
        time_s = np.where(time_s > LATEST_S, time_s / 1000, time_s)
        off = sheet.numbers("cores", "a number") == 0
        cpu = sheet.numbers("cpu", "a percentage", suffix="%") / 100
        provisioned = sheet.numbers("memory_provisioned", "a number")
        memory = sheet.numbers("memory_used", "a number") / np.where(
            provisioned > 0, provisioned, np.nan
        )
        cpu[off] = memory[off] = 0
        samples = Samples.of(time_s, cpu, memory)
        samples.repairs["rows repaired: a VM with no cores is off, and uses nothing"] = int(
            off.sum()
        )
        return samples
