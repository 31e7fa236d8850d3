"""Packs the changing load of many VMs into two flat arrays."""

from typing import Any

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.requests import MAX_FRAGMENTS


def packed(
    vm: np.ndarray, until_s: np.ndarray, shares: np.ndarray, otherwise: np.ndarray
) -> dict[str, Any]:
    """Fields of `Requests`, from fragments in order of VM and time.

    A VM with none keeps its share in `otherwise`.
    """
    same_vm = np.r_[False, vm[1:] == vm[:-1]][: len(vm)]
    shares = np.minimum(shares, 1).astype(np.float32)
    spans_s = until_s - np.roll(until_s, 1) * same_vm
    total_s, used_s = (
        np.bincount(vm, each, len(otherwise)) for each in (spans_s, spans_s * shares)
    )
    last_of_level = ~(np.roll(same_vm, -1) & (np.roll(shares, -1) == shares))
    lengths = np.bincount(vm[last_of_level], minlength=len(otherwise))
    if lengths.sum() > MAX_FRAGMENTS:
        raise BridgeError(f"the trace's load changes over {MAX_FRAGMENTS:,} times, the limit")
    return {
        "mean_share": np.divide(used_s, total_s, out=otherwise.astype(float), where=total_s > 0),
        "load_begin": lengths.cumsum() - lengths,
        "load_length": lengths,
        "cpu": shares[last_of_level],
        "until_s": until_s[last_of_level].astype(float),
    }
