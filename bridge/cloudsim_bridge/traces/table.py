"""A user's own table, of VM load or of jobs."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import existing, single
from cloudsim_bridge.traces.job_trace import JobLoad, JobTrace
from cloudsim_bridge.traces.source import FileSource
from cloudsim_bridge.traces.units import Unit
from cloudsim_bridge.traces.vm_traces import VmTraces


@settings
class Table(FileSource):
    """The readers are imported late, since a cached trace needs no Polars."""

    unit: Unit | None
    time_format: str | None
    member: str | None = None
    layout: Literal["long", "wide"] | None = None
    step_s: Positive = 300
    columns: dict[str, str | Literal[False] | None] = Field(default_factory=dict)

    def vm_traces(self, interval_s: float) -> VmTraces:
        return self.parsed(self._parse, interval_s).split(self.split, "table")

    def job_trace(self, load: JobLoad) -> JobTrace:
        """The jobs as they stand: they are not scaled to the `load`."""
        from cloudsim_bridge.traces.job_table import read_jobs

        return read_jobs(single(existing(self.path), self.member), self).split(self.split)

    def _parse(self, path: Path, interval_s: float) -> VmTraces:
        from cloudsim_bridge.traces.load_table import read_load

        return read_load(single(path, self.member), self, interval_s)
