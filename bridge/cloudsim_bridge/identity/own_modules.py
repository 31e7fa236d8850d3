"""Gives an agent's file the modules beside it, and keeps them from every other agent."""

import importlib
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from cloudsim_bridge.identity.sources import is_own

_lock = threading.Lock()


class OwnModules:
    """Each instance imports them afresh, so neither an edit nor a module's state goes unnoticed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._search_path = folder, [str(folder)]
        self._modules: dict[str, ModuleType] = {}

    @contextmanager
    def installed(self) -> Iterator[None]:
        with _lock:
            beside = {path.name.removesuffix(".py") for path in self._folder.glob("*")}
            namesakes = [
                n for n in sys.modules.copy() if n.partition(".")[0] in beside or n in self._modules
            ]
            theirs = {n: sys.modules.pop(n) for n in namesakes if is_own(sys.modules.get(n))}
            known, their_path = set(sys.modules), sys.path.copy()
            sys.modules.update(self._modules)
            sys.path[:0] = self._search_path
            importlib.invalidate_caches()
        try:
            yield
        finally:
            with _lock:
                new = [n for n in sys.modules.keys() - known if is_own(sys.modules.get(n))]
                self._modules |= {name: sys.modules.pop(name) for name in new}
                sys.modules.update(theirs)
                added = [each for each in sys.path if each not in (*their_path, *self._search_path)]
                self._search_path = [*added, *self._search_path]
                for entry in self._search_path:
                    if entry in sys.path:
                        sys.path.remove(entry)
