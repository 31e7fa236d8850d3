"""The reward's four weights as an array, in the order of the `reward_terms` tensor."""

import numpy as np

from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

NAMES = ("alpha", "beta", "gamma", "lambda")

# About how far a scheduler can move each term. The default weights have a size of 1.
_LEVERAGE = np.array([1, 0.1, 1, 0.05]) / 1.4


def weights_of(scenario: PlacementScenario) -> np.ndarray:
    return np.array([getattr(scenario.reward, name) for name in NAMES])


def normalized(weights: np.ndarray) -> np.ndarray:
    """Only their ratios decide the best schedule, so a learner is given all at one size."""
    return weights / np.maximum(np.abs(weights) @ _LEVERAGE, 1e-12)[..., None]
