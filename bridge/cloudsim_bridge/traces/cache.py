"""Keeps the parsed form of a trace, so that it is read once."""

import contextlib
import hashlib
import zipfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from cloudsim_bridge.atomic import atomic_write
from cloudsim_bridge.identity.checksums import bridge_checksum
from cloudsim_bridge.storage import cache_folder
from cloudsim_bridge.traces.files import disk_files

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


T = TypeVar("T", bound="DataclassInstance")


def cached(path: Path, options: object, kind: type[T], parse: Callable[[], T]) -> T:
    """What `parse` gives, which must depend only on the files at `path` and on `options`.

    `kind` is a dataclass of arrays and numbers, any of which may be None, and of `notes`.
    """
    stats = [(str(file), file.stat()) for file in disk_files(path.absolute())]
    stamps = [(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in stats]
    stamp = _digest((bridge_checksum(), stamps))
    entry = cache_folder("traces") / f"{_digest((str(path.absolute()), options))}.npz"
    names = [each.name for each in fields(kind)]

    # The cache only saves time: a damaged entry is parsed again, and an unwritable one is not kept.
    damage = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)
    with contextlib.suppress(*damage), entry.open("rb") as file, np.load(file) as saved:
        if saved["stamp"] == stamp:
            kept = {name: saved[name][()] if name in saved else None for name in names}
            return kind(**kept | {"notes": tuple(saved["notes"].tolist())})
    traces = parse()
    arrays: dict[str, Any] = {n: v for n in names if (v := getattr(traces, n)) is not None}
    with contextlib.suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(entry) as out:
            np.savez(out, stamp=stamp, **arrays)
    return traces


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
