"""The load of many VMs on one clock."""

import hashlib
import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.splits import Split, in_test_half, marks_of

MAX_SAMPLES = 200_000_000
"""VMs × intervals. Their shares must fit in one message."""

_MARKED_INTERVALS = 48
_TELLING_VALUES = 8  # fewer distinct ones, and unrelated VMs may have the same load


@dataclass(frozen=True)
class VmTraces:
    names: np.ndarray  # [vms], sorted
    cpu: np.ndarray  # [vms, intervals] float32 shares; NaN before and after a VM's own span
    memory: np.ndarray | None  # likewise
    notes: tuple[str, ...] = ()
    owners: np.ndarray | None = None
    """[vms]: names that no other data set has. Traces of one owner stay on one side of a split."""

    @cached_property
    def starts(self) -> np.ndarray:
        return np.isnan(self.cpu).argmin(axis=1)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([np.count_nonzero(row >= 0) for row in self.cpu])

    @property
    def mean_cpu(self) -> np.ndarray:
        # Row by row, as elsewhere here: a temporary of the whole would not fit the CPU's cache.
        return np.array([np.fmax(row, 0).sum() for row in self.cpu]) / self.lengths

    @property
    def checksum(self) -> str:
        """Of the values, so a folder and its archive have the same."""
        digest = hashlib.sha256(repr(self.cpu.shape).encode())
        for row in itertools.chain(self.cpu, () if self.memory is None else self.memory):
            digest.update(np.fmax(row, -1).data)  # a NaN has many spellings
        return digest.hexdigest()

    def keep(self, rows: np.ndarray, why_not: str) -> "VmTraces":
        """Keeps the VMs that `rows` marks, and notes why the others are left out."""
        if rows.all():
            return self
        if not rows.any():
            raise BridgeError(f"none of the trace's {len(rows)} VMs is left: {why_not}")
        return replace(
            self,
            names=self.names[rows],
            cpu=self.cpu[rows],
            owners=None if self.owners is None else self.owners[rows],
            memory=None if self.memory is None else self.memory[rows],
            notes=(*self.notes, f"{(~rows).sum():,} of {len(rows):,} VMs left out: {why_not}"),
        )

    def split(self, split: Split, data_set: str, owner: Callable[[str], str] = str) -> "VmTraces":
        """About half of the VMs. The `owner` of a name alone decides, whatever else is there."""
        owners = [owner(name) for name in self.names]
        whole = replace(self, owners=np.array([f"{data_set}/{each}" for each in owners]))
        if split == "all":
            return whole
        test = np.array([in_test_half(each) for each in owners])
        return whole.keep(test == (split == "test"), f"they are not in trace.split={split}")

    def marks(self) -> np.ndarray:
        """Of each VM's owner, which holds over days, and its first load, which outlasts a name."""
        spans = zip(self.cpu, self.starts, np.minimum(self.lengths, _MARKED_INTERVALS), strict=True)
        loads = [(row[start : start + length] * 1000).round() for row, start, length in spans]
        telling = [load.tobytes() for load in loads if len(np.unique(load)) >= _TELLING_VALUES]
        owners = () if self.owners is None else self.owners
        return marks_of([*(owner.encode() for owner in owners), *telling])
