"""The classic rules and the planner."""

import itertools

import numpy as np
import pytest
from pytest import approx

from cloudsim_agents.placement.classic import detection, selection
from cloudsim_bridge import compose
from cloudsim_bridge.config import choices
from cloudsim_bridge.runs.tuning import tune
from rig import mean, problem, real_trace, simulated, summaries

SHORT = "scenario.intervals=60"


def boundary(method, loads):
    """The parameter at which a host with these loads, the latest first, becomes overloaded."""
    low, high = 0, 50
    for _ in range(40):
        rule = np.zeros(1, detection.RULE).view(np.recarray)[0]
        rule.method, rule.parameter, rule.tricube = method, (low + high) / 2, True
        rule.loads[: len(loads)] = loads
        low, high = (
            (low, rule.parameter)
            if detection.overloaded(rule, len(loads))
            else (rule.parameter, high)
        )
    return high


def test_detectors_agree_with_numpy():
    loads = np.random.default_rng(0).uniform(0.2, 0.7, 10)
    iqr = np.diff(np.quantile(loads, [0.25, 0.75], method="weibull"))[0]
    mad = np.median(np.abs(loads - np.median(loads)))
    lags = np.arange(10)
    line = np.polyfit(lags, loads, 1, w=(1 - (lags / 10) ** 3) ** 1.5)
    assert boundary(detection.IQR, loads) == approx((1 - loads[0]) / iqr)
    assert boundary(detection.MAD, loads) == approx((1 - loads[0]) / mad)
    assert boundary(detection.LR, loads) == approx(1 / np.polyval(line, -1))


def test_robust_regression_ignores_an_outlier():
    loads = 0.5 + 0.001 * (-1) ** np.arange(10)
    loads[3] = 1
    assert 1 / boundary(detection.LRR, loads) == approx(0.5, abs=0.01)
    assert 1 / boundary(detection.LR, loads) > 0.55


def test_selectors_choose_as_defined():
    demand = np.random.default_rng(0).random((4, 20))
    demand[2] = 3 * demand[0] + 3 * demand[1] + 0.01 * demand[2]
    vms = selection.Candidates(np.array([5, 1, 5, 5]), np.array([1, 1, 1, 1000]), demand, None)
    assert [selection.SELECTORS[name](vms) for name in ("mmt", "mc", "mu")] == [1, 2, 3]


@pytest.mark.parametrize(
    ("detector", "selector"),
    list(zip(detection.DETECTORS, itertools.cycle(["rs", "mc", "mu", "mmt"]))),
)
def test_any_composition_is_never_refused_and_stays_above_the_bound(detector, selector):
    parts = f"agent.detector={detector}", f"agent.selector={selector}", "agent.min_history=3"
    (summary,) = summaries("agent=thr_mmt", *parts, "agent.parameter=0.9", SHORT, "bound=true")
    assert summary["migrations"] > 0 and summary["refusals"] == summary["second_choices"] == 0
    assert 0.7 < summary["energy_bound_kwh"] / summary["energy_kwh"] < 1


@pytest.mark.parametrize(
    "agent", [name for name, line in choices("agent").items() if line.startswith("Placement")]
)
def test_no_agent_beats_the_bound(agent):
    (summary,) = summaries(
        f"agent={agent}", "scenario.intervals=24", "scenario.carbon=1", "bound=true"
    )
    assert 0 < summary["energy_bound_kwh"] < summary["energy_kwh"]


def test_the_planner_beats_the_rules_and_repeats_under_a_seed():
    first, again = summaries("agent=planner", SHORT, seeds=[0, 0])
    assert simulated(first) == simulated(again) and first["refusals"] == 0
    assert all(
        first["reward"] > mean("reward", f"agent={rule}", SHORT) for rule in ("thr_mmt", "lr_mmt")
    )


@pytest.mark.parametrize(
    ("weight", "low", "high", "metric"),
    [
        ("lambda", 0, 50, "unserved_share"),
        ("alpha", 0.05, 10, "energy_kwh"),
        ("gamma", 0, 20, "cost"),
    ],
)
def test_the_planner_follows_the_weights(weight, low, high, metric):
    less, more = (
        mean(metric, "agent=planner", "agent.effort=500", SHORT, f"reward.{weight}={value}")
        for value in (low, high)
    )
    assert more < less


@pytest.mark.parametrize("agent", ["planner", "lr_mmt", "first_fit", "a2drl_pointer"])
@pytest.mark.parametrize(("hosts", "vms"), [(1, 1), (2, 200), (300, 5)])
def test_any_size_works(agent, hosts, vms):
    (summary,) = summaries(
        f"agent={agent}", f"scenario.hosts={hosts}", f"scenario.vms={vms}", "scenario.intervals=15"
    )
    assert summary["tasks_finished"] > 0


def test_tuning_finds_the_better_value():
    overrides = ["agent=thr_mmt", SHORT, "agent.tune.parameter=[0.2,0.85,0.3]", "tune.episodes=1"]
    assert tune(compose(overrides), problem(*overrides), print) == {"parameter": 0.85}


@pytest.mark.parametrize(
    ("agent", "classic_kwh"),
    [("thr_mmt", 192.62), ("lr_mmt", 163.48), ("iqr_mmt", 189.98), ("mad_mmt", 185.79)],
)
def test_planetlab_energy_is_near_classic_cloudsims(agent, classic_kwh):
    trace = "trace=planetlab", f"trace.path={real_trace('planetlab.tar.xz')}", "trace.day=20110303"
    assert mean("energy_kwh", "scenario=beloglazov", f"agent={agent}", *trace) == approx(
        classic_kwh, rel=0.1
    )


@pytest.mark.parametrize(
    "weights", [["reward.gamma=0"], ["reward.gamma=0", "reward.beta=0", "reward.lambda=0"]]
)
def test_the_planner_makes_no_move_that_gains_nothing(weights):
    kinds = compose().scenario.host_types
    free = [f"scenario.host_types.{kind}.power_w={[0] * 11}" for kind in kinds]
    (summary,) = summaries("agent=planner", SHORT, *free, *weights)
    assert summary["migrations"] <= (0 if len(weights) > 1 else 10)
