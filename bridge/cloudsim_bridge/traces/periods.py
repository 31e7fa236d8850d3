"""Traces with a file for each VM, in a folder for each day or month."""

import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import BoundedSemaphore
from typing import TypeVar

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.files import File

T = TypeVar("T")

_FILES_IN_MEMORY = 16


def one_period(
    path: Path, files: Iterable[File], key: str, wanted: str | None, read: Callable[[File], T]
) -> tuple[dict[str, T], tuple[str, ...]]:
    """What `read` makes of each file of one folder, by name, and a note if there were others.

    The folder is the `wanted` one, or else the earliest. `key` is the setting that chooses it.
    """
    periods: set[str] = set()
    chosen, twice = wanted, None
    parsed: dict[str, Future[T]] = {}
    unparsed = BoundedSemaphore(_FILES_IN_MEMORY)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _FILES_IN_MEMORY)) as pool:
        for file in files:
            periods.add(period := file.name.parent.name)
            if wanted is None and (chosen is None or _order(period) < _order(chosen)):
                chosen, parsed, twice = period, {}, None
            if period == chosen:
                twice = file.name.name if file.name.name in parsed else twice
                unparsed.acquire()
                parsed[file.name.name] = pool.submit(read, file)
                parsed[file.name.name].add_done_callback(lambda _: unparsed.release())
    listing = ", ".join(filter(None, sorted(periods, key=_order)))
    if not periods:
        raise BridgeError(f"{path} holds no trace files; expected one for each VM")
    if not parsed:
        raise BridgeError(f"trace.{key} is {wanted}, but {path} has {listing}")
    if twice:
        raise BridgeError(f"{path} has two files named {twice}; give one {key}'s folder")
    notes = (f"{key} {chosen} of {listing}; trace.{key} chooses",) if len(periods) > 1 else ()
    return {name: each.result() for name, each in parsed.items()}, notes


def _order(period: str) -> tuple[bool, bool, list[int], str]:
    """Dates first, with 2013-9 before 2013-10. Files beside the folders come last."""
    numbers = [int(digits) for digits in re.findall(r"\d+", period)]
    return not re.fullmatch(r"[\d_-]+", period), not numbers, numbers, period
