import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import Agent, evaluate
from rig import Logged, mean, problem, with_vms

C6320, R820, DEPO, HITACHI = range(4)
MEDIUM, LARGE, XLARGE = 1, 2, 3


def play(base, *actions):
    with Logged(base, action="hosts") as simulator:
        simulator.reset([0])
        outcomes = [simulator.step_one(action) for action in actions]
    return simulator, outcomes[-1].summaries[0], [each.rewards[0] for each in outcomes]


def small(intervals, *vms, slots=2, more=()):
    sizes = ("scenario.hosts=4", f"scenario.vms={slots}", f"scenario.intervals={intervals}")
    return with_vms(problem(*sizes, *more), *vms)


def test_power_is_interpolated_and_ends_with_the_task():
    _, summary, rewards = play(small(2, (0, 450, LARGE, 1000, [0.25, 0.75])), [DEPO, -1], [-1, -1])
    first_j, second_j = 30 * 83.2 + 300 * (94.3 + 101) / 2, 150 * (120 + 124) / 2
    assert summary["energy_kwh"] * 3.6e6 == approx(first_j + second_j, rel=1e-9)
    assert summary["cost"] == approx(0.227 * 450 / 3600)
    assert (summary["makespan_s"], summary["normalized_makespan"]) == (450, 1)
    assert rewards[1] == approx(-(second_j / 300 / 24 + 1 + 0.1 * 0.227 / 2 / 0.5))


def test_an_overloaded_host_slows_its_vms_alike():
    vms = (0, 100, LARGE, 1000, [1]), (0, 200, LARGE, 1000, [0.5])
    simulator, summary, _ = play(small(1, *vms), [DEPO, DEPO])
    # Both run at 2/3 until the first ends at 150 s; the second then has 100 s left.
    assert simulator.log("tasks")["finish_s"].to_list() == approx([150, 250])
    assert summary["unserved_share"] == approx(4000 * 150 / (12000 * 150 + 4000 * 100))
    assert summary["energy_kwh"] * 3.6e6 == approx(30 * 83.2 + 131 * 150 + 112 * 100)
    assert (summary["slatah"], summary["sla_violation_rate"]) == (approx(0.6), 1)
    assert simulator.log("intervals")["time_term"][0] == approx(400 / 300)


def test_a_migration_runs_on_the_source_and_holds_the_target():
    simulator, summary, _ = play(small(2, (0, 1000, MEDIUM, 5000, [1])), [DEPO, -1], [HITACHI, -1])
    # 5,000 MB over half of 800 Mbit/s takes 100 s, at 1,800 of the source's 8,000 MIPS.
    source_j = 330 * 83.2 + 300 * (97.65 - 83.2) + 100 * (94.3 + 0.25 * 6.7)
    target_j = 130 * 24.3 + 200 * 42.2
    assert summary["energy_kwh"] * 3.6e6 == approx(source_j + target_j + 2500)
    assert (summary["migrations"], summary["migration_time_s"]) == (1, approx(100))
    assert [summary["pdm"], summary["unserved_share"]] == approx([10 / 600] * 2)
    assert summary["mean_response_s"] == approx(1010)
    assert summary["sla_violation_rate"] is None
    assert simulator.log("migrations")["outcome"].to_list() == ["arrived"]


def test_a_vm_that_leaves_in_flight_frees_both_hosts():
    base = small(3, (0, 345, MEDIUM, 5000, [1]))
    simulator, summary, _ = play(base, [DEPO, -1], [HITACHI, -1], [-1, -1])
    assert simulator.log("migrations").row(0)[-2:] == (approx(350), "departed")
    assert summary["migration_time_s"] == approx(50)
    assert simulator.log("intervals")["energy_j"][2] == 0


