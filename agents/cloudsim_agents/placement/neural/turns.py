"""Lets the VMs choose one after another, each on the hosts as the earlier ones left them.

Earlier choices always decide which hosts are masked, as in the decoder. Only `in_turn` do they also
change what a VM sees.
"""

from typing import NamedTuple

import numpy as np

from cloudsim_agents.compiled import entry, inner
from cloudsim_agents.placement.layout import has_room, reserve
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.neural.pairs import (
    FEATURES,
    Network,
    Scene,
    describe,
    move,
    scene_of,
    score,
)

MASKED = -1e9
FREE = -2
"""In place of a candidate, for a VM that is to choose by itself."""


class Rules(NamedTuple):
    cpu_ceiling: float
    in_turn: bool
    within_logits: float
    """A pair that scores further below a VM's best is too unlikely to add to a gradient."""


class Turns(NamedTuple):
    logits: np.ndarray  # [envs, vms, candidates], or MASKED
    picks: np.ndarray  # [envs, vms], a candidate; -1 for a VM with no choice
    pairs: np.ndarray  # places in `logits`: the picks and their rivals, where there are rivals
    features: np.ndarray  # [pairs, FEATURES]


def take_turns(
    inputs: Inputs,
    rules: Rules,
    network: Network,
    logits: np.ndarray,
    noise: np.ndarray,
    picks: np.ndarray,
) -> Turns:
    """Adds the network's scores to `logits`. A FREE pick becomes the best of those plus `noise`."""
    room = np.empty(logits.size, np.int64), np.empty((logits.size, FEATURES), np.float32)
    turns = Turns(logits, picks, *room)
    count = _take_turns(inputs, rules, network, noise, turns)
    return Turns(logits, picks, turns.pairs[:count].copy(), turns.features[:count].copy())


@entry
def _take_turns(
    inputs: Inputs, rules: Rules, network: Network, noise: np.ndarray, turns: Turns
) -> int:
    """Returns the number of pairs listed."""
    (envs, count, candidates), listed = turns.logits.shape, 0
    features = np.zeros((candidates, FEATURES), np.float32)
    allowed, units = np.empty(candidates, np.bool_), np.empty(network.vms.shape[-1], np.float32)
    for env in range(envs):
        scene, vms = scene_of(inputs, env), inputs.priced_vms[env]
        headroom_mips = rules.cpu_ceiling * scene.hosts["mips"]
        for vm in range(count):
            if vms[vm].origin >= 0:
                headroom_mips[vms[vm].origin] -= inputs.demand_mips[env, vm]
        for vm in range(count):
            logits, demand_mips = turns.logits[env, vm], inputs.demand_mips[env, vm]
            for host in range(candidates):
                allowed[host] = inputs.home[env, vm, host] or (
                    _holds(scene, vm, host) and demand_mips <= headroom_mips[host]
                )
            if len(units):
                describe(features, scene, vm, allowed)
            for host in range(candidates):
                if not allowed[host]:
                    logits[host] = MASKED
                elif len(units):
                    logits[host] += score(features[host], units, network, env, vm, host)
            pick = turns.picks[env, vm]
            pick = _best(logits, noise[env, vm]) if pick == FREE else pick
            turns.picks[env, vm] = pick if pick >= 0 and allowed[pick] else -1
            if len(units) and turns.picks[env, vm] >= 0:
                listed = _list_rivals(turns, listed, features, env, vm, rules.within_logits)
            target = pick if pick >= 0 or vms[vm].origin >= 0 else _last_resort(scene, vm)
            if vms[vm].movable and target >= 0 and target != vms[vm].origin:
                reserve(vms[vm], scene.hosts[target], 1.0)  # the source gets its back later
                headroom_mips[target] -= demand_mips
                if vms[vm].origin >= 0:
                    headroom_mips[vms[vm].origin] += demand_mips
                if rules.in_turn:
                    move(scene, vm, target)
    return listed


@inner
def _holds(scene: Scene, index: int, place: int) -> bool:
    vm, host = scene.vms[index], scene.hosts[place]
    return vm.movable & scene.valid[place] & has_room(vm, host)


@inner
def _best(logits: np.ndarray, noise: np.ndarray) -> int:
    best = -1
    for host in range(len(logits)):
        if logits[host] > MASKED and (
            best < 0 or logits[host] + noise[host] > logits[best] + noise[best]
        ):
            best = host
    return best


@inner
def _last_resort(scene: Scene, vm: int) -> int:
    """Where the decoder puts a new VM that has no choice."""
    for host in range(len(scene.hosts)):
        if _holds(scene, vm, host):
            return host
    return -1


@inner
def _list_rivals(
    turns: Turns, listed: int, features: np.ndarray, env: int, vm: int, within: float
) -> int:
    logits, pick, end = turns.logits[env, vm], turns.picks[env, vm], listed
    top = logits[pick]
    for logit in logits:
        top = max(top, logit)
    for host in range(len(logits)):
        if host == pick or logits[host] > top - within:
            turns.pairs[end] = (env * turns.logits.shape[1] + vm) * len(logits) + host
            for feature in range(FEATURES):
                turns.features[end, feature] = features[host, feature]
            end += 1
    return end if end > listed + 1 else listed
