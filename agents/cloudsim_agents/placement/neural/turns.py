"""Lets the VMs choose one after another. A test holds it to `Actor.logits`, which learning uses."""

import numpy as np
from numba import njit

from cloudsim_agents.placement.neural.actor import MASKED, Actor, Situation
from cloudsim_agents.placement.neural.board import CHANNELS, COUNT, DEMAND, RAM, Board


def choose(
    actor: Actor,
    board: Board,
    situation: Situation,
    noise: np.ndarray,
    ceiling: float,
    in_turn: bool,
) -> np.ndarray:
    """The logits plus the noise, [envs, vms, candidates]. Each VM takes the highest of its own."""
    layers = (actor.pair.weight.T, actor.hidden.weight, actor.hidden.bias, actor.score.weight[0])
    arrays = [np.ascontiguousarray(each.detach().cpu()) for each in (*situation[:2], *layers)]
    scores = noise.copy()
    limits = (board.home, board.reachable, board.brings, board.holds, board.capacity)
    arguments: list = [*limits, *arrays, np.float32(ceiling), in_turn]
    _choose(scores, *arguments)
    return scores


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _choose(
    scores: np.ndarray,
    home: np.ndarray,
    reachable: np.ndarray,
    brings: np.ndarray,
    start: np.ndarray,
    capacity: np.ndarray,
    vms: np.ndarray,
    hosts: np.ndarray,
    pair_weights: np.ndarray,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    score_weights: np.ndarray,
    ceiling: float,
    in_turn: bool,
) -> None:
    envs, count, candidates = scores.shape
    pair, first = np.empty(2 * CHANNELS + 2, np.float32), np.empty(vms.shape[-1], np.float32)
    for env in range(envs):
        holds, held_mb = start[env].copy(), start[env, :, RAM].copy()
        seen = holds if in_turn else start[env]
        for vm in range(count):
            own, best, source = brings[env, vm], 0, -1
            for host in range(candidates):
                size, at_home = capacity[env, host], home[env, vm, host]
                fits = (
                    held_mb[host] + own[RAM] <= size[RAM]
                    and holds[host, DEMAND] + own[DEMAND] <= ceiling * size[DEMAND]
                )
                if not (at_home or (fits and reachable[env, vm, host])):
                    scores[env, vm, host] = MASKED
                    continue
                for channel in range(CHANNELS):
                    scale = 3 / size[channel]
                    pair[channel] = (
                        seen[host, channel] + (not at_home) * own[channel]
                    ) * scale - 1.5
                    pair[CHANNELS + channel] = 3 * own[channel] * scale
                pair[-2], pair[-1] = at_home, seen[host, COUNT] - at_home < 0.5
                for unit in range(len(first)):
                    first[unit] = vms[env, vm, unit] + hosts[env, host, unit]
                scores[env, vm, host] += _score(
                    pair, first, pair_weights, hidden_weights, hidden_bias, score_weights
                )
                best = host if scores[env, vm, host] > scores[env, vm, best] else best
                source = host if at_home else source
            if best != source and scores[env, vm, best] > MASKED:
                held_mb[best] += own[RAM]
                for channel in range(CHANNELS):
                    holds[best, channel] += own[channel]
                    holds[source, channel] -= own[channel] * (source >= 0)


@njit(fastmath=True, inline="always")
def _score(
    pair: np.ndarray,
    first: np.ndarray,
    pair_weights: np.ndarray,
    hidden_weights: np.ndarray,
    hidden_bias: np.ndarray,
    score_weights: np.ndarray,
) -> float:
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
