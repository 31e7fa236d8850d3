"""A user's own scenario, experiment, reward and search."""

from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
import pytest
import yaml

import cloudsim_bridge as cb
from cloudsim_agents.placement.power import power_tables_w, power_w
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.runs.sweep import sweep
from cloudsim_bridge.runs.tuning import tune
from rig import ROOT, cli, mean, problem, summaries, with_vms, write

DATACENTER = """
defaults: [a2drl]
hosts: 6
intervals: 5
host_types:
  line: {weight: 1, cores: 8, core_mips: 1000, ram_mb: 9000, bandwidth_mbps: 1000,
         price_per_h: 1, power_w: [100, 300]}
  bent: {weight: 1, cores: 8, core_mips: 1000, ram_mb: 9000, bandwidth_mbps: 1000,
         price_per_h: 1, power_w: [50, 200, 210, 400]}
vm_types:
  only: {weight: 1, cores: 4, core_mips: 1000, ram_mb: 1000}
"""
FRUGAL = "def reward(step, price=1):\n    return -price * step.energy_j / 3.6e6\n"


def test_a_scenarios_types_replace_the_inherited_ones_and_curves_have_any_length():
    base = problem(f"scenario={write('far away/my (dc).yaml', DATACENTER)}", "scenario.intervals=1")
    assert (len(base.message.host_types), len(base.message.vm_types), base.message.slots) == (
        2,
        1,
        6,
    )
    assert base.settings["scenario"]["name"] == "my (dc)"
    with cb.Simulator(with_vms(base, (0, 999, 0, 500, [1.0])), ["hosts"], "hosts") as simulator:
        simulator.reset([0])
        assert simulator.step_one([1] * 6).observation["hosts"]["power_w"][0, 1] == 205
    tables_w = power_tables_w(base.message)
    assert [power_w(tables_w, kind, 0.5) for kind in (0, 1)] == pytest.approx([200, 205])
    assert summaries("scenario=far away/my (dc).yaml", "agent=planner")[0]["energy_kwh"] > 0


def test_a_scenario_keeps_the_defaults_of_what_it_extends_through_another_file():
    write("base.yaml", "defaults: [beloglazov, _self_]\nhosts: 10\nintervals: 7")
    config = cb.compose([f"scenario={write('mine.yml', 'extends: base' + chr(10) + 'hosts: 12')}"])
    assert (config.scenario.hosts, config.scenario.intervals, config.scenario.name) == (
        12,
        7,
        "mine",
    )
    assert (config.agent.name, config.agent.parameter) == ("thr_mmt", 0.8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hosts: [", r"cannot read the scenario .*s\.yaml"),
        ("- 1", "must hold settings"),
        ("hots: 3", "scenario.hots is not a setting"),
        ("defaults: [nothing]", "nothing"),
        (DATACENTER.replace("[100, 300]", "[100]"), "line.power_w is .*at least 2"),
    ],
)
def test_a_faulty_scenario_is_named(text, message):
    with pytest.raises(cb.BridgeError, match=message):
        problem(f"scenario={write('s.yaml', text)}")


def test_an_own_experiment_finds_the_files_beside_it_and_takes_hydras_settings():
    write("study/dc.yaml", DATACENTER)
    write("study/mine.py", (ROOT / "examples/my_agent.py").read_text())
    params = {"scenario": "dc.yaml", "agent": "mine.py,first_fit", "seed": "range(2)"}
    hydra = {"sweep": {"dir": "here"}, "sweeper": {"max_batch_size": 3, "params": params}}
    write("study/e.yaml", yaml.dump({"scenario": {"intervals": 2}, "hydra": hydra}))
    out, jobs = sweep("run", ["experiment=study/e.yaml"])
    assert out == Path("here").absolute() and [job.error for job in jobs] == [None] * 4
    results = cb.load("here")
    assert sorted(results.runs["agent"]) == ["first_fit"] * 2 + ["mine"] * 2
    assert len(results.logs["intervals"]) == 4 * 2
    out, _ = sweep("run", ["experiment=study/e.yaml", "seed=0", "hydra.sweep.dir=there"])
    assert len(cb.load(out).runs) == 2 and out.name == "there"


def test_hydras_flags_work():
    write("conf/scenario/mine.yaml", DATACENTER)
    write("conf/agent/cautious.yaml", "defaults: [thr_mmt, _self_]\nname: cautious\nparameter: 0.5")
    words = "run", "--config-dir", "conf", "scenario=mine", "agent=cautious"
    shown = yaml.safe_load(cli(*words, "--cfg", "job", "--resolve").stdout)
    assert (list(shown["scenario"]["host_types"]), shown["scenario"]["vms"]) == (
        ["line", "bent"],
        6,
    )
    assert not Path("runs").exists()
    done = cli(*words, "hydra.run.dir=there")
    assert "parameter: 0.5" in Path("there/config.yaml").read_text(), done.stderr


