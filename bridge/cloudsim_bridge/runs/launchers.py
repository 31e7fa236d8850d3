"""Hydra's launchers, whose workers on this machine end when the sweep does."""

import importlib.util
import os
import threading
import time
from functools import cache, partial

from cloudsim_bridge.errors import BridgeError

# For each word, Hydra's name for the launcher, and the extra that brings it.
_LAUNCHERS = {
    "joblib": ("joblib", "joblib"),
    "ray": ("ray", "ray"),
    "slurm": ("submitit_slurm", "submitit"),
    "submitit_local": ("submitit_local", "submitit"),
}
_POLL_S = 0.3


def hydra_launcher(word: str) -> str:
    """The override that chooses it."""
    if word not in _LAUNCHERS:
        raise BridgeError(f'there is no launcher "{word}"; there are {", ".join(_LAUNCHERS)}')
    name, extra = _LAUNCHERS[word]
    plugins = importlib.util.find_spec("hydra_plugins")
    if not (plugins and importlib.util.find_spec(f"hydra_plugins.hydra_{extra}_launcher")):
        raise BridgeError(
            f'launcher={word} needs an extra; in the checkout, run pip install ".[{extra}]"'
        )
    if word == "joblib":
        import joblib.parallel

        # At a worker's start, since one that never gets a job must end too.
        backend = partial(joblib.parallel.LokyBackend, initializer=partial(end_with, os.getpid()))
        joblib.register_parallel_backend("loky", backend)
    return f"hydra/launcher={name}"


@cache
def end_with(sweep_pid: int) -> None:
    """Ends this worker once that process has gone, however it went. Its JVM then follows."""
    import psutil

    def watch() -> None:
        try:
            sweep = psutil.Process(sweep_pid)
            while sweep.is_running() and sweep.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_S)
        except psutil.NoSuchProcess:
            pass
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