def test_waiting_for_a_slot_has_metrics_of_its_own():
    vms = (0, 300, MEDIUM, 1000, [0.5]), (0, 300, MEDIUM, 1000, [0.5])
    base = small(3, *vms, slots=1, more=["reward.sla=indicator"])
    simulator, summary, _ = play(base, *[[DEPO]] * 3)
    assert simulator.log("intervals").select("sla_term", "time_term").rows() == [(0, 1)] * 3
    assert (summary["unserved_share"], summary["sla_violation_rate"]) == (0, 0)
    assert (summary["queue_wait_s"], summary["tasks_queued"], summary["mean_response_s"]) == (
        150,
        1,
        450,
    )
    assert simulator.log("tasks").select("finish_s", "queue_wait_s").rows() == [
        (300, 0),
        (600, 300),
    ]


def test_waiting_for_a_host_counts_as_unserved_and_makes_the_indicator_1():
    vms = [(0, 300, XLARGE, 40_000, [0.5])] * 3  # two hosts can hold one each
    simulator, summary, _ = play(
        small(3, *vms, slots=3, more=["reward.sla=indicator"]), *[[-1] * 3] * 3
    )
    assert simulator.log("intervals")["sla_term"].to_list() == [1, 1, 0]
    assert (summary["unserved_share"], summary["sla_violation_rate"]) == approx((1 / 4, 1 / 3))


class OwnHost(Agent):
    observes, action = ("vms",), "hosts"

    def act(self, observation):
        return 4 * np.arange(100) + C6320


def test_with_a_host_for_every_vm_no_task_is_late_and_no_demand_is_unserved():
    runs = evaluate(problem("scenario.hosts=400", "scenario.vms=100"), OwnHost(), range(5))
    assert {(each["sla_violation_rate"], each["unserved_share"]) for each in runs} == {(0, 0)}
    assert sum(each["tasks_queued"] for each in runs) > 0


def test_degradation_is_given_as_a_mean_over_vms_and_pooled():
    vms = (0, 1000, MEDIUM, 5000, [1]), (0, 1000, LARGE, 1000, [1])
    _, summary, _ = play(small(2, *vms), [DEPO, R820], [HITACHI, -1])
    assert (summary["pdm"], summary["pdm_pooled"]) == approx((10 / 600 / 2, 10 / 600 / 5))
    _, summary, _ = play(small(2, *vms), [DEPO, DEPO], [HITACHI, -1])
    assert summary["esv"] == approx(summary["energy_kwh"] * summary["slav"]) != 0
    pooled = summary["energy_kwh"] * summary["overload_time_share"] * summary["pdm_pooled"]
    assert summary["esv_pooled"] == approx(pooled)


def test_metrics_with_nothing_to_measure_are_null():
    idle = "scenario.arrivals.mean_per_100_vms=0", "scenario.arrivals.std_per_100_vms=0"
    _, summary, rewards = play(problem("scenario.intervals=1", *idle), [-1] * 100)
    nulls = {name for name, value in summary.items() if value is None}
    assert nulls >= {"unserved_share", "slatah", "pdm", "slav", "makespan_s", "mean_response_s"}
    assert (summary["energy_kwh"], rewards) == (0, [-1])


