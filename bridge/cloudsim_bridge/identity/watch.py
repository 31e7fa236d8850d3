"""Notes what a user's agent reads while its code runs, through Python's audit events."""

import contextlib
import importlib.util
import os
import sys
import threading
import traceback
from functools import cache
from pathlib import Path
from typing import Any

from cloudsim_bridge.identity.checksums import path_checksum
from cloudsim_bridge.identity.inputs import OUTPUT
from cloudsim_bridge.identity.sources import is_installed

_UNSEEN = {
    **dict.fromkeys(["socket.connect", "socket.sendto"], "uses the network"),
    **dict.fromkeys(
        ["subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"], "starts a process"
    ),
    **dict.fromkeys(
        ["_thread.start_new_thread", "_thread.start_joinable_thread"], "starts a thread"
    ),
    "sqlite3.connect": "opens a database",
}
_EVENTS = {"open", "os.listdir", "os.scandir", *_UNSEEN}
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/")

_thread = threading.local()


class Watch:
    """A context in which this thread's reads are the agent's."""

    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        """The checksum that each had when the agent first read it."""
        self.unseen: str | None = None
        """How the agent may have read something else."""
        _install()

    def __enter__(self) -> None:
        self._outer, _thread.watch = getattr(_thread, "watch", None), self

    def __exit__(self, *failure: object) -> None:
        _thread.watch = self._outer

    def read(self, path: Path) -> None:
        if str(path) not in self.files:
            self.files[str(path)] = path_checksum(path)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        frames = [frame.f_code for frame, _ in traceback.walk_stack(sys._getframe(2))]
        if any(
            code.co_name == "<module>" and is_installed(code.co_filename) for code in _inner(frames)
        ):
            return  # a library is being imported
        if event in _UNSEEN:
            self.unseen = self.unseen or _UNSEEN[event]
            return
        if isinstance(arguments[0], int):
            return
        path = Path(os.fsdecode(arguments[0] or ".")).absolute()
        if is_installed(str(path)) or str(path).startswith(_SYSTEM):
            return
        if event != "open":
            if "importlib" not in frames[0].co_filename:
                self.read(path)
        elif "__pycache__" in path.parts or ".nb" in path.name:
            self._drop_if_stale(path)
        elif arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            self.files.setdefault(str(path), OUTPUT)
        else:
            self.read(path)

    def _drop_if_stale(self, cached: Path) -> None:
        """Python misses an edit within the second, and Numba one in another file."""
        with contextlib.suppress(OSError, ValueError):
            if cached.suffix == ".pyc":
                sources = [Path(importlib.util.source_from_cache(str(cached)))]
                self.read(sources[0])
            else:
                sources = [Path(name) for name, value in self.files.items() if value != OUTPUT]
                stems = tuple(f"{each.stem}." for each in sources if each.suffix == ".py")
                if cached.suffix != ".nbi" or not cached.name.startswith(stems):
                    return
            made_ns = cached.stat().st_mtime_ns
            if any(each.is_file() and each.stat().st_ctime_ns >= made_ns for each in sources):
                cached.unlink()


def _inner(frames: list[Any]) -> list[Any]:
    """Those below the bridge's call of the agent."""
    bridge = str(Path(__file__).parents[1])
    ours = (at for at, code in enumerate(frames) if code.co_filename.startswith(bridge))
    return frames[: next(ours, len(frames))]


@cache
def _install() -> None:
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and (watch := getattr(_thread, "watch", None)):
        _thread.watch = None  # its own reads are not the agent's
        try:
            watch._note(event, arguments)
        finally:
            _thread.watch = watch
