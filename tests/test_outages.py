"""Hosts that take time to boot and to shut down, and that fail."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import cloudsim_bridge
from cloudsim_agents.placement.planner.score import Scorer
from cloudsim_bridge import BridgeError, Simulator, compose, make_agent
from rig import Logged, problem, summaries, with_vms, write

DEPO, HITACHI, MEDIUM, LARGE = 2, 3, 1, 2
IDLE_W, HALF_W = 83.2, 112


def play(vm, actions, *more, outages=None):
    sizes = ("scenario.hosts=8", "scenario.vms=1", f"scenario.intervals={len(actions)}")
    if outages:
        more += (
            f"scenario.failures.path={write('f.csv', 'host,start_s,end_s' + chr(10) + outages)}",
        )
    with Logged(
        with_vms(problem(*sizes, "scenario.switch_on_s=0", *more), *vm), ["hosts"], "hosts"
    ) as s:
        s.reset([0])
        outcomes = [s.step_one([action]) for action in actions]
    return s, outcomes[-1].summaries[0], [each.observation["hosts"][0] for each in outcomes]


def test_a_vm_waits_for_its_host_to_boot_and_the_host_takes_time_to_shut_down():
    times = ("scenario.boot_s=120", "scenario.shutdown_s=100")
    s, summary, hosts = play([(0, 400, LARGE, 1000, [0.5])], [DEPO, -1, -1], *times)
    assert s.log("tasks").select("start_s", "finish_s", "lost_s").row(0) == approx((120, 520, 120))
    assert summary["energy_kwh"] * 3.6e6 == approx(220 * IDLE_W + 400 * HALF_W, rel=1e-9)
    assert (summary["unserved_share"], summary["slatah"]) == (approx(120 / 520, rel=1e-9), 0)
    assert [each["ready_in_s"][DEPO] for each in hosts] == approx([0, 140, 120])


def test_a_host_that_is_shutting_down_finishes_that_before_it_boots():
    vms = [(0, 150, LARGE, 1000, [0.5]), (300, 50, LARGE, 1000, [0.5])]
    s, _, _ = play(vms, [DEPO, DEPO], "scenario.boot_s=120", "scenario.shutdown_s=100")
    assert s.log("tasks")["start_s"].to_list() == approx([120, 270 + 100 + 120])


def test_a_vm_runs_on_until_the_host_that_it_moves_to_has_booted():
    s, summary, _ = play([(0, 900, MEDIUM, 5000, [1])], [DEPO, HITACHI], "scenario.boot_s=120")
    assert s.log("migrations").select("start_s", "end_s").row(0) == approx((420, 520))
    assert summary["unserved_share"] == approx((120 + 10) / 600, rel=1e-9)


@pytest.mark.parametrize("lost", [0, 0.5, 1])
def test_an_evicted_vm_comes_back_and_does_some_of_its_work_again(lost):
    setting = f"scenario.failures.lost_progress={lost}"
    vm = [(0, 400, LARGE, 1000, [0.5])]
    s, summary, hosts = play(vm, [DEPO, 4 + DEPO, -1], setting, outages="2,200,500\n")
    assert s.log("tasks")["finish_s"][0] == approx(500 + 200 * lost, rel=1e-9)
    assert summary["energy_kwh"] * 3.6e6 == approx((400 + 200 * lost) * HALF_W, rel=1e-9)
    assert summary["unserved_share"] == approx(100 / (500 + 200 * lost), rel=1e-9)
    assert summary["tasks_evicted"] == 1 and [h["failed"][DEPO] for h in hosts] == [1, 0, 0]


@pytest.mark.parametrize(("host", "evicted"), [(DEPO, 1), (HITACHI, 0)])
def test_a_failure_at_either_end_cuts_a_migration_off(host, evicted):
    s, summary, hosts = play(
        [(0, 900, MEDIUM, 5000, [1])], [DEPO, HITACHI], outages=f"{host},340,350\n"
    )
    assert s.log("migrations").select("end_s", "outcome").rows() == [(340, "cut_off")]
    assert (summary["tasks_evicted"], summary["migration_time_s"]) == (evicted, approx(40))
    assert (hosts[-1]["ram_mb"] - hosts[-1]["free_ram_mb"]).sum() == 5000 * (1 - evicted)


def test_a_replayed_vm_is_offered_again_at_once():
    requests = write("r.csv", "vm,created_s,deleted_s,cores,memory_gb\n1,0,100,1,1\n2,0,2000,1,1\n")
    outage = write("f.csv", "host,start_s,duration_s\n0,50,1000\n")
    more = (f"scenario.failures.path={outage}", "scenario.boot_s=10", "agent=first_fit")
    (summary,) = summaries("scenario=replay", "trace=requests", f"trace.path={requests}", *more)
    assert (summary["tasks_evicted"], summary["mean_response_s"]) == (2, approx((160 + 2000) / 2))


@given(st.integers(0, 999), st.sampled_from([0, 70, 400]), st.booleans(), st.booleans())
def test_no_vm_is_lost_and_no_ram_is_booked_twice(seed, boot_s, replayed, switch_off):
    sizes = ["scenario.hosts=8", "scenario.vms=25", "scenario.intervals=25"]
    if replayed:
        sizes = [
            "scenario=replay",
            "scenario.hosts=4",
            "scenario.window_s=7500",
            "trace.requests_per_day=900",
        ]
    failures = [
        f"scenario.failures.{each}" for each in ("mtbf_h=0.5", "site_mtbf_h=2", "repair_h=0.1")
    ]
    times = [
        f"scenario.boot_s={boot_s}",
        f"scenario.shutdown_s={boot_s / 2}",
        f"scenario.switch_off={switch_off}",
    ]
    slow = ["scenario.migration.bandwidth_share=0.01", "scenario.sites={a:{carbon:1},b:{carbon:9}}"]
    base, rng = problem(*sizes, *failures, *times, *slow, "bound=true"), np.random.default_rng(seed)
    with Logged(base, ["vms", "hosts"], "hosts") as simulator:
        outcome = simulator.reset([seed])
        while not outcome.summaries:
            vms, hosts = (outcome.observation[name][0] for name in ("vms", "hosts"))
            outcome = simulator.step_one(rng.integers(-1, len(hosts), size=len(vms)))
            held = (vms["host"][:, None] == range(len(hosts))) | (
                vms["target"][:, None] == range(len(hosts))
            )
            up = hosts["failed"] == 0
            assert np.array_equal(
                vms["ram_mb"] @ held, (hosts["ram_mb"] - hosts["free_ram_mb"]) * up
            )
            assert (hosts["free_ram_mb"] >= 0).all() and not hosts["on"][~up].any()
    summary, tasks = outcome.summaries[0], simulator.log("tasks")
    assert len(tasks) == tasks["vm"].n_unique() == summary["tasks_arrived"]
    assert summary["tasks_arrived"] == summary["tasks_finished"] + summary["tasks_unfinished"]
    assert (
        tasks["evictions"].sum()
        == simulator.log("failures")["evicted"].sum()
        == summary["tasks_evicted"]
    )
    done = tasks.filter(fate="finished").cast({pl.String: pl.Float64}, strict=False)
    assert (done["finish_s"] - done["arrival_s"] >= done["duration_s"] - 1e-6).all()
    assert summary["carbon_bound_kg"] <= summary["carbon_kg"] * (1 + 1e-9)


def test_drawn_outages_have_their_rate():
    workload = problem(
        "scenario.failures.mtbf_h=4", "scenario.failures.repair_h=1", "scenario.hosts=1000"
    ).workload(0)
    assert len(workload["failure_s"]) == approx(1000 * 24 / 5, rel=0.05)
    assert workload["repair_s"] - workload["failure_s"] == approx(3600)


def test_a_table_of_outages_names_a_host_that_there_is_not():
    path = write("f.csv", "host,start_s,end_s\n1,0,5\n100,0,5\n")
    with pytest.raises(BridgeError, match=r'line 3: host is "100"; expected .* from 0 to 99'):
        problem(f"scenario.failures.path={path}")


@pytest.mark.parametrize(
    "agent",
    [
        "first_fit",
        "best_fit",
        "lifetime",
        "thr_mmt",
        "greenest",
        "planner",
        "a2drl",
        "a2drl_pointer",
    ],
)
def test_no_shipped_agent_chooses_a_failed_host(agent):
    config = compose([f"agent={agent}"])
    more = ("scenario.failures.mtbf_h=1", "scenario.boot_s=60", "scenario.carbon=300")
    player = make_agent(config)
    with Logged(
        problem("scenario.intervals=24", *more), player.observes, player.action
    ) as simulator:
        assert cloudsim_bridge.play(simulator, player, 0)["tasks_evicted"] > 0
    assert "failed" not in simulator.log("refusals")["reason"].to_list()


def test_the_planner_keeps_room_on_hosts_that_have_booted():
    day = ("scenario.boot_s=120", "scenario.intervals=96", "agent=planner", "agent.effort=500")
    bare, ready = (summaries(*day, f"agent.standby={each}")[0] for each in (0, 2))
    assert ready["unserved_share"] < 0.75 * bare["unserved_share"]


def test_the_score_knows_of_boot_times_and_carbon():
    sites = "scenario.sites={a:{carbon:100},b:{carbon:800}}"
    base = problem(
        "scenario.hosts=16", "scenario.vms=2", "scenario.boot_s=120", sites, "reward.carbon=1"
    )
    base = with_vms(base, (0, 9000, LARGE, 1000, [0.1]), (300, 9000, LARGE, 1000, [0.1]))
    with Simulator(base, ["vms", "hosts", "history"], "hosts") as simulator:
        simulator.reset([0])
        seen = {name: each[0] for name, each in simulator.step_one([DEPO, -1]).observation.items()}
    warm, cold, dirty = Scorer(base.message)(
        seen, [[DEPO, host] for host in (DEPO, 4 + DEPO, 8 + DEPO)]
    )
    assert warm > cold > dirty
