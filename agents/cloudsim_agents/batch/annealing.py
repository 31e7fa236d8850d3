"""Local search on a plan, by simulated annealing."""

import math

import numpy as np

from cloudsim_agents.batch.graph import Graph
from cloudsim_agents.batch.score import Prices, play
from cloudsim_agents.compiled import entry, inner

_OF_MEAN_FINISH = 0.2
"""Most changes leave the makespan as it is, so the tasks' mean finish counts for this much too."""


@entry
def balance(
    graph: Graph, prices: Prices, vms: np.ndarray, trials: int, blur_s: float, seed: int
) -> None:
    """For tasks in any order: moves or swaps them while a soft maximum of the VMs' ends falls."""
    np.random.seed(seed)
    run_s, end_s = graph.run_s, graph.free_at_s.copy()
    for task, vm in enumerate(vms):
        end_s[vm] += run_s[task, vm]
    top_s = end_s.max()
    heights = np.exp((end_s - top_s) / blur_s)
    total = heights.sum()
    for _ in range(trials):
        task, other = _below(len(vms)), _below(len(vms))
        swaps = np.random.random() < 0.8
        source, target = vms[task], vms[other] if swaps else _below(len(end_s))
        if source == target:
            continue
        source_s = (run_s[other, source] if swaps else 0.0) - run_s[task, source]
        target_s = run_s[task, target] - (run_s[other, target] if swaps else 0.0)
        at_source = math.exp((end_s[source] + source_s - top_s) / blur_s)
        at_target = math.exp((end_s[target] + target_s - top_s) / blur_s)
        after = max(total - heights[source] - heights[target], 0.0) + at_source + at_target
        loss = prices.busy[source] * source_s + prices.busy[target] * target_s
        if loss + prices.makespan * blur_s * math.log(after / total) <= 0:
            vms[task], vms[other] = (
                (target, source) if swaps else (target, target if other == task else vms[other])
            )
            end_s[source] += source_s
            end_s[target] += target_s
            top_s = end_s.max()
            heights = np.exp((end_s - top_s) / blur_s)
            total = heights.sum()


@entry
def anneal(
    graph: Graph,
    prices: Prices,
    vms: np.ndarray,
    order: np.ndarray,
    trials: int,
    heat: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Works on `vms` and `order` themselves, and returns the best pair that it met."""
    np.random.seed(seed)
    finish_s, free_s = np.empty(len(vms)), np.empty(len(graph.free_at_s))
    places, best = np.argsort(order), (vms.copy(), order.copy())
    least = play(graph, prices, vms, order, finish_s, free_s)
    weight = _OF_MEAN_FINISH * prices.makespan / len(vms)
    now = least + weight * finish_s.sum()
    for _ in range(trials):
        task, style = _below(len(vms)), np.random.random()
        place = _new_place(graph, places, task) if style < 0.5 else places[task]
        other = order[min(max(place + _below(33) - 16, 0), len(vms) - 1)] if style > 0.7 else task
        was, others_was, old_place = vms[task], vms[other], places[task]
        if other != task:
            vms[task], vms[other] = others_was, was
        elif style > 0.2:
            vms[task] = _new_vm(graph, vms, task)
        if vms[task] == was and place == old_place:
            continue
        _shift(order, places, task, place)
        loss = play(graph, prices, vms, order, finish_s, free_s)
        if loss < least:
            least, best = loss, (vms.copy(), order.copy())
        loss += weight * finish_s.sum()
        if loss <= now - heat * math.log(1 - np.random.random()):
            now = loss
        else:
            vms[task], vms[other] = was, others_was
            _shift(order, places, task, old_place)
    return best


@inner
def _new_vm(graph: Graph, vms: np.ndarray, task: int) -> int:
    """That of a parent or a child, which saves a transfer, or any."""
    links = graph.parents if np.random.random() < 0.5 else graph.children
    count = links.begins[task + 1] - links.begins[task]
    if count and np.random.random() < 0.4:
        return vms[links.others[links.begins[task] + _below(count)]]
    return _below(len(graph.free_at_s))


@inner
def _new_place(graph: Graph, places: np.ndarray, task: int) -> int:
    """Between its last parent and its first child."""
    first, last = 0, len(places) - 1
    for edge in range(graph.parents.begins[task], graph.parents.begins[task + 1]):
        first = max(first, places[graph.parents.others[edge]] + 1)
    for edge in range(graph.children.begins[task], graph.children.begins[task + 1]):
        last = min(last, places[graph.children.others[edge]] - 1)
    return first + _below(last - first + 1)


@inner
def _shift(order: np.ndarray, places: np.ndarray, task: int, place: int) -> None:
    step = 1 if place > places[task] else -1
    for at in range(places[task], place, step):
        order[at] = order[at + step]
        places[order[at]] = at
    order[place], places[task] = task, place


@inner
def _below(limit: int) -> int:
    return int(np.random.random() * limit)
