import json
import os
import subprocess
from pathlib import Path

import numpy as np
import psutil
import pytest

from cloudsim_bridge import BridgeError, compose, report, run
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.runs.stored import find_runs
from cloudsim_bridge.runs.sweep import sweep
from rig import COMMAND, agent_file, cli, gone, until

SWEEP = [
    "agent=planner",
    "agent.effort=100",
    "scenario.intervals=200",
    "reward.alpha=0.2,5",
    "seed=0,1",
]
AGENT = """from cloudsim_bridge import Agent
class A(Agent):
    action = "hosts"
    def act(self, observation):
        return [{}] * 100
"""


def results(folder):
    return {each.path.name: each.simulated for each in find_runs(Path(folder))[0]}


@pytest.mark.parametrize("launcher", ["joblib", "ray", "submitit_local"])
@pytest.mark.slow
def test_every_launcher_gives_the_serial_results(launcher):
    fewer, init = SWEEP[:-1], "+hydra.launcher.ray.init"
    local = [f"{init}._node_ip_address=127.0.0.1", f"{init}.include_dashboard=false"] * (
        launcher == "ray"
    )
    quiet = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_worker_niceness": "0"}
    done = cli("run", "-m", *fewer, f"launcher={launcher}", "out=parallel", *local, env=quiet)
    assert done.returncode == 0, done.stderr
    sweep("run", [*fewer, "out=serial"])
    assert results("parallel") == results("serial") and len(results("serial")) >= 2


@pytest.mark.slow
def test_a_killed_sweep_goes_on_and_ends_the_same():
    with subprocess.Popen([COMMAND, "run", "-m", *SWEEP, "out=cut"]) as process:
        until(
            lambda: (
                list(Path().glob("cut/*/summary.json")) and list(Path().glob("cut/*/*.csv.partial"))
            ),
            90,
        )
        process.kill()
    finished = len(results("cut"))
    _, jobs = sweep("run", [*SWEEP, "out=cut"])
    sweep("run", [*SWEEP, "out=whole"])
    assert 0 < sum(job.skipped for job in jobs) == finished < 4
    assert results("cut") == results("whole") and not list(Path().glob("cut/*/*.csv.partial"))


def test_failures_are_listed_and_ignored_weights_are_named():
    done = cli(
        "run",
        "-m",
        "agent=earliest,first_fit",
        "reward.lambda=1,2",
        "scenario.intervals=5",
        "out=o",
    )
    assert done.returncode == 1 and len(results("o")) == 2
    assert "first_fit cannot answer to the reward's weights" in done.stderr
    assert "these jobs failed:\n  agent=earliest reward.lambda=1" in done.stderr


def test_an_edited_agent_is_run_again():
    overrides = ["agent=mine.py,random", "scenario.intervals=2", 'out="it\'s (a), b"']
    skipped = []
    for host in (0, 0, 1):
        Path("mine.py").write_text(AGENT.format(host))
        skipped.append([job.skipped for job in sweep("run", overrides)[1]])
    assert (
        skipped == [[False, False], [True, True], [False, True]]
        and len(results("it's (a), b")) == 3
    )


def test_a_training_sweep_runs_each_checkpoint_under_its_own_weights():
    tiny = (
        "scenario.hosts=4",
        "scenario.vms=10",
        "scenario.intervals=5",
        "train.rounds=1",
        "train.validations=1",
    )
    sweep("train", ["agent=a2drl", "trace.split=train", *tiny, "reward.lambda=1,9", "out=o"])
    stored = find_runs(Path("o"))[0]
    trainings = {each.path.absolute(): each for each in stored if each.record["command"] == "train"}
    runs = [each for each in stored if each.record["command"] == "run"]
    assert (len(trainings), len(runs)) == (2, 6)
    for each in runs:
        assert (
            each.config["reward"]
            == trainings[Path(each.config["agent"]["checkpoint"])].config["reward"]
        )
        assert each.config["trace"]["split"] == "test"
    report(Path("o"))
    assert {"1_pareto.pdf", "3_learning.pdf"} <= {path.name for path in Path("o/figures").iterdir()}


def test_the_trainings_of_one_recipe_are_pooled():
    tiny = "scenario.hosts=4", "scenario.intervals=5", "train.rounds=1", "train.validations=1"
    _, jobs = sweep("train", ["agent=a2drl_pointer,dlsf", "seed=0,1", *tiny, "out=o"])
    pooled = report("o", figures=False).rankings[0]
    assert pooled.study.case_word == "trainings"
    assert {each.label for each in pooled.entrants} == {"a2drl_pointer", "dlsf"}
    (dlsf,) = (each for each in pooled.entrants if each.name == "dlsf")
    means = [
        np.mean([json.loads((path / "summary.json").read_text())["reward"] for path in job.runs])
        for job in jobs[2:]
    ]
    assert dlsf.values("reward") == pytest.approx(means)


def test_a_run_repeats_from_its_folder_and_a_difference_is_named():
    Path("mine.py").write_text(AGENT.format(0))
    path, summary = run(compose(["agent=mine.py", "scenario.intervals=5"]))
    assert cli("repeat", path.absolute(), cwd="/").returncode == 0
    Path("mine.py").write_text(AGENT.format(1))
    with pytest.raises(
        BridgeError, match=f"mine.py has changed; energy_kwh was {summary['energy_kwh']}"
    ):
        repeat(path)
    (path / "run.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(BridgeError, match="format version 2"):
        repeat(path)


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_killed_sweep_leaves_no_worker_and_no_jvm(launcher):
    agent = agent_file("open('began', 'w'); time.sleep(600)")
    idle = ["hydra.launcher.n_jobs=2"] * (launcher == "joblib")  # one worker gets no job
    with subprocess.Popen([COMMAND, "run", "-m", agent, f"launcher={launcher}", *idle]) as process:
        until(Path("began").exists, 90)
        family = psutil.Process(process.pid).children(recursive=True)
        assert "java" in [each.name() for each in family]
        process.kill()
    try:
        until(lambda: all(map(gone, family)), 20)
    finally:
        for each in family:
            if not gone(each):
                each.kill()
