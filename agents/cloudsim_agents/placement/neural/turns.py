"""Lets the VMs choose one after another, each on the hosts as the earlier ones left them.

Earlier choices always decide which hosts are masked, as in the decoder. Only `in_turn` do they also
change what a VM sees.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from cloudsim_agents.placement.compiled import entry, inner
from cloudsim_agents.placement.neural.board import Board
from cloudsim_agents.placement.neural.features import CHANNELS, COUNT, DEMAND, RAM

MASKED = -1e9
PAIR_FEATURES = 2 * CHANNELS + 2


class Rules(NamedTuple):
    cpu_ceiling: float
    in_turn: bool


def choose(
    board: Board, rules: Rules, network: Sequence[np.ndarray], noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The logits plus the noise, [envs, vms, candidates], and each VM's best candidate, or -1."""
    scores, picks = noise.copy(), np.full(board.live.shape, -1)
    _walk(scores, picks, _NO_PAIRS, *_limits(board, rules), *network)
    return scores, picks


def replay(board: Board, rules: Rules, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which pairs of a VM and a host these one-hot choices allowed, and those pairs' features."""
    scores = np.zeros(chosen.shape, np.float32)
    picks = np.where(chosen.any(-1), chosen.argmax(-1), -1)
    pairs = np.empty((chosen.size, PAIR_FEATURES), np.float32)
    count = _walk(scores, picks, pairs, *_limits(board, rules), *_NO_NETWORK)
    return scores > MASKED, pairs[:count]


_NO_PAIRS = np.empty((0, PAIR_FEATURES), np.float32)
_NO_NETWORK = [np.empty((0,) * axes, np.float32) for axes in (3, 3, 2, 2, 1, 1)]


def _limits(board: Board, rules: Rules) -> tuple:
    arrays = (board.home, board.reachable, board.brings, board.holds, board.capacity)
    return *arrays, np.float32(rules.cpu_ceiling), rules.in_turn


@entry
def _walk(
    scores: np.ndarray,
    picks: np.ndarray,
    pairs: np.ndarray,
    home: np.ndarray,
    reachable: np.ndarray,
    brings: np.ndarray,
    start: np.ndarray,
    capacity: np.ndarray,
    ceiling: float,
    in_turn: bool,
    vms: np.ndarray,
    hosts: np.ndarray,
    pair_weights: np.ndarray,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    score_weights: np.ndarray,
) -> int:
    """Follows the `picks` and lists the pairs if `pairs` has room; else it scores and picks."""
    envs, count, candidates = scores.shape
    pair, first = np.empty(PAIR_FEATURES, np.float32), np.empty(vms.shape[-1], np.float32)
    listed = 0
    for env in range(envs):
        holds, booked = start[env].copy(), start[env].copy()
        seen = holds if in_turn else start[env]
        for vm in range(count):
            own, best, source = brings[env, vm], picks[env, vm], -1
            for host in range(candidates):
                size, at_home = capacity[env, host], home[env, vm, host]
                source = host if at_home else source
                fits = (
                    booked[host, RAM] + own[RAM] <= size[RAM]
                    and holds[host, DEMAND] + own[DEMAND] <= ceiling * size[DEMAND]
                )
                if not (at_home or (fits and reachable[env, vm, host])):
                    scores[env, vm, host] = MASKED
                elif len(pairs):
                    _describe(pairs[listed], own, seen[host], size, at_home)
                    listed += 1
                else:
                    _describe(pair, own, seen[host], size, at_home)
                    for unit in range(len(first)):
                        first[unit] = vms[env, vm, unit] + hosts[env, host, unit]
                    scores[env, vm, host] += _score(
                        pair, first, pair_weights, hidden_weights, hidden_bias, score_weights
                    )
                    if best < 0 or scores[env, vm, host] > scores[env, vm, best]:
                        best = host
            picks[env, vm] = best
            if best >= 0 and best != source:
                booked[best, RAM] += own[RAM]  # the source gets its RAM back only later
                for channel in range(CHANNELS):
                    holds[best, channel] += own[channel]
                    holds[source, channel] -= own[channel] * (source >= 0)
    return listed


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
def _score(
    pair: np.ndarray,
    first: np.ndarray,
    pair_weights: np.ndarray,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    score_weights: np.ndarray,
) -> float:
    """The fast path of the last layers of `Actor.logits`, to which a test holds it."""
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
