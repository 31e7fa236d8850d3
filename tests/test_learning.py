import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import safetensors.torch
import torch

from cloudsim_agents.learning import checkpoint
from cloudsim_agents.learning.replay import Replay
from cloudsim_agents.placement.neural.rollouts import Exploring, estimate_advantages
from cloudsim_bridge import Agent, BridgeError, Simulator, compose, evaluate, make_agent, train
from rig import COMMAND, mean, problem, summaries, until, with_vms

ONCE = "train.validations=1", "train.validation_episodes=1"
NARROW = "train.network.width=16", "train.network.actor_width=16"
TINY = "scenario.hosts=4", "scenario.vms=2", "scenario.intervals=8", "trace.vms=20"


def tiny_task():
    """A small VM comes and goes in each interval. The best host for it is the frugal one, 3."""
    return with_vms(problem(*TINY), *((300 * i, 200, 0, 500, [0.2]) for i in range(8)))


class Frugal(Agent):
    action = "hosts"

    def act(self, observation):
        return [3, 3]


@pytest.mark.parametrize(
    ("agent", "settings"),
    [
        ("a2drl", "rounds=12"),
        ("a2drl_pointer", "rounds=12"),
        ("reinforce", "rounds=30"),
        ("a3c_r2n2", "rounds=4 exploration.steps=4"),
        ("ddqn", "rounds=25 value_per_logit=1 target_every_rounds=2"),
        ("dlsf", "rounds=20 warm_start_share=1 imitation.teacher.effort=0"),
    ],
)
def test_each_placement_learner_finds_the_best_policy_of_a_tiny_task(agent, settings):
    recipe = [
        "train.warm_start_share=0",
        "train.learning_rate=0.01",
        "train.exploration.discount=0",
        "train.exploration.envs=16",
        "train.embedding_update_share=0.5",
        *(f"train.{each}" for each in settings.split()),
    ]
    best = evaluate(tiny_task(), Frugal(), [0])[0]["reward"]
    common = [f"agent={agent}", *TINY, *ONCE, *NARROW, *recipe]
    unmoved = ["train.rounds=1", "train.learning_rate=1e-12", "train.imitation.learning_rate=1e-12"]
    # A fresh network may be right by luck, so take the first seed at which it is wrong.
    seed = next(
        s
        for s in range(9)
        if train(compose([*common, *unmoved, f"seed={s}"]), tiny_task())[1]["validation_reward"]
        < best - 1
    )
    assert train(compose([*common, f"seed={seed}"]), tiny_task())[1][
        "validation_reward"
    ] == pytest.approx(best)


@pytest.mark.parametrize(
    ("agent", "preset", "rounds"),
    [("dqn", "dqn", 30), ("dqn_shared", "dqn_shared", 30), ("dqn", "dqn_paper", 60)],
)
def test_dqn_learns_to_match_types(agent, preset, rounds):
    task = (
        "scenario=lars",
        "scenario.vms=2",
        "scenario.jobs=200",
        "scenario.jobs_per_s_per_11_vms=1",
    )
    train(
        compose(
            [*task, f"agent={agent}", f"train={preset}", f"train.rounds={rounds}", *ONCE, "out=t"]
        )
    )
    assert mean("success_rate", *task, f"agent={agent}", "agent.checkpoint=t") > 0.9


def test_the_papers_preset_and_the_ablations_train():
    off = [f"train.network.{part}=false" for part in ("cnn_lstm", "attention", "residual")]
    sizes = []
    for settings in ([], off[:1], off[1:], ["train.network.chained=false"]):
        path, summary = train(
            compose(["agent=a2drl", "train=a2drl_paper", "train.rounds=3", *TINY, *ONCE, *settings])
        )
        assert summary["samples"] == 3
        sizes.append((path / "best.safetensors").stat().st_size)
    assert len(set(sizes)) == 4


def test_a_budget_in_rounds_repeats_under_a_seed():
    overrides = [
        "agent=a2drl_pointer",
        "train.rounds=6",
        "train.warm_start_share=0.5",
        *TINY,
        *ONCE,
    ]
    first, second = (
        checkpoint.read(train(compose(overrides))[0] / "best.safetensors")[0] for _ in range(2)
    )
    assert checkpoint.checksum(first) == checkpoint.checksum(second)


