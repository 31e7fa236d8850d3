"""Batches of environments that take turns, so that a learner thinks while the others step."""

from collections import deque
from typing import Any

import gymnasium
import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym.vector import Stepped


class Pool:
    """With the calls of EnvPool's asynchronous mode. `options` go to `gymnasium.make_vec`."""

    def __init__(self, name: str, num_envs: int, batch_size: int, **options: Any) -> None:
        if batch_size < 1 or num_envs < 1 or num_envs % batch_size:
            raise BridgeError(f"num_envs is {num_envs}; expected a multiple of batch_size")
        self._ids = np.arange(num_envs).reshape(-1, batch_size)
        self._batches: list[Any] = [
            gymnasium.make_vec(name, batch_size, **options) for _ in self._ids
        ]
        self.single_observation_space = self._batches[0].single_observation_space
        self.single_action_space = self._batches[0].single_action_space
        # In order: each batch that is stepping, or its first observation.
        self._due: deque[tuple[int, Stepped | None]] = deque()

    def async_reset(self, seed: int | None = None) -> None:
        """Environment i gets the seed + i."""
        while self._due:
            self.recv()
        for number, (batch, ids) in enumerate(zip(self._batches, self._ids, strict=True)):
            state, info = batch.reset(seed=None if seed is None else seed + int(ids[0]))
            ended = np.zeros(len(ids), bool)
            self._due.append((number, (state, np.zeros(len(ids)), ended, ended.copy(), info)))

    def recv(self) -> Stepped:
        """The batch that was sent first. `info["env_id"]` says which that is."""
        if not self._due:
            raise BridgeError("no batch is under way; call async_reset() or send() first")
        number, first = self._due.popleft()
        state, rewards, terminated, truncated, info = first or self._batches[number].step_wait()
        return state, rewards, terminated, truncated, info | {"env_id": self._ids[number].copy()}

    def send(self, actions: Any, env_id: np.ndarray) -> None:
        number = int(env_id[0]) // self._ids.shape[1] % len(self._ids)
        if not np.array_equal(env_id, self._ids[number]) or number in dict(self._due):
            raise BridgeError("env_id must be that of a batch which recv() has given")
        self._batches[number].step_async(actions)
        self._due.append((number, None))

    def close(self) -> None:
        for batch in self._batches:
            batch.close()
