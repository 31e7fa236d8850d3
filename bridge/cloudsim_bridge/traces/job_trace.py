"""Jobs in order of arrival."""

import hashlib
from dataclasses import dataclass

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.splits import Split, marks_of_rows
from cloudsim_bridge.v1.agent_pb2 import LIMIT_JOBS


@dataclass(frozen=True)
class JobLoad:
    """What a scenario's fleet is sized for. A trace from another machine scales itself to it."""

    jobs_per_s: float
    mean_length: float
    base_mips: float


@dataclass(frozen=True)
class JobTrace:
    arrival_s: np.ndarray
    length: np.ndarray
    io: np.ndarray | None = None
    deadline_s: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    typeless: bool = False
    """Whether the jobs run as fast on a VM of either type."""
    unscaled: "JobTrace | None" = None
    """Where its times were scaled: the jobs as the file has them, with lengths in seconds."""
    lacks: tuple[str, ...] = ()
    """The columns that a table could have had."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.arrival_s) <= LIMIT_JOBS:
            raise BridgeError(
                f"the trace has {len(self.arrival_s):,} usable jobs; expected 1 to {LIMIT_JOBS:,}"
            )

    @property
    def checksum(self) -> str:
        columns = (self.arrival_s, self.length, self.io, self.deadline_s)
        return hashlib.sha256(b"".join(c.tobytes() for c in columns if c is not None)).hexdigest()

    def marks(self) -> np.ndarray:
        """A hash of each run of three jobs, as the file has them."""
        jobs = self.unscaled or self
        gaps = np.diff(jobs.arrival_s).round(3)
        lengths = (jobs.length[2:], jobs.length[1:-1], jobs.length[:-2])
        return marks_of_rows((gaps[1:], gaps[:-1], *lengths))

    def window(self, first: int, count: int) -> "JobTrace":
        """Consecutive jobs. A window that skips some starts its clock at its first."""
        rows = slice(first, first + count)
        return JobTrace(
            self.arrival_s[rows] - (self.arrival_s[first] if first else 0),
            self.length[rows],
            None if self.io is None else self.io[rows],
            None if self.deadline_s is None else self.deadline_s[rows],
            self.notes,
            self.typeless,
            lacks=self.lacks,
        )

    def split(self, split: Split) -> "JobTrace":
        """The earlier half is for training, and the later one for testing."""
        count, half = len(self.arrival_s), len(self.arrival_s) // 2
        spans = {"all": (0, count), "train": (0, half), "test": (half, count - half)}
        return self.window(*spans[split])
