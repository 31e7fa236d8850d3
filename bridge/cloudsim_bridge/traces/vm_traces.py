"""The load of many VMs on one clock."""

import hashlib
import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from cloudsim_bridge.errors import BridgeError

Split = Literal["all", "train", "test"]

MAX_SAMPLES = 200_000_000
"""VMs × intervals. Their shares must fit in one message."""


@dataclass(frozen=True)
class VmTraces:
    names: np.ndarray  # [vms], sorted
    cpu: np.ndarray  # [vms, intervals] float32 shares; NaN before and after a VM's own span
    memory: np.ndarray | None  # likewise
    notes: tuple[str, ...] = ()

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
            memory=None if self.memory is None else self.memory[rows],
            notes=(*self.notes, f"{(~rows).sum():,} of {len(rows):,} VMs left out: {why_not}"),
        )

    def split(self, split: Split) -> "VmTraces":
        """About half of the VMs. The name alone decides, whichever other VMs or days are there."""
        if split == "all":
            return self
        test = np.array([hashlib.sha256(name.encode()).digest()[0] % 2 for name in self.names]) == 1
        return self.keep(test == (split == "test"), f"they are not in trace.split={split}")
