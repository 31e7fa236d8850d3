"""The actor that the learned placement agents share."""

import numpy as np
import pytest
import torch

from cloudsim_agents.placement.neural.networks import Dense
from cloudsim_agents.placement.neural.turns import MASKED
from cloudsim_bridge import Simulator, compose, make_agent
from rig import cli, problem, summaries


def played(agent):
    base, policy = problem(), make_agent(compose([f"agent={agent}"])).policy
    policy.start(base.message)
    with Simulator(base, policy.observes, "hosts", envs=3) as simulator:
        observation = simulator.reset(range(3)).observation
        for _ in range(12):
            choice = policy.choose(policy.look(observation), base.message, 1)
            observation = simulator.step(choice.hosts).observation
    return policy, observation, base.message


@pytest.mark.parametrize(
    ("agent", "in_turn"), [("a2drl", True), ("a2drl", False), ("a2drl_pointer", True)]
)
def test_the_compiled_choice_agrees_with_the_network(agent, in_turn):
    policy, observation, scenario = played(agent)
    policy.architecture["in_turn"] = in_turn
    choice = policy.choose(policy.look(observation), scenario, 0.5)
    assert len(choice.turns.pairs) > 20
    logits = policy.evaluate(choice, embeds=True).logits.detach()
    np.testing.assert_allclose(choice.turns.logits, logits, atol=1e-3)
    followed = policy.follow(choice.inputs, scenario, choice.turns.picks)
    np.testing.assert_allclose(followed.turns.logits, logits, atol=1e-3)


@pytest.mark.parametrize("softmax_head", [False, True])
def test_the_masks_are_the_decoders_while_vms_migrate_and_hosts_are_full(softmax_head):
    base = problem(
        "scenario.hosts=12", "scenario.vms=40", "scenario.migration.bandwidth_share=0.02"
    )
    torch.manual_seed(0)
    policy = Dense(12, 8, 8, priced=True, softmax_head=softmax_head)
    policy.start(base.message)
    migrating = 0
    with Simulator(base, [*policy.observes, "decoder_mask"], "matrix") as simulator:
        observation = simulator.reset([0]).observation
        for _ in range(40):
            migrating += (observation["vms"]["target"] >= 0).sum()
            choice = policy.choose(inputs := policy.look(observation), base.message, 3)
            matrix = np.where(choice.hosts[..., None] == np.arange(12), 1, -np.inf)
            observation = simulator.step(matrix).observation
            theirs = observation["decoder_mask"][0][np.ix_(inputs.slots[0], inputs.hosts[0])]
            assert np.array_equal(theirs, choice.turns.logits[0] > MASKED)
    assert migrating > 40


def test_a2drl_gives_a_softmax_whose_best_hosts_the_decoder_takes():
    policy, observation, scenario = played("a2drl")
    matrix = policy.decide(observation, scenario)
    assert matrix.shape == (3, 100, 100)
    np.testing.assert_allclose(matrix.sum(-1)[observation["vms"]["live"] == 1], 1, rtol=1e-5)
    (summary,) = summaries("agent=a2drl", "scenario.intervals=50")
    assert summary["second_choices"] + summary["refusals"] == 0


def test_the_lstm_reads_what_the_cnn_has_found():
    policy, observation, _ = played("a2drl")
    inputs, read = policy.look(observation), []
    policy.sequence.register_forward_pre_hook(lambda _, arguments: read.append(arguments[0]))
    policy.embed(inputs)
    inputs.rows[0, 5, :126] += 1
    policy.embed(inputs)
    assert (read[0] != read[1]).any(-1).any(0).nonzero().ravel().tolist() == [4, 5, 6]


def test_the_pointer_ignores_the_order_of_the_slots():
    policy, observation, scenario = played("a2drl_pointer")
    observation = {name: values.copy() for name, values in observation.items()}
    observation["vms"]["demand_mips"] += 0.01 * np.arange(100)  # no ties in the order of choosing
    order = np.random.default_rng(0).permutation(100)
    shuffled = observation | {name: observation[name][:, order] for name in ("vms", "history")}
    actions = []
    for each in (observation, shuffled):
        policy.start(scenario)
        actions.append(policy.decide(each, scenario))
    assert (actions[0][:, order] == actions[1]).all()


@pytest.mark.parametrize("agent", ["a2drl", "a2drl_pointer"])
def test_one_checkpoint_answers_to_the_weights(agent):
    def under(weights):
        return summaries(f"agent={agent}", "scenario.intervals=96", *weights.split())[0]

    careless, careful = under("reward.lambda=0.5"), under("reward.lambda=32")
    assert careful["unserved_share"] < careless["unserved_share"] / 2
    assert under("reward.gamma=5")["cost"] < under("reward.gamma=0")["cost"]
    scaled = under("reward.alpha=8 reward.beta=8 reward.gamma=0.8 reward.lambda=256")
    assert scaled["energy_kwh"] == careful["energy_kwh"]


def test_an_agent_that_ignores_the_weights_says_so_before_the_sweep():
    sweep = "agent=dlsf,a2drl_pointer", "reward.lambda=1,9", "scenario.intervals=2"
    said = cli("run", "-m", *sweep).stderr.splitlines()
    assert (
        said[0].startswith("dlsf cannot answer to the reward's weights") and "train -m" in said[0]
    )
    assert said[1].startswith("done:")
