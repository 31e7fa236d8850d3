import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from cloudsim_bridge import BridgeError, evaluate
from cloudsim_bridge.environments.placement.place_one import PlaceOneAgent
from rig import ROOT, problem, results_csv, simulated, write

SHORT = ["scenario.intervals=12"]


class Last(PlaceOneAgent):
    def choose(self, observation, mask):
        return np.flatnonzero(mask)[-1] if observation[1] > 0.1 else np.flatnonzero(mask)[0]


@pytest.mark.parametrize("every_vm", [False, True])
@pytest.mark.parametrize("own_reward", [False, True])
def test_the_steps_add_up_to_the_run_with_one_round_trip_an_interval(every_vm, own_reward):
    overrides = SHORT + [f"reward={write('r.py', 'reward = lambda s: -s.cost')}"] * own_reward
    env, agent = (
        gymnasium.make("CloudSim/PlaceOne-v0", overrides=overrides, every_vm=every_vm),
        Last(),
    )
    (observation, info), rewards, agent.every_vm = env.reset(seed=3), [], every_vm
    while "summary" not in info:
        observation, reward, *_, info = env.step(agent.choose(observation, info["action_mask"]))
        rewards.append(reward)
    assert sum(rewards) == pytest.approx(info["summary"]["reward"])
    assert env.unwrapped.simulator._steps == 12 and len(rewards) > 150
    assert info["summary"]["refusals"] == info["summary"]["second_choices"] == 0
    assert simulated(info["summary"]) == simulated(evaluate(problem(*overrides), agent, [3])[0])
    env.close()


def test_it_passes_gymnasiums_checks_and_refuses_a_wrong_action():
    env = gymnasium.make("CloudSim/PlaceOne-v0", overrides=SHORT).unwrapped
    check_env(env, skip_render_check=True)
    with pytest.raises(BridgeError, match="expected a number from 0 to 12"):
        env.step(13)
    env.close()


@pytest.mark.slow
def test_stock_maskable_ppo_learns_and_is_reported_beside_the_rules():
    example = [sys.executable, ROOT / "examples/maskable_ppo.py", "0", *SHORT]
    assert "has the best reward" in subprocess.check_output(example, text=True)
    means = dict(results_csv(Path("runs/maskable_ppo")).select("agent", "mean").iter_rows())
    assert means["MaskablePpo"] > means["first_fit"]
