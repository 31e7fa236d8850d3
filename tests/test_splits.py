"""Test data is not trained on, and training data is not tested on unawares."""

from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import cloudsim_bridge as cb
from cloudsim_bridge import report
from cloudsim_bridge.runs.stored import StoredRun
from rig import BITBRAINS, problem, real_trace, results_csv, summaries, write

ONCE = "train.rounds=1", "train.validations=1", "train.validation_episodes=1"
POINTER = "agent=a2drl_pointer", "scenario.hosts=4", "scenario.intervals=3"
SEEN = "was trained on a part of this trace; state trace.split"


def bitbrains():
    for vm, load in enumerate(np.random.default_rng(0).integers(10, 99, (8, 60))):
        rows = (f"{300 * i};1;0;{cpu};10;1\n" for i, cpu in enumerate(load))
        write(f"bb/{vm}.csv", BITBRAINS + "".join(rows))
    return "trace=bitbrains", "trace.path=bb"


def checksum(*overrides):
    return problem(*overrides).trace_checksum


@pytest.mark.parametrize("own_problem", [False, True])
def test_python_trains_on_the_training_split(own_problem):
    config = cb.compose([*POINTER, *ONCE])
    path, _ = cb.train(config, cb.make_problem(config) if own_problem else None)
    stored = StoredRun.read(path)
    assert stored.config["trace"]["split"] == "train"
    assert stored.record["trace_checksum"] == checksum("trace.split=train")


def test_bitbrains_runs_on_its_test_half_and_gymnasium_on_the_other():
    trace = bitbrains()
    cb.run(cb.compose([*trace, "agent=random", "scenario.intervals=2", "out=o/run"]))
    assert StoredRun.read(Path("o/run")).record["trace_checksum"] == checksum(
        *trace, "trace.split=test"
    )
    report("o", figures=False)
    assert results_csv("o")["setting"][0] == "Scenario a2drl on trace bitbrains, split test"
    with closing(gymnasium.make("cloudsim_bridge:CloudSim/Placement-v0", overrides=trace)) as env:
        assert env.unwrapped.simulator.problem.trace_checksum == checksum(
            *trace, "trace.split=train"
        )


def test_a_run_on_a_checkpoints_own_vms_must_state_its_split():
    trace = bitbrains()
    cb.train(cb.compose([*POINTER, *ONCE, *trace, "trace.split=all", "out=first"]))
    cb.train(cb.compose([*POINTER, *ONCE, "train.start_from=first", "out=second"]))
    loads = {vm: np.loadtxt(f"bb/{vm}.csv", delimiter=";", skiprows=1) for vm in range(8)}
    rows = (f"renamed{vm},{row[0]},{row[3]}\n" for vm, load in loads.items() for row in load)
    converted = (
        "trace=table",
        f"trace.path={write('t.csv', 'vm,time,cpu' + chr(10) + ''.join(rows))}",
    )
    for checkpoint, data in (
        ("first", trace),
        ("first", converted),
        ("second", trace),
        ("second", ()),
    ):
        overrides = *POINTER, f"agent.checkpoint={checkpoint}", *data
        with pytest.raises(cb.BridgeError, match=SEEN):
            summaries(*overrides)
        assert summaries(*overrides, "trace.split=all")[0]["tasks_arrived"]
    assert summaries(*POINTER, "agent.checkpoint=second", "trace.seed=1")[0]["tasks_arrived"]


def test_a_run_on_a_checkpoints_own_jobs_must_state_its_split():
    def jobs(seed):
        rows = np.random.default_rng(seed).random((60, 2)).cumsum(0)
        np.savetxt("jobs.csv", rows, delimiter=",", header="arrival_s,length")
        return "scenario=lars", "agent=dqn", "trace=table", "trace.path=jobs.csv"

    cb.train(cb.compose([*jobs(0), *ONCE, "out=t"]))
    with pytest.raises(cb.BridgeError, match=SEEN):
        summaries(*jobs(0), "agent.checkpoint=t")
    assert summaries(*jobs(1), "agent.checkpoint=t")[0]["jobs"] == 60


def test_a_google_job_is_on_one_side_on_all_of_its_days():
    for job in range(10):
        for day in range(1, 4):
            write(f"g/vm_{job}_{day}", f"{10 + job} 30\n")
    static = "scenario=beloglazov", "scenario.intervals=1", "trace=planetlab", "trace.path=g"
    train, test = (
        set(problem(*static, f"trace.split={s}").constants["cpu"]) for s in ("train", "test")
    )
    assert not train & test and len(train | test) == 10


def test_the_shipped_agents_know_their_bitbrains_vms():
    trace = "trace=bitbrains", f"trace.path={real_trace('bitbrains.tar.xz')}"
    seen = np.array(cb.make_agent(cb.compose(["agent=a2drl"])).provenance().trained_on, np.uint64)
    assert np.isin(problem(*trace, "trace.split=train").marks(), seen).all()
    assert summaries(*trace, "agent=a2drl", "scenario.intervals=2")[0]["tasks_arrived"]
