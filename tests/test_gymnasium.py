import asyncio
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from cloudsim_bridge import BridgeError, compose, run
from rig import simulated

PLACEMENT, DISPATCH = (f"cloudsim_bridge:CloudSim/{name}-v0" for name in ("Placement", "Dispatch"))
SHORT = {PLACEMENT: ["scenario.intervals=6"], DISPATCH: ["scenario=lars", "scenario.jobs=6"]}


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized")
@pytest.mark.parametrize(
    ("name", "action"), [(PLACEMENT, ""), (PLACEMENT, "hosts"), (DISPATCH, "")]
)
def test_gymnasiums_checker_passes(name, action):
    with closing(gymnasium.make(name, action=action, render_mode="rgb_array")) as env:
        check_env(env.unwrapped)
        assert env.unwrapped.action_masks().any(-1).all() or action == ""


@pytest.mark.parametrize("name", [PLACEMENT, DISPATCH])
def test_one_seed_gives_one_trajectory_everywhere(name):
    path, _ = run(compose([*SHORT[name], "agent=random", "seed=5", "out=run"]))
    rng = np.random.default_rng([5, 1])  # that of the random agent
    with (
        closing(gymnasium.make(name, overrides=SHORT[name])) as env,
        closing(gymnasium.make_vec(name, 3, overrides=SHORT[name])) as envs,
    ):
        assert (env.reset(seed=5)[0] == envs.reset(seed=4)[0][1]).all()
        for step in range(6):
            action = rng.random((100, 100), np.float32) if name == PLACEMENT else rng.integers(11)
            state, reward, terminated, truncated, info = env.step(action)
            states, rewards, _, _, infos = envs.step(np.array([action] * 3))
            assert (state == states[1]).all() and reward == rewards[1]
            assert (terminated, truncated) == (
                step == 5 and name == DISPATCH,
                step == 5 and name == PLACEMENT,
            )
    assert simulated(info["summary"]) == simulated(
        json.loads(Path(path, "summary.json").read_text())
    )
    assert infos["summary"]["reward"][1] == info["summary"]["reward"]


@pytest.mark.parametrize("name", [PLACEMENT, DISPATCH])
def test_the_vector_autoresets_as_gymnasiums_own_does(name):
    ours = gymnasium.make_vec(name, 2, overrides=SHORT[name])
    theirs = gymnasium.make_vec(name, 2, "sync", overrides=SHORT[name])
    with closing(ours), closing(theirs):
        kept = [(ours.reset(seed=1)[:1], theirs.reset(seed=1)[:1])]
        for step in range(20):
            action = ours.action_space.sample()
            kept.append((ours.step(action)[:4], theirs.step(action)[:4]))
            if step == 9:
                kept.append(
                    tuple(
                        envs.reset(options={"reset_mask": np.array([False, True])})[:1]
                        for envs in (ours, theirs)
                    )
                )
    # Compared only now, so that an observation that a later step overwrote would show.
    np.testing.assert_equal(*zip(*kept, strict=True))


def test_it_works_inside_a_running_event_loop_as_in_a_notebook():
    async def cell():
        with closing(gymnasium.make(DISPATCH)) as env:
            env.reset(seed=0)
            return env.step(0)[1]

    assert asyncio.run(cell()) > 0


def test_it_works_inside_a_hydra_application_and_exits_without_close():
    script = f"""
import gymnasium, hydra
with hydra.initialize(version_base=None):
    env = gymnasium.make({DISPATCH!r})
    print(env.reset(seed=0)[0].shape, hydra.compose(overrides=["+a=1"]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("(47,) {'a': 1}\n", "")


def test_misuse_is_named():
    with pytest.raises(BridgeError, match="is for CloudSim/Dispatch-v0"):
        gymnasium.make(PLACEMENT, overrides=["scenario=lars"])
    with pytest.raises(BridgeError, match="offers matrix, hosts"):
        gymnasium.make(PLACEMENT, action="vm")
    with pytest.raises(BridgeError, match="past the limit"):
        gymnasium.make_vec(PLACEMENT, 4000, overrides=["scenario.hosts=1000"])
    with closing(gymnasium.make(DISPATCH, overrides=["scenario.jobs=1"])) as env:
        env.reset()
        env.step(0)
        with pytest.raises(BridgeError, match="call reset"):
            env.step(0)
