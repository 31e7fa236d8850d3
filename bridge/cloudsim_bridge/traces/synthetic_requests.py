"""VM requests that need no files, fitted to the statistics of Azure's in docs/replay.md."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from cloudsim_bridge.traces.requests import MB_PER_GB, Requests

_DAY_S, _STEP_S = 86_400, 300
# (cores, GB): its share of the VMs, and how far its lifetimes lean to the long, in deviations.
_SIZES = {
    (1, 1.75): (0.604, -0.1),
    (2, 3.5): (0.185, 0.1),
    (4, 7): (0.099, 0.2),
    (8, 14): (0.090, 0.2),
    (1, 0.75): (0.016, 0.2),
    (8, 56): (0.006, 1.9),
}
_LIFETIMES_S = {0.027: 150, 0.1: 300, 0.25: 900, 0.5: 1500, 0.75: 6600, 0.9: 47_100, 0.945: 200_000}
_BATCH_SIZES = {0.58: 1, 0.75: 2, 0.9: 6, 0.97: 24, 0.999: 74}
_WITHIN_BATCH = 0.3  # of the deviation of lifetimes


def draw_requests(count: int, rng: np.random.Generator) -> Requests:
    """Over one day."""
    sizes = np.interp(rng.random(count), list(_BATCH_SIZES), np.log(list(_BATCH_SIZES.values())))
    batch = np.repeat(np.arange(count), np.exp(sizes).round().astype(int))[:count]
    batches, (shares, leanings) = batch[-1] + 1, np.array(list(_SIZES.values())).T
    kind = rng.choice(len(shares), batches, p=shares)[batch]
    created_s = np.sort(rng.integers(_DAY_S // _STEP_S, size=batches))[batch] * float(_STEP_S)
    level = (1 - _WITHIN_BATCH**2) ** 0.5 * rng.standard_normal(batches)[batch] + leanings[kind]
    level += _WITHIN_BATCH * rng.standard_normal(count)
    knots = [NormalDist().inv_cdf(each) for each in _LIFETIMES_S]
    logs = np.interp(level, knots, np.log(list(_LIFETIMES_S.values())), left=0, right=np.inf)
    cores, memory_gb = np.array(list(_SIZES))[kind].T
    requests = Requests.of(
        np.arange(count),
        created_s,
        deleted_s=created_s + (np.exp(logs) / _STEP_S).round() * _STEP_S,
        cores=cores,
        ram_mb=memory_gb * MB_PER_GB,
        batch=batch,
    )
    return replace(requests, notes=(), end_s=_DAY_S)
