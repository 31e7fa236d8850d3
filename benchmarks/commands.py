"""Whole commands, from start to exit, with the peak memory of Python and the JVM together."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import yaml

from timing import race, table, timed

_COMMAND = str(Path(sys.executable).with_name("cloudsim-bridge"))
_ROOT = Path(__file__).parents[1]


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds, and megabytes."""
    began_s, peak = time.perf_counter(), 0
    with psutil.Popen(
        [_COMMAND, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as python:
        family = [python]
        while python.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = family if len(family) > 1 else [python, *python.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.02)
        assert python.returncode == 0, python.stderr.read()
    return time.perf_counter() - began_s, peak / 1e6


def runs() -> None:
    cases = [
        "agent=thr_mmt",
        "scenario=lars",
        "scenario=beloglazov trace.vms=1052 agent=lr_mmt",
        "scenario=sites agent=greenest scenario.boot_s=120 scenario.failures.mtbf_h=100",
        "agent=thr_mmt scenario.hosts=1000",
        "agent=thr_mmt scenario.hosts=10000",
    ]
    measure("run", "agent=thr_mmt", "scenario.intervals=3")  # so that Numba has compiled
    rows = []
    for case in cases:
        seconds, megabytes = measure("run", *case.split())
        rows.append((f"`run {case}`", f"{seconds:.1f}", f"{megabytes:,.0f}"))
    rows.append(("`./gradlew run`, with `serve agent=thr_mmt` waiting", f"{_served_s():.1f}", ""))
    table("Commands", ("", "s", "MB"), rows)


def start_up() -> None:
    rows = []
    for agent, modules in (("thr_mmt", "numpy, grpc, hydra, numba"), ("a2drl", "torch")):
        commands = {
            "run": [_COMMAND, "run", f"agent={agent}"],
            "import": [sys.executable, "-c", f"import {modules}"],
        }
        trials = {
            k: timed(partial(subprocess.run, v, check=True, capture_output=True))
            for k, v in commands.items()
        }
        run_s, import_s = race(trials, warm_up_s=0.1).values()
        rows.append(
            (f"`{agent}`", f"{run_s:.2f}", f"{modules}: {import_s:.2f}", f"{run_s / import_s:.1f}×")
        )
    table("A day, from command to exit", ("", "s", "importing, s", "ratio"), rows)


def sweeps() -> None:
    short = ("run", "-m", "agent=random", "scenario.intervals=1")
    few_s, many_s = (measure(*short, f"seed=range({jobs})")[0] for jobs in (5, 45))
    measure("run", "-m", "agent=random,first_fit", "log_hosts=true", "seed=0,1", "out=study")
    _multiply(Path("study"), 1000)
    rows = [
        ("a further job of a serial sweep", f"{(many_s - few_s) / 40:.2f}"),
        ("a report over 1,000 runs", f"{measure('report', 'study')[0]:.1f}"),
    ]
    table("Sweeps", ("", "s"), rows)


def _multiply(folder: Path, count: int) -> None:
    """Links the files of a few real runs into many, which differ in their seeds and weights."""
    originals = sorted(path.parent for path in folder.glob("*/summary.json"))
    for index in range(len(originals), count):
        source, copy = originals[index % len(originals)], folder / f"copy_{index}"
        copy.mkdir()
        for file in source.iterdir():
            if file.name != "config.yaml":
                (copy / file.name).hardlink_to(file)
        config = yaml.safe_load((source / "config.yaml").read_text())
        config["seed"], config["reward"]["alpha"] = index, 1 + index // 100
        (copy / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


def _served_s() -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        variables = os.environ | {"CLOUDSIM_BRIDGE_PORT": str(free.getsockname()[1])}
    with subprocess.Popen(
        [_COMMAND, "serve", "agent=thr_mmt"],
        env=variables,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            for _ in range(2):  # the first starts Gradle's daemon
                began_s = time.perf_counter()
                subprocess.run(
                    [_ROOT / "gradlew", "--quiet", "run"],
                    cwd=_ROOT,
                    env=variables,
                    check=True,
                    capture_output=True,
                )
            return time.perf_counter() - began_s
        finally:
            server.terminate()
