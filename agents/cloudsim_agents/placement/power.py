"""An agent's own estimate of a host's power, from the scenario's tables."""

import numpy as np

from cloudsim_agents.placement.compiled import inner
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


def power_tables_w(scenario: PlacementScenario) -> np.ndarray:
    """[host types, loads]"""
    return np.array([kind.power_w for kind in scenario.host_types])


@inner
def power_w(tables_w: np.ndarray, kind: int, load_share: float) -> float:
    steps = tables_w.shape[1] - 1
    position = min(max(load_share, 0.0), 1.0) * steps
    below = min(int(position), steps - 1)
    low_w = tables_w[kind, below]
    return low_w + (position - below) * (tables_w[kind, below + 1] - low_w)
