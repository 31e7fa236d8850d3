"""Prioritised experience replay (Schaul et al., 2016)."""

from collections.abc import Mapping

import numpy as np


class Replay:
    """An `exponent` of 0 samples uniformly."""

    def __init__(self, capacity: int, exponent: float, rng: np.random.Generator) -> None:
        self._exponent, self._rng = exponent, rng
        self._priorities = np.zeros(capacity)
        self._columns: dict[str, np.ndarray] = {}
        self._added = 0
        self._highest = 1.0

    def __len__(self) -> int:
        return min(self._added, len(self._priorities))

    def add(self, **batch: np.ndarray) -> None:
        """New transitions get the highest priority so far, so that each is soon replayed."""
        capacity, count = len(self._priorities), len(next(iter(batch.values())))
        rows = (self._added + np.arange(count)) % capacity
        for name, values in batch.items():
            if name not in self._columns:
                self._columns[name] = np.empty((capacity, *values.shape[1:]), values.dtype)
            self._columns[name][rows] = values
        self._priorities[rows] = self._highest
        self._added += count

    def sample(
        self, count: int, correction: float
    ) -> tuple[np.ndarray, Mapping[str, np.ndarray], np.ndarray]:
        """The rows, their transitions, and importance weights to the power `correction`."""
        passed = np.cumsum(self._priorities[: len(self)])
        strata = (np.arange(count) + self._rng.random(count)) / count
        rows = np.minimum(np.searchsorted(passed, strata * passed[-1]), len(self) - 1)
        weights = self._priorities[rows] ** -correction
        batch = {name: column[rows] for name, column in self._columns.items()}
        return rows, batch, (weights / weights.mean()).astype(np.float32)

    def prioritise(self, rows: np.ndarray, errors: np.ndarray) -> None:
        self._priorities[rows] = (np.abs(errors) + 1e-3) ** self._exponent
        self._highest = max(self._highest, self._priorities[rows].max())
