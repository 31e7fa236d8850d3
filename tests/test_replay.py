"""Requests with their own arrivals, sizes and lifetimes."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import Simulator, compose, make_agent, play, run
from rig import Logged, cli, mean, problem, simulated, summaries, write

HEADER = "vm,created_s,deleted_s,cores,memory_gb\n"


def topology(count):
    power = {"modelType": "linear", "idlePower": 100, "maxPower": 200}
    host = {"cpu": {"coreCount": 4, "coreSpeed": 1000}, "memory": {"memorySize": 8192}}
    hosts = [host | {"count": count, "cpuPowerModel": power}]
    return write("fleet.json", json.dumps({"clusters": [{"hosts": hosts}]}))


def on_hosts(count, *more):
    return ["scenario=replay", f"scenario.fleet={topology(count)}", "scenario.switch_on_s=0", *more]


def requests(rows, hosts=1, *more):
    return on_hosts(hosts, "trace=requests", f"trace.path={write('r.csv', HEADER + rows)}", *more)


def played(overrides, agent="first_fit"):
    """The simulator with its logs, the summary, and what the agent saw."""
    player, seen = make_agent(compose([f"agent={agent}"])), []
    act = player.act
    player.act = lambda observation: seen.append(observation) or act(observation)
    with Logged(problem(*overrides), player.observes, player.action) as simulator:
        return simulator, play(simulator, player, 0), seen


def test_vms_start_as_they_arrive_and_quiet_time_costs_no_decision():
    simulator, summary, seen = played(requests("7,10,110.5,2,1\n9,50,100010,1,1\n"))
    assert len(seen) == 2 and len(simulator.log("intervals")) == 334
    tasks = simulator.log("tasks").select("vm", "start_s", "finish_s")
    assert tasks.rows() == [(7, 0, 100.5), (9, 40, 100_000)]
    assert summary["energy_kwh"] * 3.6e6 == approx(100 * 1e5 + 50 * 100.5 + 25 * 99_960, rel=1e-9)
    assert (summary["hosts_on_mean"], summary["queue_wait_s"]) == (1, 0)


def test_the_reward_does_not_depend_on_how_often_the_agent_is_asked():
    overrides = requests("1,0,1000,2,1\n2,50,2000,1,1\n")
    (_, rare, few), (_, often, many) = played(overrides), played(overrides, "thr_mmt")
    assert len(many) > len(few) and simulated(rare) == approx(simulated(often))
    write("own.py", "def reward(totals):\n    return -1 - totals.energy_j\n")
    (own,) = summaries(*overrides, "reward=own.py", "agent=first_fit")
    assert own["reward"] == approx(-7 - rare["energy_kwh"] * 3.6e6)


def test_a_request_that_fits_nowhere_waits_and_then_lives_its_whole_life():
    simulator, summary, _ = played(requests("1,0,100,3,1\n2,10,60,2,1\n3,20,900,1,1\n"))
    assert simulator.log("tasks").filter(vm=2).select("start_s", "finish_s").row(0) == (100, 150)
    assert summary["queue_wait_s"] == 30 and summary["tasks_rejected"] == 0
    assert summary["unserved_share"] == approx(180 / (300 + 100 + 880 + 180))


def test_a_rejected_request_is_named_and_its_demand_is_unserved():
    rows = "1,0,100,3,1\n2,10,60,2,1\nhuge,20,90,5,1\n"
    simulator, summary, _ = played(requests(rows, 1, "scenario.when_full=reject"))
    fates = dict(simulator.log("tasks").select("vm", "fate").rows())
    assert fates == {0: "finished", 1: "rejected", 2: "too_large"}
    assert simulator.problem.notes == ("1 VMs fit no host, and count as rejected: huge",)
    assert (summary["tasks_rejected"], summary["unserved_share"]) == (2, approx(100 / 400))


def test_overcommitted_cores_are_shared_and_lifetimes_stay_as_they_are():
    rows = "1,0,100,4,1\n2,0,100,2,1\n3,0,100,1,1\n"
    _, summary, _ = played(requests(rows, 1, "scenario.overcommit=1.5"))
    assert (summary["tasks_finished"], summary["tasks_waiting"], summary["slatah"]) == (2, 1, 1)
    assert summary["unserved_share"] == approx(3 / 7)


@pytest.mark.parametrize("known", [False, True])
def test_no_tensor_tells_a_lifetime_unless_the_scenario_says_so(known):
    def first_look(end_s):
        rows = f"1,0,{end_s},1,1\n2,5,9000,1,1\n"
        base = problem(*requests(rows, 1, f"scenario.lifetimes_known={known}"))
        with Simulator(base, ["state", "vms", "new_vms", "history"]) as simulator:
            return [each.tobytes() for each in simulator.reset([0]).observation.values()]

    assert (first_look(700) != first_look(4000)) == known


@pytest.mark.parametrize("more", [[], ["bound=true"]])
def test_demand_changes_between_decisions(more):
    Path("w").mkdir()
    tasks = {"id": [1, 2], "submission_time": [0, 5000], "duration": [50_000, 20_000]}
    sizes = {"cpu_count": 2, "cpu_capacity": 2000.0, "mem_capacity": 1_000_000}
    pl.DataFrame(tasks).with_columns(**sizes).write_csv("w/tasks.csv")
    write("w/fragments.csv", "id,duration,cpu_usage\n1,10000,500\n2,20000,2000\n1,40000,1000\n")
    _, summary, seen = played(on_hosts(2, "trace=opendc", "trace.path=w", *more))
    assert len(seen) == 2 and seen[1]["hosts"]["demand_mips"][0] == 500
    energy_kwh = (50 * 100 + (5000 + 40_000 + 40_000) / 40) / 3.6e6
    assert [summary["energy_kwh"], summary.get("energy_bound_kwh", energy_kwh)] == approx(
        [energy_kwh] * 2
    )


@given(
    st.lists(
        st.tuples(*(st.integers(*each) for each in [(0, 2000), (0, 1500), (1, 5), (1, 6)])),
        min_size=1,
        max_size=40,
    ),
    st.sampled_from(["wait", "reject"]),
    st.booleans(),
    st.sampled_from(["random", "first_fit"]),
)
def test_every_request_is_accounted_for_and_no_core_is_reserved_twice(rows, full, at_once, agent):
    text = "".join(f"{n},{t},{t + life},{c},{gb}\n" for n, (t, life, c, gb) in enumerate(rows))
    more = (f"scenario.when_full={full}", f"scenario.place_at_once={at_once}", "bound=true")
    simulator, summary, _ = played(requests(text + "99,0,,1,1\n", 2, *more), agent)
    parts = pl.sum_horizontal(f"tasks_{n}" for n in ("finished", "running", "waiting", "rejected"))
    for counts in (simulator.log("intervals"), pl.DataFrame([summary])):
        assert counts.select(parts == pl.col("tasks_arrived")).to_series().all()
    tasks = simulator.log("tasks")
    assert sorted(tasks["vm"]) == [*range(len(rows)), 99]
    stays = simulator.log("placements").join(tasks.select("vm", "cores", "ram_mb"), on="vm")
    for host, start_s in stays.select("host", "start_s").rows():
        there = stays.filter(pl.col("start_s") <= start_s, pl.col("end_s") > start_s, host=host)
        assert there["cores"].sum() <= 4 and there["ram_mb"].sum() <= 8192
    assert summary["energy_bound_kwh"] <= summary["energy_kwh"] * (1 + 1e-9)


def test_the_shipped_agents_keep_to_reserved_cores_and_the_planner_nears_the_bound():
    day = ["scenario=replay", "trace.requests_per_day=3000", "bound=true"]
    agents = ["best_fit", "lifetime", "planner", "thr_mmt"]
    results = {name: summaries(*day, f"agent={name}")[0] for name in agents}
    (results["pointer"],) = summaries(*day, "agent=a2drl_pointer", "scenario.window_s=9000")
    assert {(each["refusals"], each["second_choices"]) for each in results.values()} == {(0, 0)}
    gaps = {name: each["energy_kwh"] - each["energy_bound_kwh"] for name, each in results.items()}
    assert 0 < gaps["planner"] < 0.6 * gaps["best_fit"]
    assert mean("migrations", *day, "agent=planner", "scenario.migrate=false") == 0


def test_lifetime_learns_which_size_stays():
    """Each wave mixes VMs that stay with VMs that go, and only their memory tells them apart."""
    rows = []
    for wave, n in np.ndindex(8, 32):
        end_s, memory_gb = ("", 2) if n % 4 == 0 else (6000 * wave + 900, 1)
        rows.append(f"{40 * wave + n},{6000 * wave},{end_s},1,{memory_gb}\n")
    overrides = requests("".join(rows), 40)
    on = [mean("hosts_on_mean", *overrides, f"agent={name}") for name in ("lifetime", "best_fit")]
    assert on[0] < 0.8 * on[1]


def test_a_window_and_a_share_follow_the_seed():
    rows = "".join(f"{n},{100 * n},{100 * n + 500},1,1\n" for n in range(1000))
    base = problem(*requests(rows, 2, "scenario.window_s=20000", "scenario.sample_share=0.5"))
    first, second = base.workload(0), base.workload(1)
    assert 70 < len(first["id"]) < 130 and first["arrival_s"].max() < 20_000
    assert first["id"][0] != second["id"][0]
    halves = [
        problem(*requests(rows, 2, f"trace.split={s}")).workload(0) for s in ("train", "test")
    ]
    assert np.array_equal(np.concatenate([each["id"] for each in halves]), range(1000))


def test_a_replay_is_swept_reported_viewed_and_repeated():
    small = ["scenario=replay", "trace.requests_per_day=200", "log_hosts=true", "log_vms=true"]
    for seed, agent in [(0, "best_fit"), (0, "first_fit"), (1, "best_fit"), (1, "first_fit")]:
        run(compose([*small, f"agent={agent}", f"seed={seed}", f"out=o/{agent}{seed}"]))
    for command in (["report", "o"], ["view", "o/best_fit0"], ["repeat", "o/best_fit0"]):
        assert (done := cli(*command)).returncode == 0, done.stderr
    assert "hosts on" in Path("o/report.html").read_text()


def test_one_vm_at_a_time_works_on_a_replay():
    overrides = ["scenario=replay", "trace.requests_per_day=100"]
    with gymnasium.make("CloudSim/PlaceOne-v0", overrides=overrides) as env:
        _, info = env.reset(seed=0)
        while "summary" not in info:
            *_, info = env.step(info["action_mask"].argmax())
    assert (info["summary"]["tasks_arrived"], info["summary"]["second_choices"]) == (100, 0)
