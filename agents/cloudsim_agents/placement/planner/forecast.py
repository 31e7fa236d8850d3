"""Learns, during the episode, to forecast each VM's next demand and how far it may overshoot."""

from typing import NamedTuple

import numpy as np

from cloudsim_bridge import Observation

# VMs are told apart by how much is known of them: nothing, one interval, two or three, or more.
_AGE_EDGES = np.array([1, 2, 4])
_USUAL_MB_PER_CORE = 500
_RAM_KNOTS = np.array([-2, -1, 0, 1])  # in doublings
_AGES = len(_AGE_EDGES) + 1


class Forecast(NamedTuple):
    mean_mips: np.ndarray  # [..., slots]
    variance: np.ndarray  # [..., slots], in MIPS², from the errors above the mean alone


class _Regression:
    """A ridge regression for each age, which shrinks to its prior and is updated online."""

    def __init__(self, priors: np.ndarray, strength: float) -> None:
        self._gram = np.tile(strength * np.eye(priors.shape[1]), (_AGES, 1, 1))
        self._moments = strength * priors  # [ages, features]

    def learn(self, ages: np.ndarray, features: np.ndarray, targets: np.ndarray) -> None:
        by_age = (ages == np.arange(_AGES)[:, None])[
            :, None, :
        ] * features.T  # [ages, features, vms]
        self._gram += by_age @ features
        self._moments += by_age @ targets

    def predict(self, ages: np.ndarray, features: np.ndarray) -> np.ndarray:
        weights = np.linalg.solve(self._gram, self._moments[..., None])[..., 0]
        return (weights[ages] * features).sum(axis=1)


class Forecaster:
    """Call `forecast` once an interval. It starts from "the last demand repeats"."""

    def __init__(self) -> None:
        self._mean = _Regression(np.tile([0.0, 1, 0, 0, 0, 0, 0, 0, 0], (_AGES, 1)), strength=2)
        priors = np.tile([0.005, 0.05, 0.3, 0, 0], (_AGES, 1))
        priors[0, 0] = 0.1
        self._variance = _Regression(priors, strength=0.5)
        self._last: tuple[np.ndarray, ...] | None = None

    def forecast(self, observation: Observation) -> Forecast:
        """For one observation, or for a batch, whose episodes then learn together."""
        shape, vms = observation["vms"].shape, observation["vms"].ravel()
        mips, runs = vms["mips"], vms["intervals_run"]
        share = vms["demand_mips"] / np.maximum(mips, 1)
        if self._last is not None:
            self._learn(vms["id"], runs, share, *self._last)
        history = (
            observation["history"].reshape(len(vms), -1)[:, ::-1].astype(float)
        )  # latest first
        depth = np.clip(runs, 1, history.shape[1])
        history[:, 0] = share
        recent = history[:, :4].sum(axis=1) / np.minimum(depth, 4)
        usual = history.sum(axis=1) / depth
        previous = np.where(runs > 1, history[:, 1], share)
        observed = np.arange(1, history.shape[1]) < depth[:, None]
        jumpiness = (np.diff(history) ** 2 * observed).sum(axis=1) / np.maximum(depth - 1, 1)

        ages, ones = np.searchsorted(_AGE_EDGES, runs, side="right"), np.ones(len(vms))
        # Busy VMs tend to reserve more RAM, which is all that is known of a new one.
        ram = np.log2(
            np.maximum(vms["ram_mb"], 1) / np.maximum(vms["cores"], 1) / _USUAL_MB_PER_CORE
        )
        ram_steps = np.clip(ram[:, None] - _RAM_KNOTS, 0, 1)
        levels = np.column_stack([ones, share, previous, recent, usual, ram_steps])
        mean = np.clip(self._mean.predict(ages, levels), 0, 1)
        room = 1 - mean
        spreads = room[:, None] * np.column_stack(
            [ones, mean, jumpiness, np.sqrt(jumpiness), ram_steps.mean(axis=1)]
        )
        variance = np.clip(self._variance.predict(ages, spreads), 1e-3 * room**2, 2 * room**2)
        self._last = (vms["id"], runs, ages, levels, spreads, mean)
        return Forecast((mean * mips).reshape(shape), (variance * mips**2).reshape(shape))

    def _learn(
        self, ids: np.ndarray, runs: np.ndarray, share: np.ndarray, *last: np.ndarray
    ) -> None:
        last_ids, last_runs, ages, levels, spreads, mean = last
        ran = (ids == last_ids) & (runs == last_runs + 1)
        self._mean.learn(ages[ran], levels[ran], share[ran])
        self._variance.learn(ages[ran], spreads[ran], 2 * np.maximum(share - mean, 0)[ran] ** 2)
