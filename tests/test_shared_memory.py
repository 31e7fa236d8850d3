"""Tensors in shared memory, and batches that step while the caller thinks."""

import gc
import os
from contextlib import closing
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from cloudsim_bridge import BridgeError, Simulator
from cloudsim_bridge.gym.pool import Pool
from cloudsim_bridge.wire import shared_memory
from rig import problem

pytestmark = pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="needs Linux")


def mappings():
    return Path("/proc/self/maps").read_text().count("memfd:cloudsim-bridge")


def episode():
    """Its outcomes, and whether it shared memory."""
    gc.collect()
    before, rng = mappings(), np.random.default_rng(0)
    with Simulator(problem(), ["state", "vms", "action_mask"], envs=2) as simulator:
        outcomes = [simulator.reset([0, 1])]
        outcomes += [simulator.step(rng.random((2, 100, 100))) for _ in range(5)]
        is_shared = mappings() > before
    tensors = [each for outcome in outcomes for each in outcome.observation.values()]
    assert not any(each.flags.writeable for each in tensors)
    return [each.tobytes() for each in tensors], is_shared


@pytest.mark.parametrize(("field", "value"), [("key", bytes(16)), ("pid", 2**31), ("fd", None)])
def test_an_offer_that_is_not_the_agents_is_passed_over_and_changes_no_result(
    monkeypatch, field, value
):
    expected, is_shared = episode()
    assert is_shared and len(set(expected)) > 12
    offer = shared_memory.SharedMemory.__init__

    def foreign(memory):
        offer(memory)
        Path("decoy").write_bytes(memory.offer.key)  # an ordinary file with the right key
        setattr(memory.offer, field, value or os.open("decoy", os.O_RDWR))

    monkeypatch.setattr(shared_memory.SharedMemory, "__init__", foreign)
    assert episode() == (expected, False)


def test_only_its_owner_may_open_the_memory():
    memory = shared_memory.SharedMemory()
    assert (os.fstat(memory.offer.fd).st_mode & 0o777, os.fstat(memory.offer.fd).st_nlink) == (
        0o600,
        0,
    )
    memory.withdraw()


def test_a_pool_gives_what_one_vector_gives():
    name, overrides = "CloudSim/Placement-v0", ["scenario.intervals=3"]
    actions = np.random.default_rng(0).random((6, 4, 100, 100), np.float32)
    with closing(gymnasium.make_vec(name, 4, overrides=overrides)) as whole:
        expected = [whole.reset(seed=5)[0], *(whole.step(each)[0] for each in actions)]
    with closing(Pool(name, 4, 2, overrides=overrides)) as pool:
        pool.async_reset(seed=5)
        for turn in range(12):
            state, *_, info = pool.recv()
            assert np.array_equal(state, expected[turn // 2][info["env_id"]])
            state[:] = 0  # a learner may change it
            pool.send(actions[turn // 2, info["env_id"]], info["env_id"])
        with pytest.raises(BridgeError, match="a batch which recv"):
            pool.send(actions[0, :2], info["env_id"])
