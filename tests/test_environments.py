"""Every environment comes in by the same doors, and keeps to the protocol."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cloudsim_bridge import BridgeError, Simulator
from cloudsim_bridge.compliance import check
from cloudsim_bridge.config import choices
from cloudsim_bridge.environment import environments
from cloudsim_bridge.wire.jvm import shared_jvm
from rig import ROOT, cli, problem, results_csv

JAVA = ROOT / "java/src/main/java/org/cloudsimbridge"


@pytest.mark.parametrize(
    "overrides",
    [
        ["scenario.intervals=6"],
        ["scenario=replay", "trace.requests_per_day=60", "scenario.window_s=9000"],
        ["scenario=workflow", "scenario.tasks=20", "scenario.runtime_error=0.3"],
        ["scenario=lars", "scenario.jobs=30"],
        [f"scenario={ROOT}/examples/model/src/main/java/org/example/FailingCluster.java"],
    ],
    ids=["placement", "replay", "batch", "dispatch", "model"],
)
def test_our_environments_comply(overrides):
    passed = []
    check(overrides, passed.append)
    assert len(passed) == 8


def test_generic_python_names_no_environment_and_no_agent():
    agents = set(choices("agent")) - {"random"}  # also a module
    names = {*environments(), *agents}
    names -= {"model", "batch", "earliest"}  # also ordinary words
    modules = ("cloudsim_bridge.environments", "cloudsim_agents")
    messages = {f"{name}_pb2" for name in environments()}
    for file in (ROOT / "bridge/cloudsim_bridge").rglob("*.py"):
        if {"environments", "v1"} & set(file.relative_to(ROOT).parts):
            continue
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported = [getattr(node, "module", ""), *(each.name for each in node.names)]
                assert not any(n.startswith(modules) or n in messages for n in imported), file
            elif isinstance(node, ast.Constant):
                assert node.value not in names, file


def test_generic_java_imports_no_environment():
    files = [file for name in ("session", "env", "engine") for file in (JAVA / name).glob("*.java")]
    named = re.compile(rf"cloudsimbridge\.({'|'.join(environments())})\b|v1\.\w+Scenario")
    assert len(files) > 10 and [file for file in files if named.search(file.read_text())] == []


@pytest.fixture
def plug_in(monkeypatch):
    """The example's package, installed by pip."""
    shutil.copytree(ROOT / "examples/autoscaling", "source")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "site"]
    subprocess.run([*pip, "./source"], check=True)
    monkeypatch.setenv("PYTHONPATH", str(Path("site").absolute()), prepend=os.pathsep)
    return Path("site/cloudsim_autoscaling")


@pytest.mark.slow
def test_a_plug_in_gets_sweeps_a_report_repeat_and_the_checks(plug_in):
    scenario = ("scenario=autoscaling",)
    done = cli("run", "-m", *scenario, "agent=proportional,random", "seed=0,1,2", "out=o")
    assert done.returncode == 0, done.stderr
    assert cli("report", "o").returncode == 0
    rewards = dict(results_csv("o").select("agent", "mean").iter_rows())
    assert rewards["proportional"] > rewards["random"] and any(Path("o/figures").glob("*.pdf"))
    assert "are the same" in cli("repeat", next(Path("o").rglob("summary.json")).parent).stdout
    checked = cli("check", *scenario)
    assert "ok: Gymnasium" in checked.stdout, checked.stderr

    day = plug_in / "java/autoscaling/Day.java"
    drifting = re.sub(
        r"(double step\(\) \{)", r"\1 if (Math.random() < 0.3) return 0;", day.read_text()
    )
    day.write_text(drifting)
    assert "the environment fails" in cli("check", *scenario).stderr


@pytest.mark.parametrize("setter", ["setPowerModel", "setVmScheduler", "setStartupDelay"])
def test_a_change_to_a_built_in_datacenter_is_refused(setter):
    with Simulator(problem("scenario.intervals=3"), [], "hosts") as simulator:
        simulator.reset([0])
        stock = shared_jvm().gateway.jvm.org.cloudsimplus
        value = {
            "setPowerModel": stock.power.models.PowerModelHostSimple(200.0, 50.0),
            "setVmScheduler": stock.schedulers.vm.VmSchedulerSpaceShared(),
            "setStartupDelay": 60.0,
        }[setter]
        getattr(simulator.datacenter().getHost(0), setter)(value)
        with pytest.raises(BridgeError, match=f"{setter} was called on Host 0"):
            simulator.step_one([0] * 100)


def test_a_busy_dispatch_vm_reads_full_cpu():
    with Simulator(problem("scenario=lars")) as simulator:
        simulator.reset([0])
        for _ in range(20):
            simulator.step_one(0)
        vms = [vm for host in simulator.datacenter().getHostList() for vm in host.getVmList()]
        assert [vm.getCpuPercentUtilization() for vm in vms[:2]] == [1, 0]
