"""The decoder, the observations and the live objects."""

import numpy as np
import pytest
from pytest import approx

from cloudsim_bridge import BridgeError, Simulator
from rig import Logged, problem, with_vms

SIZES = "scenario.hosts=4", "scenario.vms=3", "scenario.intervals=3"


def hosts_after(vms, action, *actions):
    observe = ["vms", "decoder_mask"]
    with Logged(with_vms(problem(*SIZES), *vms), observe, action) as simulator:
        simulator.reset([0])
        seen = [simulator.step_one(each).observation for each in actions]
        for _ in range(3 - len(actions)):
            simulator.step_one(np.zeros((3, 4)) if action == "matrix" else [-1] * 3)
    reasons = simulator.log("refusals")["reason"].to_list()
    return seen[-1]["vms"][0]["host"].tolist(), reasons, seen[-1]["decoder_mask"][0]


def vm(kind, ram_mb=1000, share=0.3):
    return (0, 5000, kind, ram_mb, [share])


def test_each_vm_takes_its_best_acceptable_host_largest_first():
    vms = vm(1, 10_000), vm(2, 10_000), vm(3)
    hosts, reasons, mask = hosts_after(vms, "matrix", [[0, 1, 3, 2]] * 3)
    assert (hosts, reasons) == ([3, 2, 1], ["cores", "ram"])
    assert mask.tolist() == [[1, 1, 0, 1], [1, 1, 1, 0], [1, 1, 0, 0]]


def test_the_ceiling_binds_the_matrix_but_not_host_numbers():
    vms = [vm(2)] * 3  # each is guessed at 2,400 of the host's 8,000 MIPS
    assert hosts_after(vms, "matrix", [[0, 1, 2, 0]] * 3)[:2] == ([2, 2, 1], ["cpu_ceiling"])
    assert hosts_after(vms, "hosts", [2, 2, 2])[:2] == ([2, 2, 2], [])


def test_staying_wins_ties_and_is_always_allowed():
    vms = [vm(2, share=1)] * 2
    first = [[0, 0, 1, 0]] * 3
    assert hosts_after(vms, "matrix", first, np.ones((3, 4)))[:2] == ([2, 2, -1], [])


def test_a_new_vm_is_never_left_unplaced():
    assert hosts_after([vm(3), vm(3)], "hosts", [3, -1, -1])[:2] == (
        [0, 0, -1],
        ["cores", "no_choice"],
    )


def test_a_swap_between_full_hosts_is_refused():
    vms = vm(1, 15_000), vm(1, 15_000)
    assert hosts_after(vms, "hosts", [2, 3, -1], [3, 2, -1])[:2] == ([2, 3, -1], ["ram", "ram"])


def test_a_migrating_vm_cannot_be_sent_elsewhere():
    hosts, reasons, _ = hosts_after(
        [vm(1, 16_000)], "hosts", *([host, -1, -1] for host in (2, 3, 0))
    )
    assert (hosts[0], reasons) == (3, ["migrating"])


@pytest.mark.parametrize(
    ("form", "action", "message"),
    [
        ("matrix", np.zeros((4, 3)), r"shape \(4, 3\); expected \(3, 4\)"),
        ("matrix", np.diag([0, np.nan, 0, 0])[:3], "NaN at slot 1, host 1"),
        ("matrix", None, "the action is None"),
        ("hosts", [0, 4, 0], "is 4; expected -1 to 3"),
        ("hosts", [0, 1.5, 0], "has 1.5"),
        ("hosts", [0, 2**32, 0], "has 4294967296"),
        ("hosts", [0, np.nan, 0], "has NaN"),
    ],
)
def test_a_bad_action_is_named_and_changes_nothing(form, action, message):
    with Simulator(problem(*SIZES), action=form) as simulator:
        simulator.reset([0])
        with pytest.raises(BridgeError, match=message):
            simulator.step_one(action)
        ends = [
            bool(simulator.step_one(np.zeros(simulator.action.shape)).summaries) for _ in range(3)
        ]
    assert ends == [False, False, True]


def test_the_state_shows_the_past_and_never_the_future():
    vms = (0, 5000, 2, 3200, [0.5, 0.25, 1]), (450, 5000, 0, 100, [0.9])
    with Simulator(with_vms(problem(*SIZES), *vms), action="hosts") as simulator:
        states = [simulator.reset([0])] + [simulator.step_one([1, -1, -1]) for _ in range(2)]
        columns = simulator.observations["state"].columns
    first, _, last = (
        [dict(zip(columns, row, strict=True)) for row in each.observation["state"][0]]
        for each in states
    )
    assert len(set(columns)) == 4 + 26 + 116
    assert (first[0]["unplaced"], first[0]["demand_share"]) == (1, approx(0.3))
    assert not any(last[2].values())
    named = (
        "on_host_1",
        "ram",
        "demand_lag_1",
        "demand_lag_2",
        "demand_lag_3",
        "served_lag_1",
        "host_load_share",
    )
    assert [last[0][name] for name in named] == approx([1, 0.1, 0.25, 0.5, 0, 1, 2000 / 64000])
    assert [last[1][f"arrivals_lag_{lag}"] for lag in (1, 2, 3)] == approx([1 / 3, 0, 1 / 3])
    assert (last[1]["demand_share"], last[1]["host_mips"]) == (approx(0.3), 0)


def test_the_live_objects_tell_the_truth():
    with Simulator(
        with_vms(problem(*SIZES), vm(2, share=1), vm(2, 3000, 0.25)), action="hosts"
    ) as simulator:
        simulator.reset([0])
        simulator.step_one([2, 2, -1])
        datacenter = simulator.datacenter()
        host, off = datacenter.getHost(2), datacenter.getHost(0)
        guest = host.getVmList()[0]
        (task,) = guest.getCloudletScheduler().getCloudletList()
        assert (datacenter.getSimulation().clock(), datacenter.getActiveHostsNumber()) == (300, 1)
        assert (host.getCpuPercentUtilization(), host.getCpuPercentRequested()) == (1, 1.25)
        assert (host.getPowerModel().getPower(), off.getPowerModel().getPower()) == (131, 0)
        assert host.getRam().getAllocatedResource() == 4000
        assert (guest.getCpuPercentRequested(), guest.getCpuPercentUtilization()) == (1, 0.8)
        assert task.getFinishedLengthSoFar() / task.getLength() == approx(240 / 5000)
        assert len(guest.getBroker().getVmExecList()) == 2


def test_the_full_state_passes_the_default_message_size():
    with Simulator(problem("scenario.hosts=1000")) as simulator:
        simulator.reset([0])
        assert simulator.step_one(np.ones((1000, 1000))).observation["state"].shape == (
            1,
            1000,
            1142,
        )
