import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Two workers share two cores, where torch's idle threads would spin.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CLOUDSIM_BRIDGE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def same_draws():
    if torch := sys.modules.get("torch"):
        torch.manual_seed(0)


@pytest.fixture
def start(monkeypatch):
    """Starts processes that share a free port and a home folder, and ends them."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("CLOUDSIM_BRIDGE_PORT", str(free.getsockname()[1]))
    monkeypatch.setenv(
        "GRADLE_USER_HOME", os.environ.get("GRADLE_USER_HOME", str(Path.home() / ".gradle"))
    )
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    with ExitStack() as stack:

        def start(*command, **variables):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            process = stack.enter_context(
                subprocess.Popen(command, env=os.environ | variables, **pipes)
            )
            stack.callback(process.kill)
            return process

        yield start
