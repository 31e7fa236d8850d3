"""Lets the VMs choose one after another, each on the hosts as the earlier ones left them.

Earlier choices always decide which hosts are masked, as in the decoder. Only `in_turn` do they also
change what a VM sees.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from cloudsim_agents.placement.compiled import entry, inner
from cloudsim_agents.placement.fit import fits
from cloudsim_agents.placement.neural.features import CHANNELS, COUNT, DEMAND, RAM
from cloudsim_agents.placement.neural.inputs import Inputs

MASKED = -1e9
PAIR_FEATURES = 2 * CHANNELS + 2


class Rules(NamedTuple):
    cpu_ceiling: float
    in_turn: bool


class Network(NamedTuple):
    """The actor's last layers, and what they start from."""

    vms: np.ndarray  # [envs, vms, width]
    targets: np.ndarray  # [envs, candidates, width]
    pair_weights: np.ndarray
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    score_weights: np.ndarray


class _Loads(NamedTuple):
    """The part of the `Inputs` that decides which hosts a VM may take."""

    home: np.ndarray
    reachable: np.ndarray
    vm_load: np.ndarray
    host_load: np.ndarray
    capacity: np.ndarray

    @classmethod
    def of(cls, inputs: Inputs) -> "_Loads":
        return cls(inputs.home, inputs.reachable, inputs.vm_load, inputs.host_load, inputs.capacity)


def choose(
    inputs: Inputs, rules: Rules, network: Network, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The logits plus the noise, [envs, vms, candidates], and each VM's best candidate, or -1."""
    scores, picks = noise.copy(), np.full(inputs.live.shape, -1)
    _choose(scores, picks, _Loads.of(inputs), np.float32(rules.cpu_ceiling), rules.in_turn, network)
    return scores, picks


def replay(inputs: Inputs, rules: Rules, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs of a VM and a host these one-hot choices allowed, and those pairs' features."""
    allowed, picks = np.zeros(chosen.shape, bool), np.where(chosen.any(-1), chosen.argmax(-1), -1)
    pairs = np.empty((chosen.size, PAIR_FEATURES), np.float32)
    count = _replay(
        allowed, picks, _Loads.of(inputs), np.float32(rules.cpu_ceiling), rules.in_turn, pairs
    )
    return allowed, pairs[:count]


@entry
def _choose(
    scores: np.ndarray,
    picks: np.ndarray,
    loads: _Loads,
    ceiling: float,
    in_turn: bool,
    network: Network,
) -> None:
    envs, count, candidates = scores.shape
    pair, first = np.empty(PAIR_FEATURES, np.float32), np.empty(network.vms.shape[-1], np.float32)
    for env in range(envs):
        held, booked = loads.host_load[env].copy(), loads.host_load[env].copy()
        seen, sizes = held if in_turn else loads.host_load[env], loads.capacity[env]
        for vm in range(count):
            own, home, best = loads.vm_load[env, vm], loads.home[env, vm], -1
            for host in range(candidates):
                reachable = loads.reachable[env, vm, host]
                if not (
                    home[host] or (reachable and _has_room(own, held, booked, sizes, host, ceiling))
                ):
                    scores[env, vm, host] = MASKED
                    continue
                _describe(pair, own, seen[host], sizes[host], home[host])
                for unit in range(len(first)):
                    first[unit] = network.vms[env, vm, unit] + network.targets[env, host, unit]
                scores[env, vm, host] += _score(pair, first, network)
                if best < 0 or scores[env, vm, host] > scores[env, vm, best]:
                    best = host
            picks[env, vm] = best
            _move(own, home, held, booked, best)


@entry
def _replay(
    allowed: np.ndarray,
    picks: np.ndarray,
    loads: _Loads,
    ceiling: float,
    in_turn: bool,
    pairs: np.ndarray,
) -> int:
    """Returns the number of pairs."""
    (envs, count, candidates), listed = allowed.shape, 0
    for env in range(envs):
        held, booked = loads.host_load[env].copy(), loads.host_load[env].copy()
        seen, sizes = held if in_turn else loads.host_load[env], loads.capacity[env]
        for vm in range(count):
            own, home = loads.vm_load[env, vm], loads.home[env, vm]
            for host in range(candidates):
                reachable = loads.reachable[env, vm, host]
                if home[host] or (reachable and _has_room(own, held, booked, sizes, host, ceiling)):
                    allowed[env, vm, host] = True
                    _describe(pairs[listed], own, seen[host], sizes[host], home[host])
                    listed += 1
            _move(own, home, held, booked, picks[env, vm])
    return listed


@inner
def _has_room(
    own: np.ndarray,
    held: np.ndarray,
    booked: np.ndarray,
    sizes: np.ndarray,
    host: int,
    ceiling: float,
) -> bool:
    """`reachable` has judged the cores."""
    has_ram = fits(0, own[RAM], 0, sizes[host, RAM] - booked[host, RAM])
    return has_ram and held[host, DEMAND] + own[DEMAND] <= ceiling * sizes[host, DEMAND]


@inner
def _move(
    own: np.ndarray, home: np.ndarray, held: np.ndarray, booked: np.ndarray, target: int
) -> None:
    if target < 0 or home[target]:
        return
    booked[target, RAM] += own[RAM]  # the source gets its RAM back only later
    for host in range(len(home)):
        if home[host] or host == target:
            for channel in range(CHANNELS):
                held[host, channel] += own[channel] if host == target else -own[channel]


@inner
def _describe(
    pair: np.ndarray, own: np.ndarray, held: np.ndarray, size: np.ndarray, at_home: bool
) -> None:
    for channel in range(CHANNELS):
        scale = 3 / size[channel]
        pair[channel] = (held[channel] + (not at_home) * own[channel]) * scale - 1.5
        pair[CHANNELS + channel] = 3 * own[channel] * scale
    pair[-2], pair[-1] = at_home, held[COUNT] - at_home < 0.5


@register_jitable(fastmath=True, _nrt=False)  # unlike `inner`, it may reorder its sums
def _score(pair: np.ndarray, first: np.ndarray, network: Network) -> float:
    """The fast path of the last layers of `Actor.logits`, to which a test holds it."""
    _, _, pair_weights, hidden_weights, hidden_bias, score_weights = network
    score = zero = np.float32(0)
    for feature in range(len(pair)):
        for unit in range(len(first)):
            first[unit] += pair[feature] * pair_weights[feature, unit]
    for second in range(len(hidden_bias)):
        total = hidden_bias[second]
        for unit in range(len(first)):
            total += hidden_weights[second, unit] * max(first[unit], zero)
        score += score_weights[second] * max(total, zero)
    return float(score)
