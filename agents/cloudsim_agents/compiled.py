"""Numba's two decorators as the agents use them."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import register_jitable

from cloudsim_bridge import cache_folder, checksums

_NUMBA: Any = numba.config

inner: Callable[[Any], Any] = register_jitable(
    error_model="numpy", fastmath={"contract", "nsz", "arcp"}, _nrt=False
)
"""For a function that only compiled code calls. It gets no wrapper, and may not allocate.

Callers wrap constants in `np.int64`, or Numba would compile it anew for each constant.
"""


def entry(function: Any) -> Any:
    """For a function that Python calls."""
    folder, theirs = _cache(_sources(function)), _NUMBA.CACHE_DIR
    _NUMBA.CACHE_DIR = folder  # read once, as the function is decorated
    try:
        return numba.njit(cache=bool(folder), error_model="numpy")(function)
    finally:
        _NUMBA.CACHE_DIR = theirs


def _sources(function: Any) -> Path:
    """The folder of its environment's agents."""
    root, file = Path(__file__).parent, Path(function.__code__.co_filename)
    return next((each for each in file.parents if each.parent == root), file.parent)


@cache
def _cache(sources: Path) -> str:
    """For this state of all these sources, or "" if none can be written.

    By itself, Numba renews a cached function only when that function's own file changes.
    """
    name, beside = f"numba-{checksums.code_checksum(sources)[:16]}", sources / "__pycache__"
    for stale in set(beside.glob("numba-*")) - {beside / name}:
        shutil.rmtree(stale, ignore_errors=True)
    for root in filter(None, (_NUMBA.CACHE_DIR, beside, cache_folder("numba"))):
        with contextlib.suppress(OSError):
            Path(root, name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=Path(root, name)).close()
            return str(Path(root, name))
    return ""
