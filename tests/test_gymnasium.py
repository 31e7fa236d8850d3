import asyncio
import json
import os
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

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
@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("limit", [None, 4])
def test_the_vector_resets_as_gymnasiums_own_does(name, mode, limit):
    shared = {"overrides": SHORT[name], "max_episode_steps": limit}
    ours = gymnasium.make_vec(name, 2, autoreset_mode=mode, **shared)
    theirs = gymnasium.make_vec(name, 2, "sync", {"autoreset_mode": mode}, **shared)
    assert ours.metadata["autoreset_mode"] == mode

    def step(envs, action):
        *values, infos = envs.step(action)
        return (
            *values,
            list(infos.get("final_obs", ())),
            infos.get("_final_info"),
            infos["action_mask"],
        )

    with closing(ours), closing(theirs):
        kept = [(ours.reset(seed=1)[:1], theirs.reset(seed=1)[:1])]
        for count in range(20):
            action = ours.action_space.sample()
            kept.append((step(ours, action), step(theirs, action)))
            ended = (kept[-1][0][2] | kept[-1][0][3]) & (mode == AutoresetMode.DISABLED)
            if (mask := ended | [False, count == 9]).any():
                kept.append(
                    [each.reset(options={"reset_mask": mask})[:1] for each in (ours, theirs)]
                )
    # Compared only now, so that an observation that a later step overwrote would show.
    np.testing.assert_equal(*zip(*kept, strict=True))


@pytest.mark.parametrize(
    ("name", "action"), [(PLACEMENT, ""), (PLACEMENT, "hosts"), (DISPATCH, "")]
)
@pytest.mark.parametrize("make", [gymnasium.make, partial(gymnasium.make_vec, num_envs=2)])
def test_a_space_samples_within_the_mask_of_the_info(name, action, make):
    with closing(make(name, action=action)) as env:
        mask = env.reset(seed=0)[1]["action_mask"].copy()
        mask[..., ::2] = False
        sample = env.action_space.sample(mask=mask)
        assert sample in env.action_space
        if np.shape(sample) == mask.shape:
            assert not sample[~mask].any() and sample[mask].all()
        else:
            chosen = np.take_along_axis(mask, np.asarray(sample)[..., None], -1)[..., 0]
            assert (chosen == mask.any(-1)).all()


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


def test_gymnasiums_own_worker_processes_work():
    script = f"""
import gymnasium
envs = gymnasium.make_vec({DISPATCH!r}, 2, "async")
print(envs.reset(seed=0)[0].shape)
envs.close()
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=90
    )
    assert done.stdout == "(2, 47)\n"


def test_a_fork_of_a_process_with_an_open_simulation_is_refused(monkeypatch):
    monkeypatch.setattr("cloudsim_bridge.wire.listener._listening_pids", [os.getppid()])
    with pytest.raises(BridgeError, match="forked while a simulation was open"):
        gymnasium.make(DISPATCH)
