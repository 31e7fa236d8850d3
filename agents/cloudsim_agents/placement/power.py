"""An agent's own estimate of a host's power, from the scenario's tables."""

import math

import numpy as np

from cloudsim_agents.compiled import inner
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario

_MOST_STEPS = 2520


def power_tables_w(scenario: PlacementScenario) -> np.ndarray:
    """[host types, loads], at loads that hit the points of every curve, or else at a fine grid."""
    # Where hosts stay on, no placement changes their idle power.
    curves = [np.array(k.power_w) - scenario.keep_on * k.power_w[0] for k in scenario.host_types]
    steps = min(math.lcm(*(len(curve) - 1 for curve in curves)), _MOST_STEPS)
    return np.array(
        [
            np.interp(np.arange(steps + 1) * (len(curve) - 1) / steps, range(len(curve)), curve)
            for curve in curves
        ]
    )


@inner
def power_w(tables_w: np.ndarray, kind: int, load_share: float) -> float:
    steps = tables_w.shape[1] - 1
    position = min(max(load_share, 0.0), 1.0) * steps
    below = min(int(position), steps - 1)
    low_w = tables_w[kind, below]
    return low_w + (position - below) * (tables_w[kind, below + 1] - low_w)


def watts_per_mips(scenario: PlacementScenario) -> np.ndarray:
    """[host types], at full load."""
    mips = [max(kind.cores * kind.core_mips, 1) for kind in scenario.host_types]
    return power_tables_w(scenario)[:, -1] / mips


def by_type(scenario: PlacementScenario, kinds: np.ndarray, values: np.ndarray) -> np.ndarray:
    """From [..., hosts] to [..., host types], for what is the same at all hosts of a type."""
    result = np.zeros((*kinds.shape[:-1], len(scenario.host_types)))
    np.put_along_axis(result, kinds, values, -1)
    return result
