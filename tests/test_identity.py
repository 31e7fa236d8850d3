"""A result is credited only to the settings, code and files that made it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

import cloudsim_bridge as cb
from cloudsim_bridge import report
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.runs.stored import StoredRun, find_runs
from cloudsim_bridge.runs.sweep import sweep
from rig import ROOT, problem, results_csv, write

SHORT = "scenario.intervals=3"
AGENT = """import os
import numpy as np
from cloudsim_bridge import Agent
{top}
class Fixed(Agent):
    observes, action = ("vms",), "hosts"
    def act(self, observation):
        {inside}
        return np.where(observation["vms"]["host"] < 0, HOST, -1)
"""


def agent(name="mine.py", top="", inside=""):
    return f"agent={write(name, AGENT.format(top=top, inside=inside))}"


def energies(jobs):
    return [StoredRun.read(job.runs[0]).summary["energy_kwh"] for job in jobs]


@pytest.mark.parametrize("where", ["top", "inside"])
def test_each_agent_gets_the_helper_beside_it(where):
    for folder, host in (("a", 0), ("b", 1)):
        write(f"{folder}/helper.py", f"HOST = {host}")
        agent(f"{folder}/agent.py", **{where: "from helper import HOST"})
    alone = [energies(sweep("run", [agent(top=f"HOST = {host}"), SHORT])[1])[0] for host in (0, 1)]
    assert energies(sweep("run", ["agent=a/agent.py,b/agent.py", SHORT])[1]) == alone
    assert "helper" not in sys.modules and alone[0] != alone[1]


def save_weights(host):
    np.save("weights.npy", host)
    safetensors.numpy.save_file({"host": np.array([host])}, "weights.safetensors")


# The agent's code, how what it depends on is set, and whether the bridge can see all that it reads.
DEPENDENCIES = {
    "a helper": (
        {"top": "from helper import HOST"},
        lambda h: write("helper.py", f"HOST = {h}"),
        True,
    ),
    "a late import from elsewhere": (
        {"top": "import sys; sys.path.append('lib')", "inside": "from deep.er import HOST"},
        lambda host: write("lib/deep/er.py", f"HOST = {host}"),
        True,
    ),
    "weights": ({"top": "HOST = np.load('weights' + '.npy')"}, save_weights, True),
    "weights read late": ({"inside": "HOST = np.load('weights' + '.npy')"}, save_weights, True),
    "a variable": (
        {"top": "HOST = int(os.environ['MY_HOST'])"},
        lambda host: os.environ.update(MY_HOST=str(host)),
        True,
    ),
    "weights that a library opens": (
        {
            "top": "from safetensors.numpy import load_file\n"
            "HOST = load_file('weights' + '.safetensors')['host']"
        },
        save_weights,
        False,
    ),
    "another process": (
        {"inside": "HOST = int(os.popen('cat host.txt').read())"},
        lambda host: write("host.txt", str(host)),
        False,
    ),
}


@pytest.mark.parametrize(("code", "set_host", "seen"), DEPENDENCIES.values(), ids=DEPENDENCIES)
def test_what_may_have_changed_runs_again_and_is_never_pooled(code, set_host, seen, monkeypatch):
    monkeypatch.setenv("MY_HOST", "")
    overrides = [agent(**code), SHORT, "out=o"]
    set_host(0)
    before = sweep("run", [*overrides, "seed=0,1"])[1]
    assert [job.skipped for job in sweep("run", [*overrides, "seed=0,1"])[1]] == [seen] * 2
    set_host(1)
    after = sweep("run", [*overrides, "seed=1,2,3"])[1]
    assert not any(job.skipped for job in after) and energies(after)[0] != energies(before)[1]
    (entrants,) = {
        id(r.comparison): r.comparison.entrants for r in report("o", figures=False).rankings
    }.values()
    assert sorted(list(each.cases) for each in entrants) == [[0, 1], [1, 2, 3]]


def test_a_file_that_an_agent_only_writes_is_no_input():
    overrides = [
        agent(top="HOST = 0", inside="open('log.txt', 'a').write('x')"),
        SHORT,
        "seed=0,1",
        "out=o",
    ]
    sweep("run", overrides)
    assert all(job.skipped for job in sweep("run", overrides)[1])
    assert len(report("o", figures=False).rankings[0].entrants) == 1


@pytest.fixture
def copy_of_the_project():
    """Runs the command from a copy, which a test may edit."""
    for part in ("bridge", "agents", "conf"):
        shutil.copytree(
            ROOT / part,
            f"copy/{part}",
            symlinks=True,
            ignore=shutil.ignore_patterns("*.jsa", "*.nb?"),
        )
    paths = os.pathsep.join(str(Path("copy", part).absolute()) for part in ("bridge", "agents"))

    def python(code, *arguments, **variables):
        command = [sys.executable, "-c", code, *arguments]
        variables = os.environ | {"PYTHONPATH": paths} | variables
        done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=200)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return python


@pytest.mark.slow
def test_a_sweep_notices_a_change_of_a_shipped_agent_or_the_jar(copy_of_the_project):
    def skipped():
        arguments = "run", "-m", "agent=random", SHORT, "out=o"
        return "(1 before)" in copy_of_the_project(
            "from cloudsim_bridge.cli import main; main()", *arguments
        )

    assert [skipped(), skipped()] == [False, True]
    for name in ("agents/cloudsim_agents/random_agent.py", "bridge/cloudsim_bridge/simulator.jar"):
        with Path("copy", name).open("ab") as file:
            file.write(b"\n")
        assert not skipped()


CALLER = """from cloudsim_agents.compiled import entry
from cloudsim_agents.placement.callee import value
@entry
def call():
    return value()