class ByHand:
    """The model of docs/placement.md, stepped from event to event with no shortcuts."""

    def __init__(self, base, seed):
        self.scenario, self.work, self.cpu = (
            base.message,
            base.workload(seed),
            base.constants["cpu"],
        )
        self.kinds = [self.scenario.host_types[kind] for kind in self.scenario.hosts]
        self.left_s = self.work["duration_s"].copy()
        self.host, self.moves, self.finish_s = {}, {}, {}
        self.now_s = self.energy_j = self.unserved_mi = self.migration_s = 0

    def holders(self):
        return [*self.host.items(), *((vm, target) for vm, (target, _, _) in self.moves.items())]

    def fits(self, vm, host):
        used_mb = sum(self.work["ram_mb"][other] for other, at in self.holders() if at == host)
        cores = self.scenario.vm_types[self.work["vm_type"][vm]].cores
        kind = self.kinds[host]
        return cores <= kind.cores and used_mb + self.work["ram_mb"][vm] <= kind.ram_mb

    def send(self, vm, host):
        if host not in [at for _, at in self.holders()]:
            self.energy_j += 30 * self.kinds[host].power_w[0]
        if vm not in self.host:
            self.host[vm] = host
            return
        mbps = min(self.kinds[at].bandwidth_mbps for at in (host, self.host[vm])) / 2
        span_s = 8 * int(self.work["ram_mb"][vm]) / mbps
        self.moves[vm] = (host, self.now_s + span_s, 0.5 * self.work["ram_mb"][vm] / span_s)

    def demand_mips(self, vm, interval):
        work, kind = self.work, self.scenario.vm_types[self.work["vm_type"][vm]]
        age = interval - int(np.ceil(work["arrival_s"][vm] / 300))
        place = (
            work["trace_begin"][vm] + (work["trace_offset"][vm] + age) % work["trace_length"][vm]
        )
        return float(self.cpu[place]) * kind.cores * kind.core_mips

    def run(self, interval):
        while self.now_s < 300 * (interval + 1):
            demand = {vm: self.demand_mips(vm, interval) for vm in self.host}
            asked = {vm: 0.9 if vm in self.moves else 1 for vm in demand}
            speed, power_w = {}, sum(watts for _, _, watts in self.moves.values())
            for host in {at for _, at in self.holders()}:
                kind, own = self.kinds[host], [vm for vm in demand if self.host[vm] == host]
                load = sum(demand[vm] * asked[vm] for vm in own) / (kind.cores * kind.core_mips)
                speed |= {vm: asked[vm] / max(load, 1) if demand[vm] else 1 for vm in own}
                power_w += np.interp(load, np.linspace(0, 1, 11), kind.power_w)
            ends_s = [self.now_s + self.left_s[vm] / speed[vm] for vm in demand]
            until_s = min(
                [300 * (interval + 1), *ends_s, *(end for _, end, _ in self.moves.values())]
            )
            span_s, self.now_s = until_s - self.now_s, until_s
            self.energy_j += power_w * span_s
            self.migration_s += len(self.moves) * span_s
            for vm in demand:
                self.unserved_mi += demand[vm] * (1 - speed[vm]) * span_s
                self.left_s[vm] -= speed[vm] * span_s
                if vm in self.moves and self.moves[vm][1] <= until_s:
                    self.host[vm] = self.moves.pop(vm)[0]
                if self.left_s[vm] < 1e-9:
                    self.finish_s[vm] = until_s
                    del self.host[vm]
                    self.moves.pop(vm, None)


@pytest.mark.parametrize("seed", range(3))
def test_random_moves_agree_with_the_model_worked_by_hand(seed):
    slow = (
        "scenario.host_types.hitachi_ha8000.bandwidth_mbps=40"  # so that some moves span intervals
    )
    weak = "scenario.host_types.dell_r820.core_mips=500"
    base = problem(
        "scenario.hosts=12",
        "scenario.intervals=60",
        "scenario.vms=60",
        "scenario.arrivals.mean_per_100_vms=5",
        "scenario.arrivals.std_per_100_vms=1",
        slow,
        weak,
    )
    hand, rng = ByHand(base, seed), np.random.default_rng(seed)
    with Logged(base, ["vms"], "hosts") as simulator:
        outcome = simulator.reset([seed])
        for interval in range(60):
            action = np.full(60, -1)
            for slot, vm in enumerate(outcome.observation["vms"][0]["id"].astype(int)):
                if vm >= 0 and vm not in hand.moves and (vm not in hand.host or rng.random() < 0.3):
                    hosts = [h for h in range(12) if h != hand.host.get(vm) and hand.fits(vm, h)]
                    action[slot] = rng.choice(hosts)
                    hand.send(vm, action[slot])
            outcome = simulator.step_one(action)
            hand.run(interval)
    summary, tasks = outcome.summaries[0], simulator.log("tasks").drop_nulls("finish_s")
    assert summary["slatah"] > 0 and summary["refusals"] == 0
    assert {"arrived", "departed"} <= set(simulator.log("migrations")["outcome"])
    assert summary["energy_kwh"] * 3.6e6 == approx(hand.energy_j, rel=1e-9)
    assert summary["migration_time_s"] == approx(hand.migration_s, rel=1e-9)
    assert simulator.log("intervals")["unserved_mi"].sum() == approx(hand.unserved_mi, rel=1e-9)
    assert dict(tasks.select("vm", "finish_s").rows()) == approx(hand.finish_s, rel=1e-9)


