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
from cloudsim_agents.placement.neural.inputs import vms_of_table
from cloudsim_agents.placement.neural.rollouts import Exploring
from cloudsim_agents.placement.neural.turns import MASKED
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
        ("ddqn", "rounds=60 value_per_logit=1 target_every_rounds=2"),
        ("dlsf", "rounds=20 warm_start_share=1 imitation.teacher.effort=0"),
    ],
)
def test_each_placement_learner_finds_the_best_policy_of_a_tiny_task(agent, settings):
    recipe = [
        "train.warm_start_share=0",
        "train.learning_rate=0.01",
        "train.exploration.discount=0",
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
    for settings in ([], off[:1], off[1:]):
        path, summary = train(
            compose(["agent=a2drl", "train=a2drl_paper", "train.rounds=3", *TINY, *ONCE, *settings])
        )
        assert summary["samples"] == 3
        sizes.append((path / "best.safetensors").stat().st_size)
    assert sizes[0] > max(sizes[1:])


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


def played(agent, *overrides, steps=12):
    base, policy = problem(*overrides), make_agent(compose([f"agent={agent}"])).policy
    with Simulator(base, ["state", "vms", "history"], "hosts", envs=3) as simulator:
        policy.find_columns(simulator.observations)
        observation = simulator.reset(range(3)).observation
        for _ in range(steps):
            observation = simulator.step(
                policy.choose(observation, base.message, 1).hosts
            ).observation
    return policy, observation, base.message


@pytest.mark.parametrize(
    ("agent", "in_turn"), [("a2drl", True), ("a2drl", False), ("a2drl_pointer", True)]
)
def test_the_compiled_choice_agrees_with_the_network(agent, in_turn):
    policy, observation, scenario = played(agent)
    policy.architecture["in_turn"] = in_turn
    (inputs, *_), scores, noise, *_ = choice = policy.choose(observation, scenario, 0.5)
    evaluated = policy.evaluate(observation, scenario, choice.hosts)
    logits, logs = evaluated.logits.detach().numpy(), evaluated.log_probabilities(0.5).detach()
    np.testing.assert_allclose(choice.log_probabilities(0.5)[:, : logs.shape[1]], logs, atol=1e-3)
    assert ((scores == MASKED) == (logits == MASKED)).all() and (scores > MASKED).any()
    np.testing.assert_allclose((scores - noise)[inputs.live], logits[inputs.live], atol=1e-3)


def test_the_state_and_the_table_say_the_same_of_the_vms():
    policy, observation, _ = played("a2drl")
    of_state, of_table = policy.vms(observation), vms_of_table(observation["vms"])
    np.testing.assert_allclose(of_state.tolist(), of_table.tolist(), rtol=1e-5)


def test_a2drl_gives_a_softmax_whose_best_hosts_the_decoder_takes():
    policy, observation, scenario = played("a2drl")
    matrix = policy.decide(observation, scenario)
    assert matrix.shape == (3, 100, 100)
    np.testing.assert_allclose(matrix.sum(-1)[observation["vms"]["live"] == 1], 1, rtol=1e-5)
    (summary,) = summaries("agent=a2drl", "scenario.intervals=50")
    assert summary["second_choices"] + summary["refusals"] <= 2


def test_the_pointer_ignores_the_order_of_the_slots():
    policy, observation, scenario = played("a2drl_pointer")
    observation = {name: values.copy() for name, values in observation.items()}
    observation["vms"]["demand_mips"] += 0.01 * np.arange(100)  # no ties in the order of choosing
    order = np.random.default_rng(0).permutation(100)
    shuffled = {name: values[:, order] for name, values in observation.items()}
    assert (
        policy.decide(observation, scenario)[:, order] == policy.decide(shuffled, scenario)
    ).all()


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


def test_replay_samples_in_proportion_to_priority():
    replay = Replay(4, 1, np.random.default_rng(0))
    replay.add(value=np.arange(6))
    replay.prioritise(np.arange(4), np.array([1, 0, 0, 3]))
    _, batch, weights = replay.sample(400, 1)
    assert np.bincount(batch["value"])[3:5] == pytest.approx([300, 100], abs=2)
    assert weights[batch["value"] == 4][0] == pytest.approx(
        3 * weights[batch["value"] == 3][0], rel=0.01
    )