@pytest.mark.slow
def test_training_goes_on_after_a_kill_and_keeps_its_best():
    overrides = [
        "scenario=lars",
        "agent=dqn",
        "scenario.jobs=50",
        "train.rounds=60",
        "train.validations=6",
        "trace.split=train",
        "out=t",
    ]
    with subprocess.Popen([COMMAND, "train", *overrides]) as process:
        until(Path("t/resume.safetensors").exists, 90)
        process.kill()
    first = pl.read_csv("t/curve.csv").row(0)
    assert not Path("t/summary.json").exists()
    with pytest.raises(BridgeError, match="holds another run"):
        train(compose([*overrides, "train.envs=3"]))
    summary, curve = train(compose(overrides))[1], pl.read_csv("t/curve.csv")
    assert (len(curve), curve.row(0), summary["samples"]) == (6, first, 60 * 10 * 128)
    assert (
        checkpoint.read(Path("t/best.safetensors"))[1]["validation"]["reward"]
        == curve["reward"].max()
    )
    assert (
        list(Path("t/tensorboard").iterdir())
        and json.loads(Path("t/summary.json").read_text()) == summary
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("agent=a2drl scenario.hosts=50", "trained for hosts=100, but this scenario has hosts=50"),
        ("scenario=lars agent=dqn scenario.vms=20", "trained for vms=11"),
        (
            "agent=a2drl agent.checkpoint=shipped:dqn",
            "holds a DenseQ; this agent needs a A2Drl",
        ),
        ("agent=a2drl agent.checkpoint=nowhere", "no checkpoint at nowhere"),
        ("agent=a2drl agent.checkpoint=pickled", "not a whole checkpoint"),
        ("agent=a2drl agent.checkpoint=halved", "not a whole checkpoint"),
        ("agent=a2drl agent.checkpoint=newer", "format version 2"),
    ],
)
def test_a_checkpoint_that_does_not_fit_is_refused(overrides, message):
    torch.save({"weight": torch.ones(1)}, "pickled")
    Path("halved").write_bytes((checkpoint.SHIPPED / "a2drl.safetensors").read_bytes()[:99_999])
    safetensors.torch.save_file({}, "newer", {"format_version": "2"})
    with pytest.raises(BridgeError, match=message):
        summaries(*overrides.split())


@pytest.mark.parametrize(
    ("setting", "message"),
    [("heads=3", "a multiple of heads"), ("intervals_a_step=0", "intervals_a_step is 0")],
)
def test_an_impossible_network_is_refused(setting, message):
    with pytest.raises(BridgeError, match=rf"train\.network: .*{message}"):
        train(compose(["agent=a2drl", f"train.network.{setting}", *TINY]))


def test_copies_are_judged_against_the_others_of_their_workload():
    options = Exploring(envs=6, copies=3, steps=1, temperature=1, discount=0)
    values = torch.tensor([[1.0, 2, 6, 100, 100, 100]])
    assert options.relative(values).tolist() == [[-3, -1.5, 4.5, 0, 0, 0]]


def test_advantages_have_the_values_that_are_worked_out_by_hand():
    rewards, values = torch.tensor([1.0, 2, 3]), torch.tensor([0.5, 1, 2, 4])
    # The errors are 1 + 0.5 - 0.5, 2 + 1 - 1 and 3 + 2 - 2, and each passes on 0.5 × λ of itself.
    for gae_lambda, expected in ((0, [1, 2, 3]), (0.5, [1.6875, 2.75, 3]), (1, [2.75, 3.5, 3])):
        assert estimate_advantages(rewards, values, 0.5, gae_lambda).tolist() == expected


@pytest.mark.parametrize(("agent", "rounds"), [("a2drl_pointer", 120), ("ddqn", 100)])
def test_values_look_past_the_time_limit(agent, rounds):
    """One VM on the one host earns the same for ever, though an episode has two intervals."""
    endless = "scenario.hosts=1", "scenario.vms=1", "scenario.intervals=2", "trace.vms=20"
    only_time = "reward.alpha=0", "reward.gamma=0", "reward.beta=0.1", "reward.lambda=0"
    task = with_vms(problem(*endless, *only_time), (0, 1e9, 0, 500, [0.2]))
    recipe = {"rounds": rounds, "warm_start_share": 0, "learning_rate": 0.02}
    recipe |= {"exploration.discount": 0.75, "exploration.envs": 1, "exploration.copies": 1}
    recipe |= (
        {"target_every_rounds": 3, "batch_size": 2}
        if agent == "ddqn"
        else {"network.conditioned": False}
    )
    overrides = [f"agent={agent}", *ONCE, *NARROW, *(f"train.{k}={v}" for k, v in recipe.items())]
    path = train(compose(overrides), task)[0]
    policy = make_agent(compose([f"agent={agent}", f"agent.checkpoint={path}"])).policy
    policy.start(task.message)
    with Simulator(task, policy.observes, "hosts") as simulator:
        simulator.reset([0])
        inputs = policy.look(simulator.step_one([0]).observation)
    # Training multiplies rewards by 10.
    assert policy.choose(inputs, task.message).value.item() == pytest.approx(-1 / 0.25, rel=0.1)


def test_ppo_logs_the_usual_diagnostics():
    overrides = ["agent=a2drl", "train.rounds=1", "train.warm_start_share=0", *TINY, *ONCE]
    (events,) = (train(compose(overrides))[0] / "tensorboard").iterdir()
    for name in ("approx_kl", "clipfrac", "explained_variance", "entropy", "value_loss"):
        assert f"train/{name}".encode() in events.read_bytes()


def test_replay_samples_in_proportion_to_priority():
    replay = Replay(4, 1, np.random.default_rng(0))
    replay.add(value=np.arange(6))
    replay.prioritise(np.arange(4), np.array([1, 0, 0, 3]))
    _, batch, weights = replay.sample(400, 1)
    assert np.bincount(batch["value"])[3:5] == pytest.approx([300, 100], abs=2)
    assert weights[batch["value"] == 4][0] == pytest.approx(
        3 * weights[batch["value"] == 3][0], rel=0.01
    )
