"""Ends a run whose agent is stuck, or whose simulator has died while the agent thinks."""

import signal
import threading
import time
from typing import Any, Self

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.wire.listener import DROPPED
from cloudsim_bridge.wire.simulator import Simulator

_TICK_S = 0.5
# Ignored by default, so one that comes late does no harm. Alarms and Slurm use other signals.
_SIGNAL = getattr(signal, "SIGURG", None)


class Watchdog:
    """Acts if `fed` is not called for `timeout_s`, to within a tenth of that, or the line is dead.

    On the main thread it raises there. Any other cannot be stopped, so it closes the simulator.
    """

    def __init__(self, simulator: Simulator, timeout_s: float | None) -> None:
        self._simulator, self._timeout_s = simulator, timeout_s
        self._signal = _SIGNAL if threading.current_thread() is threading.main_thread() else None
        self._error: BridgeError | None = None
        self._done = threading.Event()
        self.fed()

    def __enter__(self) -> Self:
        if self._signal:
            self._handler = signal.signal(self._signal, self._raise)
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._done.set()
        if self._signal:
            signal.signal(self._signal, self._handler or signal.SIG_DFL)

    def fed(self) -> None:
        self._fed_at_s = time.monotonic()

    def _watch(self) -> None:
        timeout_s = self._timeout_s or float("inf")
        while not self._done.wait(min(_TICK_S, timeout_s / 10)):
            if time.monotonic() - self._fed_at_s > timeout_s:
                return self._stop(f"the agent took over timeout_s={timeout_s} for one decision")
            # A step that is under way notices by itself, and gets a moment to do so.
            if not self._simulator.is_connected() and not self._done.wait(_TICK_S):
                return self._stop(DROPPED)

    def _stop(self, reason: str) -> None:
        self._error = BridgeError(reason)
        if self._signal:
            signal.pthread_kill(threading.main_thread().ident or 0, self._signal)
        else:
            self._simulator.close(self._error)

    def _raise(self, *frame: Any) -> None:
        if self._error and not self._done.is_set():
            raise self._error
