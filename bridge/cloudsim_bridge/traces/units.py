"""Tells percentages from fractions."""

from typing import Literal

import numpy as np

from cloudsim_bridge.errors import BridgeError

Unit = Literal["percent", "fraction"]

MAX_SHARE = 2
"""Monitors overshoot 100%, but hardly ever by so much."""


def in_another_unit(shares: np.ndarray) -> bool:
    return int(np.count_nonzero(shares > MAX_SHARE)) > shares.size // 1000


def whole_of(values: np.ndarray, unit: Unit | None, where: str) -> float:
    """The value that stands for a whole VM. Without a `unit`, they must clearly be percentages."""
    if unit is not None:
        return 1 if unit == "fraction" else 100
    used = np.count_nonzero(values > 0)
    above = np.count_nonzero(values > 1.05)
    if used and (above <= used // 10 or np.nanmax(values) <= MAX_SHARE):
        raise BridgeError(
            f"{where} is seldom or never above 1, so it may be a fraction; "
            "set trace.unit=fraction or trace.unit=percent"
        )
    return 100
