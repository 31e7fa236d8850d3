"""What the actor knows of a pair of a VM and a host in that VM's turn, and its score for it."""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from cloudsim_agents.compiled import inner
from cloudsim_agents.placement.neural.features import CHANNELS, COUNT, RAM
from cloudsim_agents.placement.neural.inputs import Inputs
from cloudsim_agents.placement.planner.cost import add_load, host_cost, move_cost

LOAD_FEATURES, COST_FEATURES = 2 * CHANNELS + 2, 12
FEATURES = LOAD_FEATURES + COST_FEATURES
ROWS = 4
"""`score` takes this many rows of weights at a time, so they are padded to a multiple of it."""


class Network(NamedTuple):
    """The actor's last layers, and what they start from. One of no width scores nothing."""

    vms: np.ndarray  # [envs, vms, width]
    targets: np.ndarray  # [envs, candidates, width]
    pair_weights: np.ndarray  # [the first few features, width]
    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    score_weights: np.ndarray


class Scene(NamedTuple):
    """One environment's part of the `Inputs`, with copies of what the turns change."""

    vms: np.ndarray
    hosts: np.ndarray
    valid: np.ndarray
    home: np.ndarray
    vm_load: np.ndarray
    held: np.ndarray
    held_at_first: np.ndarray
    capacity: np.ndarray
    cost_tables: np.ndarray
    cost_scale: float  # which makes a watt worth the same in a datacenter of any size


@register_jitable
def scene_of(inputs: Inputs, env: int) -> Scene:
    vms, hosts = inputs.priced_vms[env], inputs.priced_hosts[env].copy()
    for vm in vms:
        if vm.origin >= 0:
            add_load(hosts[vm.origin], vm, 1.0)
    for host in hosts:
        host.cost = host_cost(inputs.cost_tables[env], host, vms[0], 0.0)
    return Scene(
        vms,
        hosts,
        inputs.valid[env],
        inputs.home[env],
        inputs.vm_load[env],
        inputs.host_load[env].copy(),
        inputs.host_load[env],
        inputs.capacity[env],
        inputs.cost_tables[env],
        float(inputs.slot_count),
    )


@inner
def move(scene: Scene, index: int, target: int) -> None:
    vm = scene.vms[index]
    for place, sign in ((vm.origin, -1.0), (target, 1.0)):
        if place >= 0:
            host = scene.hosts[place]
            add_load(host, vm, sign)
            host.cost = host_cost(scene.cost_tables, host, vm, 0.0)
            for channel in range(CHANNELS):
                scene.held[place, channel] += sign * scene.vm_load[index, channel]


@inner
def describe(features: np.ndarray, scene: Scene, index: int, allowed: np.ndarray) -> None:
    """Fills a row for each allowed host: its load, and what the VM would cost there."""
    vm, scale, least = scene.vms[index], scene.cost_scale, math.inf
    staying = source_cost_per_vm = source_left = source_vms = 0.0
    if vm.origin >= 0:
        source = scene.hosts[vm.origin]
        staying = scale * (source.cost - host_cost(scene.cost_tables, source, vm, -1.0))
        source_vms = max(source.presence[1], 0.0)
        source_cost_per_vm = scale * source.cost / max(scene.held[vm.origin, COUNT], 1.0)
        source_left = _growth(scene, vm.origin)
    for place in range(len(allowed)):
        if allowed[place]:
            host, costs, stays = (
                scene.hosts[place],
                features[place, LOAD_FEATURES:],
                place == vm.origin,
            )
            _describe_load(features[place], scene, index, place)
            after = host.cost if stays else host_cost(scene.cost_tables, host, vm, 1.0)
            moving = min(scale * move_cost(vm, host, place), 50.0)
            total = staying if stays else scale * (after - host.cost) + moving
            least, costs[0] = min(least, total), total
            costs[1] = (vm.origin >= 0) * 3 * (total - staying)
            costs[2], costs[3] = total, 4 * moving
            mips = host.mean_mips[0] + (not stays) * vm.mean_mips[0]
            variance = host.variance[0] + (not stays) * vm.variance[0]
            costs[4] = 1000 * scale * after / (mips + 1000) - 1
            costs[5] = (host.mips - mips) / math.sqrt(max(variance, 0.0) + 1e4) - 1.5
            costs[6], costs[7] = 5 * mips / max(host.mips, 1.0) - 3, _growth(scene, place)
            costs[8], costs[9] = (not stays) * source_left, (not stays) * source_cost_per_vm
            costs[10] = 4 * (host.presence[1] + 1) / (host.presence[0] + 1) - 3.5
            costs[11] = (not stays) * 2 / (1 + source_vms)
    for place in range(len(allowed)):
        if allowed[place]:
            features[place, LOAD_FEATURES] = 6 * (features[place, LOAD_FEATURES] - least)
            for column in range(LOAD_FEATURES, FEATURES):
                features[place, column] = _squashed(features[place, column])


@inner
def _describe_load(pair: np.ndarray, scene: Scene, vm: int, place: int) -> None:
    own, held, at_home = scene.vm_load[vm], scene.held[place], scene.home[vm, place]
    for channel in range(CHANNELS):
        scale = 3 / scene.capacity[place, channel]
        pair[channel] = (held[channel] + (not at_home) * own[channel]) * scale - 1.5
        pair[CHANNELS + channel] = 3 * own[channel] * scale
    pair[2 * CHANNELS], pair[2 * CHANNELS + 1] = at_home, held[COUNT] - at_home < 0.5


@inner
def _growth(scene: Scene, place: int) -> float:
    """Of a host's load in the turns so far: below 0 while it is being emptied."""
    before, now = scene.held_at_first[place, RAM], scene.held[place, RAM]
    return 8 * (now - before) / max(now, before, 1.0)


@inner
def _squashed(value: np.float32) -> np.float32:
    """Like asinh, at a fraction of its cost."""
    return value / np.sqrt(np.float32(1) + abs(value) + value * value * np.float32(1 / 16))


@register_jitable(fastmath=True, _nrt=False)  # unlike `inner`, it may reorder its sums
def score(
    features: np.ndarray, units: np.ndarray, network: Network, env: int, vm: int, host: int
) -> float:
    """The fast path of the last layers of `Actor.logits`, to which a test holds it."""
    vms, targets, first, second, bias, last = network
    result = zero = np.float32(0)
    for unit in range(len(units)):
        units[unit] = vms[env, vm, unit] + targets[env, host, unit]
    for row in range(0, len(first), ROWS):
        a, b, c, d = features[row], features[row + 1], features[row + 2], features[row + 3]
        for unit in range(len(units)):
            half = a * first[row, unit] + b * first[row + 1, unit]
            units[unit] += half + c * first[row + 2, unit] + d * first[row + 3, unit]
    for row in range(0, len(second), ROWS):
        a, b, c, d = bias[row], bias[row + 1], bias[row + 2], bias[row + 3]
        for unit in range(len(units)):
            active = max(units[unit], zero)
            a, b = a + second[row, unit] * active, b + second[row + 1, unit] * active
            c, d = c + second[row + 2, unit] * active, d + second[row + 3, unit] * active
        result += last[row] * max(a, zero) + last[row + 1] * max(b, zero)
        result += last[row + 2] * max(c, zero) + last[row + 3] * max(d, zero)
    return float(result)