@given(st.integers(0, 999), st.sampled_from([2, 5, 12]), st.sampled_from(["matrix", "hosts"]))
def test_random_actions_lose_nothing_and_book_no_ram_twice(seed, hosts, form):
    base = crowded(hosts)
    rng = np.random.default_rng(seed)
    with Logged(base, ["vms", "hosts", "state"], form) as simulator:
        outcome = simulator.reset([seed])
        while not outcome.summaries:
            action = rng.random((30, hosts)) if form == "matrix" else rng.integers(-1, hosts, 30)
            outcome = simulator.step_one(action)
            vms, machines, state = (batch[0] for batch in outcome.observation.values())
            holds = (vms["host"] == np.arange(hosts)[:, None]) | (
                vms["target"] == np.arange(hosts)[:, None]
            )
            assert (holds @ vms["ram_mb"] == machines["ram_mb"] - machines["free_ram_mb"]).all()
            assert (machines["free_ram_mb"] >= 0).all() and (machines["on"] == holds.any(1)).all()
            assert (holds * vms["cores"] <= machines["cores"][:, None]).all()
            assert np.isfinite(state).all() and np.isfinite(outcome.rewards).all()
    counts, summary = simulator.log("intervals"), outcome.summaries[0]
    assert (
        counts["tasks_arrived"]
        == counts["tasks_finished"] + counts["tasks_running"] + counts["tasks_waiting"]
    ).all()
    assert sorted(simulator.log("tasks")["vm"]) == list(range(len(base.workload(seed)["ram_mb"])))
    assert len(simulator.log("migrations")) == summary["migrations"]
    assert summary["energy_bound_kwh"] <= summary["energy_kwh"]


@functools.cache
def crowded(hosts):
    slow = "scenario.host_types.dell_r820.bandwidth_mbps=200"
    busy = "scenario.arrivals.mean_per_100_vms=16"
    return problem(
        f"scenario.hosts={hosts}",
        "scenario.vms=30",
        "scenario.intervals=40",
        "bound=true",
        slow,
        busy,
    )


class Extreme(Agent):
    observes, action = ("vms", "hosts"), "hosts"

    def __init__(self, kind):
        self.kind = kind

    def act(self, observation):
        vms, slots = observation["vms"], np.arange(len(observation["vms"]))
        large = 4 * (slots // 2 % 25) + slots % 2
        wanted = {
            "tight": R820,
            "spread": large,
            "starve": np.where(vms["cores"] >= 4, R820, C6320),
            "restless": np.where(vms["host"] < 0, R820, (vms["host"] + 4) % 24),
        }[self.kind]
        return np.where((vms["host"] < 0) | (self.kind == "restless"), wanted, -1)


@pytest.mark.parametrize("kind", ["tight", "spread", "starve", "restless"])
@pytest.mark.parametrize("slots", [100, 50], ids=["usual", "with a long queue"])
def test_cheap_tricks_lose_to_a_threshold_rule(kind, slots):
    sizes = f"scenario.vms={slots}", f"scenario.arrivals.mean_per_100_vms={1200 / slots}"
    (extreme,) = evaluate(problem(*sizes), Extreme(kind), [0])
    assert extreme["reward"] < mean("reward", "agent=thr_mmt", *sizes) - 10
