import numpy as np
import pytest
from pytest import approx

from cloudsim_agents.dispatch.offers import OBSERVES, Offers
from cloudsim_agents.dispatch.rules import RULES
from cloudsim_bridge import Agent, Simulator, evaluate
from rig import Logged, mean, problem, summaries


@pytest.mark.parametrize("vms_used", [1, 11])
def test_every_job_agrees_with_the_fcfs_closed_form(vms_used):
    base = problem("scenario=lars")
    work, choices = base.workload(3), np.random.default_rng(0).integers(vms_used, size=8000)
    with Logged(base) as simulator:
        simulator.reset([3])
        for choice in choices:
            outcome = simulator.step_one(choice)
    free_s, expected = np.zeros(11), []
    for arrival_s, length, io, index in zip(
        work["arrival_s"], work["length"], work["io"], choices, strict=True
    ):
        vm, start_s = base.message.vms[index], max(arrival_s, free_s[index])
        span_s = length / (1000 * vm.speed) * (1 if io == vm.io else 2)
        free_s[index] = start_s + span_s
        expected.append((start_s, free_s[index], 0.1 + vm.price * span_s))
    jobs, summary = simulator.log("jobs"), outcome.summaries[0]
    assert jobs["job"].to_list() == list(range(8000))
    assert np.abs(jobs.select("start_s", "finish_s", "cost").to_numpy() - expected).max() < 1e-9
    response_s = np.array(expected)[:, 1] - work["arrival_s"]
    assert summary["mean_response_s"] == approx(response_s.mean())
    tail = np.quantile(response_s, [0.99, 1], method="inverted_cdf")
    assert [summary["p99_response_s"], summary["max_response_s"]] == approx(tail)
    assert summary["makespan_s"] == approx(free_s.max())
    assert (
        summary["success_rate"]
        == jobs["success"].mean()
        == approx(np.mean(response_s <= 0.25 + 1e-9))
    )


def together(base, choose, seeds):
    with Simulator(base, OBSERVES, envs=seeds) as simulator:
        outcome = simulator.reset(range(seeds))
        while not outcome.summaries:
            outcome = simulator.step(choose(outcome.observation))
    metrics = "mean_response_s", "success_rate", "mean_cost", "reward"
    return [np.mean([each[name] for each in outcome.summaries.values()]) for name in metrics]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("earliest", (0.284, 0.494, 0.604)),
        ("earliest_finish", (0.182, 0.993, 0.551)),
        ("cheapest_on_time", (0.201, 0.990, 0.332)),
        ("greedy_reward", (0.198, 0.980, 0.339)),
    ],
)
def test_rules_match_their_closed_form_figures(rule, expected):
    base = problem("scenario=lars", "scenario.jobs=2000")
    measured = together(base, lambda seen: RULES[rule](Offers.of(seen, base.message)), 40)
    assert measured[:3] == approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("agent", "expected"),
    [("random", (0.461, 0.27, 0.591)), ("round_robin", (0.289, 0.477, 0.593))],
)
def test_blind_agents_match_their_closed_form_figures(agent, expected):
    (summary,) = summaries("scenario=lars", f"agent={agent}")
    assert [summary[name] for name in ("mean_response_s", "success_rate", "mean_cost")] == approx(
        expected, abs=0.02
    )


@pytest.mark.parametrize("form", ["predecessor", "equation_13"])
def test_offers_forecast_the_simulators_reward(form):
    base = problem("scenario=lars_bursty", "scenario.jobs=50", f"reward.form={form}", "reward.k=2")
    with Simulator(base, OBSERVES) as simulator:
        outcome = simulator.reset([0])
        for job in range(50):
            forecast = Offers.of(outcome.observation, base.message).reward[:, job % 3]
            outcome = simulator.step_one(job % 3)
            assert outcome.rewards == approx(forecast)


def test_bursts_keep_the_mean_rate_and_bunch_the_arrivals():
    work = problem("scenario=lars_bursty", "scenario.jobs=200000").workload(0)
    counts = np.bincount(work["arrival_s"].astype(int))
    assert counts.mean() == approx(36, rel=0.05) and counts.var() > 5 * counts.mean()
    assert work["length"].mean() == approx(200, rel=0.02) and work["length"].max() > 5000


def test_the_fleet_follows_the_mix():
    vms = problem("scenario=lars", "scenario.vms=9", "scenario.cpu_vms=2").message.vms
    assert [vm.io for vm in vms] == [False] * 2 + [True] * 7
    assert [vm.price for vm in vms] == [1, 2, 1, 2, 1, 4, 1, 2, 1]


def test_the_shipped_dqn_meets_its_targets():
    (summary,) = summaries("scenario=lars", "agent=dqn", "scenario.jobs=3000")
    assert summary["success_rate"] >= 0.98 and summary["mean_cost"] <= 0.36


@pytest.mark.parametrize("vms", [8, 20, 40])
def test_the_shared_dqn_serves_any_fleet(vms):
    overrides = "scenario=lars", "agent=dqn_shared", f"scenario.vms={vms}", "scenario.jobs=1500"
    assert mean("success_rate", *overrides) >= 0.96


def test_looking_ahead_pays_in_bursts():
    overrides = "scenario=lars_bursty", "scenario.jobs=3000"
    (learned,), (greedy,) = (
        summaries(*overrides, f"agent={name}") for name in ("dqn_shared", "greedy_reward")
    )
    assert (
        learned["reward"] > greedy["reward"] and learned["success_rate"] >= greedy["success_rate"]
    )


class Trick(Agent):
    observes = OBSERVES

    def __init__(self, kind):
        self.kind = kind

    def start(self, context):
        self.scenario = context.scenario

    def act(self, observation):
        offers, job = Offers.of(observation, self.scenario), observation["job"]
        if self.kind != "starve":
            return {"cram": 5 * int(job["io"]), "spread": int(job["id"]) % 11}[self.kind]
        # Long jobs, and those that would be late, are left to wait on one VM.
        best = np.where(
            np.arange(11) == 3, -1, (1 + np.exp(1.5 - offers.cost)) / offers.response_s
        ).argmax()
        return best if offers.on_time[best] and job["length"] <= 450 else 3


@pytest.mark.parametrize("kind", ["starve", "cram", "spread"])
@pytest.mark.parametrize("scenario", ["lars", "lars_bursty"])
def test_cheap_tricks_lose_to_a_plain_rule(kind, scenario):
    overrides = f"scenario={scenario}", "scenario.jobs=2500"
    (trick,) = evaluate(problem(*overrides), Trick(kind), [0])
    assert trick["reward"] < mean("reward", *overrides, "agent=greedy_reward")
