"""Builds problems, runs the command, and finds the real traces."""

import dataclasses
import io
import os
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest

from cloudsim_bridge import Simulator, compose, evaluate, make_agent, make_problem

ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("cloudsim-bridge"))


BITBRAINS = (
    "Timestamp [ms];\tCPU cores;\tCPU usage [MHZ];\tCPU usage [%];\t"
    "Memory capacity provisioned [KB];\tMemory usage [KB]\n"
)


def write(name, text):
    """Returns the name."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def results_csv(folder, metric="reward"):
    return pl.read_csv(Path(folder, "results.csv"), infer_schema_length=None).filter(metric=metric)


def problem(*overrides):
    return make_problem(compose(overrides))


def summaries(*overrides, seeds=(0,)):
    config = compose(overrides)
    return evaluate(make_problem(config), make_agent(config), seeds)


def mean(metric, *overrides, seeds=(0,)):
    return np.mean([each[metric] for each in summaries(*overrides, seeds=seeds)])


def simulated(summary):
    return {name: value for name, value in summary.items() if name != "decision_ms"}


def cli(*arguments, **options):
    return subprocess.run(
        [COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=200, **options
    )


def agent_file(body):
    text = (
        "import time\nimport numpy as np\nfrom cloudsim_bridge import Agent\n\nclass Mine(Agent):\n"
    )
    Path("mine.py").write_text(f"{text}    def act(self, observation):\n        {body}\n")
    return "agent=mine.py"


def real_trace(name):
    """The traces are not ours to ship. CLOUDSIM_BRIDGE_DATA names a folder that holds them."""
    path = Path(os.environ.get("CLOUDSIM_BRIDGE_DATA", ROOT / "data"), name)
    if not path.exists():
        pytest.skip(f"{name} is not in CLOUDSIM_BRIDGE_DATA")
    return path


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def with_vms(base, *vms):
    """A placement problem whose VMs are (arrival_s, duration_s, type, ram_mb, CPU shares)."""
    arrival_s, duration_s, types, ram_mb, shares = zip(*vms, strict=True)
    lengths = np.array([len(each) for each in shares], np.int32)
    workload = {
        "arrival_s": np.array(arrival_s, float),
        "duration_s": np.array(duration_s, float),
        "vm_type": np.array(types, np.int32),
        "ram_mb": np.array(ram_mb, np.int32),
        "trace_begin": np.cumsum(lengths, dtype=np.int32) - lengths,
        "trace_length": lengths,
        "trace_offset": 0 * lengths,
    }
    cpu = np.concatenate(shares).astype(np.float32)
    return dataclasses.replace(
        base, draw=lambda rng: {**base.draw(rng), **workload}, constants={"cpu": cpu}
    )


class Logged(Simulator):
    """One environment that keeps its logs."""

    def __init__(self, problem, observe=(), action=""):
        self._text = defaultdict(bytes)
        super().__init__(problem, observe, action, 1, problem.logs, self._keep)

    def _keep(self, env, name, rows):
        self._text[name] += rows

    def log(self, name):
        return pl.read_csv(io.BytesIO(self._text[name]), infer_schema_length=None)


def program(name):
    if not shutil.which(name):
        assert not os.environ.get("CI"), f"CI must install {name}"
        pytest.skip(f"needs {name}")
    return shutil.which(name)


@contextmanager
def browser_page(path):
    """Offline. It fails on any error or dialog, and on a request for anything but the page."""
    from playwright.sync_api import sync_playwright

    quiet = ["gpu", "quic", "background-networking", "component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=[f"--disable-{each}" for each in quiet]
        )
        page = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}).new_page()
        trouble, requests = [], []
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, lambda happening: trouble.append(happening))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.absolute().as_uri())
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert not trouble and all(url.startswith(("data:", "file:")) for url in requests)
