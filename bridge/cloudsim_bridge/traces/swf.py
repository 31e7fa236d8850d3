"""The Standard Workload Format of the Parallel Workloads Archive."""

from dataclasses import replace

import numpy as np

from cloudsim_bridge.bounds import Positive
from cloudsim_bridge.settings import settings
from cloudsim_bridge.traces.files import existing, single
from cloudsim_bridge.traces.job_trace import JobLoad, JobTrace
from cloudsim_bridge.traces.number_rows import number_rows
from cloudsim_bridge.traces.source import FileSource

_FIELDS = 18
_NUMBER, _SUBMIT, _RUN, _STATUS, _USER, _EXECUTABLE = 0, 1, 3, 10, 11, 13
_PARTIAL, _CANCELLED = (2, 3, 4), 5
# Times are rounded to whole seconds, so a run time of 0 lies between 0 and twice this.
_BRIEFEST_S = 0.25


@settings
class Swf(FileSource):
    deadline_factor: Positive
    member: str | None = None

    def job_trace(self, load: JobLoad) -> JobTrace:
        """Keeps the shape of the arrivals and run times, and scales their means to the `load`."""
        file = single(existing(self.path), self.member)
        what = f"{_FIELDS} numbers, or a comment after a semicolon"
        rows, notes = _jobs(number_rows(file, [_FIELDS], what, least=-np.inf))
        rows = rows[np.argsort(rows[:, _SUBMIT], kind="stable")]
        number, submit_s, run_s, user, executable = rows.T[
            [_NUMBER, _SUBMIT, _RUN, _USER, _EXECUTABLE]
        ]
        # The format has no job types. One program, or else one user, always gets the same.
        owner = np.where(executable >= 0, executable, np.where(user >= 0, user, number))
        jobs = JobTrace(submit_s, run_s, owner % 2 == 1, notes=notes).split(self.split)
        since_first_s = jobs.arrival_s - jobs.arrival_s[0]
        span_s = (len(since_first_s) - 1) / load.jobs_per_s
        length = jobs.length * (load.mean_length / jobs.length.mean())
        return replace(
            jobs,
            arrival_s=since_first_s * (span_s / (since_first_s[-1] or 1)),
            length=length,
            unscaled=jobs,
            deadline_s=self.deadline_factor * np.maximum(length, load.mean_length) / load.base_mips,
        )


def _jobs(rows: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """A row for each job that ran, and notes on the others.

    A job that was swapped out has a line for each of its parts, and usually one that sums them up.
    """
    partial = np.isin(rows[:, _STATUS], _PARTIAL)
    whole, parts = rows[~partial], rows[partial]
    parts = parts[~np.isin(parts[:, _NUMBER], whole[:, _NUMBER])]
    _, first, job = np.unique(parts[:, _NUMBER], return_index=True, return_inverse=True)
    summed = parts[first]
    summed[:, _RUN] = np.bincount(job, np.maximum(parts[:, _RUN], 0))
    jobs = np.vstack([whole, summed])
    brief = (jobs[:, _RUN] == 0) & (jobs[:, _STATUS] != _CANCELLED)
    jobs[brief, _RUN] = _BRIEFEST_S
    usable = (jobs[:, _SUBMIT] >= 0) & (jobs[:, _RUN] > 0)
    counts = {
        "rows dropped: they have no submit time, or never ran": (~usable).sum(),
        "rows merged: they are parts of another row's job": len(rows) - len(jobs),
        f"rows repaired: a run time of 0 counts as {_BRIEFEST_S} s": (brief & usable).sum(),
    }
    return jobs[usable], tuple(f"{count:,} {what}" for what, count in counts.items() if count)
