"""Min-Min and its kin: of the tasks whose parents have VMs, one at a time gets its best VM."""

import numpy as np

from cloudsim_agents.batch.graph import Graph, Plan
from cloudsim_agents.batch.score import data_at_s
from cloudsim_agents.compiled import entry


def min_min(graph: Graph) -> Plan:
    return Plan(*_by_urgency(graph, -1.0, 0.0))


def max_min(graph: Graph) -> Plan:
    return Plan(*_by_urgency(graph, 1.0, 0.0))


def sufferage(graph: Graph) -> Plan:
    return Plan(*_by_urgency(graph, -1.0, 1.0))


@entry
def _by_urgency(graph: Graph, of_best: float, of_second: float) -> tuple[np.ndarray, np.ndarray]:
    """The task goes next for which this sum of its best and its second-best finish is largest."""
    tasks, count = graph.run_s.shape
    vms, order, finish_s = np.zeros(tasks, np.int64), np.empty(tasks, np.int64), np.zeros(tasks)
    ready_s, urgency = np.empty((tasks, count)), np.empty(tasks)
    seconds, waits_for = np.full(tasks, -1), np.diff(graph.parents.begins)
    free_s, children, taken = graph.free_at_s.copy(), graph.children, -1
    ready, size = np.empty(tasks, np.int64), 0
    fresh = np.flatnonzero(waits_for == 0)
    for place in range(tasks):
        known = size
        for task in fresh:
            ready[size], size = task, size + 1
            for vm in range(count):
                ready_s[task, vm] = data_at_s(graph, vms, finish_s, task, vm)
        chosen = 0
        for index in range(size):
            task = ready[index]
            if index >= known or taken in (vms[task], seconds[task]):
                best_s = second_s = np.inf
                for vm in range(count):
                    end_s = max(ready_s[task, vm], free_s[vm]) + graph.run_s[task, vm]
                    if end_s < best_s:
                        best_s, second_s, seconds[task], vms[task] = end_s, best_s, vms[task], vm
                    elif end_s < second_s:
                        second_s, seconds[task] = end_s, vm
                finish_s[task] = best_s
                urgency[task] = of_best * best_s + (of_second * second_s if of_second else 0.0)
            if (urgency[task], -task) > (urgency[ready[chosen]], -ready[chosen]):
                chosen = index
        order[place] = task = ready[chosen]
        size, taken = size - 1, vms[task]
        ready[chosen], free_s[taken] = ready[size], finish_s[task]
        fresh = children.others[children.begins[task] : children.begins[task + 1]]
        for child in fresh:
            waits_for[child] -= 1
        fresh = fresh[waits_for[fresh] == 0]
    return vms, order