"""
CALLEE = "from cloudsim_agents.compiled import inner\n@inner\ndef value():\n    return {}\n"
CALL = """from cloudsim_agents.placement.caller import call
print(call(), sum(call.stats.cache_hits.values()))"""


def test_numba_runs_the_new_code_of_a_function_in_another_file(copy_of_the_project):
    write("copy/agents/cloudsim_agents/placement/caller.py", CALLER)
    printed = []
    for value in (1, 1, 22):
        write("copy/agents/cloudsim_agents/placement/callee.py", CALLEE.format(value))
        printed.append(copy_of_the_project(CALL).split())
    assert printed == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_numba_runs_where_no_cache_can_be_written(copy_of_the_project):
    """A file stands in each folder's place, which stops root too."""
    folder = Path("copy/agents/cloudsim_agents/placement")
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    for name, text in {
        "__pycache__": "",
        "caller.py": CALLER,
        "callee.py": CALLEE.format(1),
    }.items():
        write(folder / name, text)
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "CLOUDSIM_BRIDGE_CACHE"], write("file", ""))
    assert copy_of_the_project(CALL, **nowhere) == "1 0\n"


def test_numba_runs_the_new_code_of_a_users_helper():
    top = "from numba import njit\nfrom helper import value\n"
    top += "HOST = njit(cache=True)(lambda: value())()"
    results = []
    overrides = [agent(top=top), SHORT]
    for host in (0, 1):
        write("helper.py", f"from numba import njit\n@njit\ndef value():\n    return {host}")
        results.append(cb.run(cb.compose(overrides))[1]["energy_kwh"])
    assert results[0] != results[1]


class Mine(cb.Agent):
    observes, action = ("vms",), "hosts"

    def __init__(self, host=0):
        self.host, self.weights, self.calls = host, np.zeros(1, int), 0

    def act(self, observation):
        self.calls += 1
        return np.where(observation["vms"]["host"] < 0, self.host + self.weights, -1)


def test_an_object_is_stored_as_what_it_is():
    config, mine = cb.compose(["agent=first_fit", SHORT]), Mine()

    def run(seed, agent):
        return cb.run(cb.changed(config, seed=seed, out=f"o/{seed}"), agent=agent)[0]

    first = run(0, mine)
    run(1, mine), run(2, Mine()), run(3, Mine(1))
    mine.weights[0] = 4
    run(4, mine), run(5, cb.make_agent(cb.compose(["agent=random"]))), run(6, None)
    entrants = report("o", figures=False).rankings[0].comparison.entrants
    assert sorted((each.name, *each.cases) for each in entrants) == [
        *(("Mine", 0, 1, 2), ("Mine", 3), ("Mine", 4), ("first_fit", 6), ("random", 5))
    ]
    with pytest.raises(cb.BridgeError, match="objects that were made in Python"):
        repeat(first)


def test_a_problem_is_stored_as_what_it_is():
    path, _ = cb.run(cb.compose(["agent=random"]), problem(SHORT, "reward.alpha=3"))
    assert StoredRun.read(path).config["reward"]["alpha"] == 3


def test_two_runs_of_one_seed_with_different_results_are_told_apart():
    unseeded = agent(inside="HOST = np.random.default_rng().integers(100, size=100)")
    for name in "ab":
        cb.run(cb.compose([unseeded, SHORT, f"out=o/{name}"]))
    report("o", figures=False)
    stored = {each.summary["reward"] for each in find_runs(Path("o"))[0]}
    assert set(results_csv("o")["mean"]) == stored and results_csv("o")["agent"].n_unique() == 2


def test_a_training_does_not_go_on_with_another_trace():
    def jobs(length):
        rows = "".join(f"{job / 20},{length + job}\n" for job in range(40))
        return f"trace.path={write('jobs.csv', 'arrival_s,length' + chr(10) + rows)}"

    sizes = "train.rounds=1", "train.validations=1", "train.envs=2"
    config = cb.compose(["scenario=lars", "agent=dqn", "trace=table", jobs(100), *sizes, "out=t"])
    cb.train(config)
    Path("t/summary.json").unlink()  # as if it had been killed
    jobs(300)
    with pytest.raises(cb.BridgeError, match="begun before a change of trace"):
        cb.train(config)
    jobs(100)
    assert cb.train(config)[1]["samples"] == 20


def test_a_run_records_the_libraries_and_the_device_that_it_used():
    def versions(*overrides):
        path, _ = cb.run(cb.compose([*overrides, SHORT]))
        return json.loads((path / "run.json").read_text())["versions"]

    for used in (versions("agent=a2drl"), versions(agent(top="import torch; HOST = 0"))):
        assert (used["torch"], used["device"]) == (torch.__version__, "cpu")
    assert "torch" not in versions("agent=random")