def test_an_own_reward_is_that_of_the_summary_the_log_and_the_identity():
    reward = f"reward={write('r.py', FRUGAL)}", "+reward.args.price=2"
    overrides = ["agent=first_fit", "scenario.intervals=4"]
    path, summary = cb.run(cb.compose([*overrides, *reward]))
    assert summary["reward"] == pytest.approx(-2 * summary["energy_kwh"])
    assert summary["builtin_reward"] == mean("reward", *overrides)
    log = pl.read_csv(path / "intervals.csv")
    np.testing.assert_allclose(log["reward"], -2 * log["energy_j"] / 3.6e6)
    assert repeat(path) == []
    swept = [*overrides, "reward=placement,r.py", "out=o"]
    sweep("run", swept)
    write("r.py", FRUGAL.replace("=1", "=3"))
    assert [job.skipped for job in sweep("run", swept)[1]] == [True, False]


def test_an_own_reward_reaches_vectors_across_their_resets():
    late = write("r.py", "def reward(step):\n    return step['cost'] if step.late_s == 0 else -1")
    overrides = ["scenario.jobs=3", f"reward={late}"]
    envs = gymnasium.make_vec("CloudSim/Dispatch-v0", 2, overrides=overrides)
    envs.reset(seed=0)
    for _ in range(2):
        steps = [envs.step([0, 10]) for _ in range(3)]
        rewards = np.array([step[1] for step in steps])
        assert ((rewards == -1) | ((rewards > 0.1) & (rewards < 1))).all()
        np.testing.assert_allclose(rewards.sum(0), steps[-1][4]["summary"]["reward"])
        assert not envs.step([0, 10])[1].any()
    envs.close()


def test_tuning_and_training_follow_an_own_reward():
    wasteful = write("r.py", "def reward(step):\n    return step.energy_j")
    overrides = ["agent=thr_mmt", "scenario.intervals=8", "tune.episodes=1", "tune.trials=12"]
    overrides += ["agent.tune.parameter=interval(0.1,1.0)"]
    tried, best = [], []
    for more in ([], [f"reward={wasteful}"]):
        config = cb.compose([*overrides, *more])
        best.append(tune(config, cb.make_problem(config), tried.append)["parameter"])
    assert best[1] < 0.4 < 0.6 < best[0] and len(tried) == 24 and "parameter=0.85" in tried[0]
    tiny = "scenario.hosts=4", "scenario.vms=2", "scenario.intervals=8", "train.validations=1"
    recipe = "train.rounds=10", "train.warm_start_share=0", "train.learning_rate=0.01"
    config = cb.compose(["agent=a2drl_pointer", *tiny, *recipe, f"reward={wasteful}"])
    frugal_j = 3.6e6 * mean("energy_kwh", "agent=planner", *tiny[:3], seeds=cb.VALIDATION_SEEDS[:4])
    assert cb.train(config)[1]["validation_reward"] > 2 * frugal_j


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "def reward(step):\n    return step.joules",
            r"r\.py, line 2: .*no joules; it has .*energy_j",
        ),
        ("def reward(step):\n    return float('nan')", "returned nan; expected a finite number"),
        ("def reward(step):\n    pass", "returned None"),
        ("def prize(step): pass", r"must define a function reward\(step\)"),
        ("def reward(step)", "the reward failed .*SyntaxError"),
    ],
)
def test_a_faulty_reward_is_named(body, message):
    with pytest.raises(cb.BridgeError, match=message):
        summaries("agent=first_fit", f"reward={write('r.py', body)}")


class Forecasting(cb.Agent):
    """Plays at random, often against the limits, and notes what it expects."""

    observes, action = ("vms", "hosts", "history", "totals"), "hosts"

    def start(self, context):
        self.context, self.expected = context, []

    def act(self, observation):
        candidates = self.context.rng.integers(-1, 12, (5, 100))
        scores = self.context.score(observation, candidates)
        assert scores[3] == self.context.score(observation, candidates[3:4])[0]
        self.expected.append(scores[0])
        return candidates[0]


def test_score_foretells_the_reward():
    config = cb.compose(["scenario.intervals=60", "out=o"])
    path, summary = cb.run(config, agent=(agent := Forecasting()))
    rewards = pl.read_csv(path / "intervals.csv")["reward"]
    assert summary["refusals"] > 100 and np.corrcoef(rewards, agent.expected)[0, 1] > 0.85
    assert sum(agent.expected) == pytest.approx(summary["reward"], rel=0.05)
    with pytest.raises(cb.BridgeError, match="observes vms, hosts, history"):
        agent.context.score({}, [[0] * 100])


def test_the_genetic_example_comes_near_a_tuned_rule():
    short = "scenario.intervals=24"
    genetic = mean("reward", f"agent={ROOT}/examples/genetic.py", short)
    assert genetic > 1.05 * mean("reward", "agent=thr_mmt", short)
