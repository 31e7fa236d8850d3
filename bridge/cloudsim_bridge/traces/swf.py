"""The Standard Workload Format of the Parallel Workloads Archive."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import content, existing
from cloudsim_bridge.traces.job_trace import JobLoad, JobTrace
from cloudsim_bridge.traces.vm_traces import Split

_FIELDS = 18
# Job number, submit time, run time, user and executable.
_USED = (0, 1, 3, 11, 13)


@settings
class Swf:
    name: str
    path: str
    split: Split
    deadline_factor: Positive

    def job_trace(self, load: JobLoad) -> JobTrace:
        """Keeps the shape of the arrivals and run times, and scales their means to the `load`."""
        rows = _rows(existing(self.path))
        usable = (rows[:, 1] >= 0) & (rows[:, 2] > 0)
        dropped = f"{(~usable).sum():,} rows dropped: they have no submit time or no run time"
        rows = rows[usable]
        number, submit_s, run_s, user, executable = rows[np.argsort(rows[:, 1], kind="stable")].T
        # The format has no job types. One program, or else one user, always gets the same.
        owner = np.where(executable >= 0, executable, np.where(user >= 0, user, number))
        notes = () if usable.all() else (dropped,)
        jobs = JobTrace(submit_s, run_s, owner % 2 == 1, notes=notes).split(self.split)
        since_first_s = jobs.arrival_s - jobs.arrival_s[0]
        span_s = (len(since_first_s) - 1) / load.jobs_per_s
        length = jobs.length * (load.mean_length / jobs.length.mean())
        return replace(
            jobs,
            arrival_s=since_first_s * (span_s / (since_first_s[-1] or 1)),
            length=length,
            deadline_s=self.deadline_factor * np.maximum(length, load.mean_length) / load.base_mips,
        )


def _rows(path: Path) -> np.ndarray:
    rows = []
    for number, line in enumerate(content(path).decode("utf-8-sig", "replace").splitlines(), 1):
        fields = line.partition(";")[0].split()
        if not fields:
            continue
        try:
            row = [float(fields[index]) for index in _USED] if len(fields) == _FIELDS else []
        except ValueError:
            row = []
        if not row or not all(map(math.isfinite, row)):
            raise BridgeError(
                f'{path}, line {number}: found "{line.strip():.60}"; expected {_FIELDS} numbers, '
                "or a comment after a semicolon"
            )
        rows.append(row)
    return np.array(rows).reshape(-1, len(_USED))
