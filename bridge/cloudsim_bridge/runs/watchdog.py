"""Ends a run whose agent is stuck."""

import signal
import threading
from collections.abc import Callable
from types import TracebackType
from typing import Any, Self

from cloudsim_bridge.errors import BridgeError


class Watchdog:
    """Acts if `fed` is not called for `timeout_s`, to within a tenth of that. None never acts.

    On the main thread it raises there. Any other thread cannot be stopped, so it calls `give_up`.
    """

    def __init__(self, timeout_s: float | None, give_up: Callable[[BridgeError], None]) -> None:
        self._timeout_s, self._give_up = timeout_s, give_up
        self._error = BridgeError(f"the agent took over timeout_s={timeout_s} for one decision")
        self._meals, self._done = 0, threading.Event()
        self._signals = threading.current_thread() is threading.main_thread() and hasattr(
            signal, "SIGALRM"
        )

    def __enter__(self) -> Self:
        if self._timeout_s is not None:
            if self._signals:
                self._handler = signal.signal(signal.SIGALRM, self._raise)
            threading.Thread(target=self._watch, args=(self._timeout_s,), daemon=True).start()
        return self

    def __exit__(self, kind: Any, error: Any, traceback: TracebackType | None) -> None:
        self._done.set()
        if self._timeout_s is not None and self._signals:
            signal.signal(signal.SIGALRM, self._handler)

    def fed(self) -> None:
        self._meals += 1

    def _watch(self, timeout_s: float) -> None:
        meals, hungry = self._meals, 0
        while hungry < 10 and not self._done.wait(timeout_s / 10):
            meals, hungry = self._meals, (hungry + 1 if meals == self._meals else 0)
        if self._done.is_set():
            return
        if self._signals:
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGALRM)
        else:
            self._give_up(self._error)

    def _raise(self, *frame: Any) -> None:
        raise self._error
