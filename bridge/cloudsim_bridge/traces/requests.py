"""The requests for VMs that a datacenter had, in order of arrival."""

import hashlib
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.splits import Split, marks_of_rows
from cloudsim_bridge.v1.agent_pb2 import LIMIT_JOBS

MAX_FRAGMENTS = 80_000_000
"""They must fit in one message."""
MB_PER_GB = 1024

_LONGEST_S = 2**29  # 17 years
_SHOWN_NAMES = 10
_NOT_BY_VM = ("cpu", "until_s", "notes", "end_s", "start_s")


@dataclass(frozen=True)
class Requests:
    id: np.ndarray  # the trace's own whole numbers, or else the row's
    name: np.ndarray  # UTF-8 bytes
    created_s: np.ndarray
    deleted_s: np.ndarray  # infinite for a VM that still runs
    cores: np.ndarray
    ram_mb: np.ndarray
    batch: np.ndarray  # -1 for none
    core_mips: np.ndarray  # NaN where the trace does not say
    mean_share: np.ndarray
    load_begin: np.ndarray  # its fragments in the next two, if it has any
    load_length: np.ndarray
    cpu: np.ndarray  # [fragments] float32 shares
    until_s: np.ndarray  # [fragments], from the VM's start
    notes: tuple[str, ...] = ()
    end_s: float | None = None
    """Where the record stops, if that is before its last event."""
    start_s: float | None = None
    """Its time 0 in seconds from 1970, where the trace has dates."""

    @classmethod
    def of(
        cls, id: np.ndarray, created_s: np.ndarray, notes: tuple[str, ...] = (), **given: Any
    ) -> "Requests":
        """From rows in any order. The clock starts with the first."""
        count = len(id)
        if not 1 <= count <= LIMIT_JOBS:
            raise BridgeError(f"the trace has {count:,} requests; expected 1 to {LIMIT_JOBS:,}")
        absent = {"batch": -1, "core_mips": np.nan, "mean_share": 1.0, "load_begin": 0}
        columns: dict[str, Any] = {name: np.full(count, value) for name, value in absent.items()}
        columns |= {"load_length": np.zeros(count, int), "name": np.zeros(count, "S1")}
        columns |= {"cpu": np.empty(0, np.float32), "until_s": np.empty(0), **given}
        first_s = created_s.min()
        times_s = {"created_s": created_s - first_s, "deleted_s": columns["deleted_s"] - first_s}
        if max(each[np.isfinite(each)].max(initial=0) for each in times_s.values()) > _LONGEST_S:
            raise BridgeError("the trace spans over 17 years; are its times in milliseconds?")
        # On binary grids, sums are exact: a VM that ends as another begins always makes room.
        columns |= {name: np.round(each * 2**24) / 2**24 for name, each in times_s.items()}
        columns["cores"] = np.maximum(np.floor(columns["cores"] * 2.0**32), 1) / 2**32
        columns["ram_mb"] = np.maximum(1, np.ceil(np.round(columns["ram_mb"], 6)))
        whole = cls(id=id, notes=notes, **columns)
        whole = whole.rows(np.argsort(whole.created_s, kind="stable"))
        return whole.noting(whole.lifetime_s == 0, "end as they begin, and so need no host")

    @property
    def lifetime_s(self) -> np.ndarray:
        return self.deleted_s - self.created_s

    @property
    def checksum(self) -> str:
        digest = hashlib.sha256(np.array([self.end_s, self.start_s], float).tobytes())
        for name in (each.name for each in fields(self)):
            if isinstance(values := getattr(self, name), np.ndarray) and name != "name":
                digest.update(np.ascontiguousarray(values).data)
        return digest.hexdigest()

    def rows(self, chosen: np.ndarray | slice) -> "Requests":
        names = (each.name for each in fields(self) if each.name not in _NOT_BY_VM)
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})

    def between(self, start_s: float, end_s: float | None) -> "Requests":
        """Those created in this span, on a clock that starts with it."""
        first, end = np.searchsorted(self.created_s, [start_s, np.inf if end_s is None else end_s])
        part, end_s = self.rows(slice(first, end)), self.end_s if end_s is None else end_s
        return replace(
            part,
            created_s=part.created_s - start_s,
            deleted_s=part.deleted_s - start_s,
            start_s=None if self.start_s is None else self.start_s + start_s,
            end_s=None if end_s is None else end_s - start_s,
        )

    def split(self, split: Split) -> "Requests":
        """The earlier half is for training, and the later one for testing."""
        middle_s = float(self.created_s[len(self.id) // 2])
        if split != "all" and not middle_s:
            raise BridgeError("half of the requests come at once; set trace.split=all")
        spans = {"train": (0, middle_s), "test": (middle_s, None)}
        return self.between(*spans[split]) if split in spans else self

    def noting(self, rows: np.ndarray, what: str) -> "Requests":
        """With a note that counts these rows, and names the first of them."""
        if not rows.any():
            return self
        shown = np.flatnonzero(rows)[:_SHOWN_NAMES]
        names = ", ".join(self.name[row].decode() or str(self.id[row]) for row in shown)
        more = ", …" * int(rows.sum() > _SHOWN_NAMES)
        return replace(self, notes=(*self.notes, f"{rows.sum():,} VMs {what}: {names}{more}"))

    def marks(self) -> np.ndarray:
        """A hash of each run of three requests."""
        own = (self.id.astype(float), self.lifetime_s.round(3), self.cores)
        return marks_of_rows(each[k : len(each) - 2 + k] for each in own for k in range(3))
