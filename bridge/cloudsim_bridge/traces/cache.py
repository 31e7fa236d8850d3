"""Keeps the parsed form of a trace, so that it is read once."""

import contextlib
import hashlib
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from cloudsim_bridge.atomic import atomic_write
from cloudsim_bridge.identity.checksums import bridge_checksum
from cloudsim_bridge.storage import cache_folder
from cloudsim_bridge.traces.files import disk_files
from cloudsim_bridge.traces.vm_traces import VmTraces


def cached(path: Path, options: object, parse: Callable[[], VmTraces]) -> VmTraces:
    """What `parse` gives, which must depend only on the files at `path` and on `options`."""
    stats = [(str(file), file.stat()) for file in disk_files(path.absolute())]
    stamps = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
    stamp = _digest((bridge_checksum(), stamps))
    entry = cache_folder("traces") / f"{_digest((str(path.absolute()), options))}.npz"

    # The cache only saves time: a damaged entry is parsed again, and an unwritable one is not kept.
    damage = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with contextlib.suppress(*damage), entry.open("rb") as file, np.load(file) as saved:
        if saved["stamp"] == stamp:
            notes = tuple(saved["notes"].tolist())
            return VmTraces(saved["names"], saved["cpu"], saved.get("memory"), notes)
    traces = parse()
    arrays: dict = {"names": traces.names, "cpu": traces.cpu, "notes": np.array(traces.notes, str)}
    arrays |= {} if traces.memory is None else {"memory": traces.memory}
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(entry) as out:
            np.savez(out, stamp=stamp, **arrays)
    return traces


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
