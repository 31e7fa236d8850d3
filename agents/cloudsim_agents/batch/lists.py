"""List scheduling: the tasks take their turns, and each gets the VM on which it ends first."""

import numpy as np

from cloudsim_agents.batch.graph import Graph, Links, Plan, in_order
from cloudsim_agents.batch.score import data_at_s
from cloudsim_agents.compiled import entry, inner


def earliest_finish(graph: Graph) -> Plan:
    order = in_order(graph, graph.release_s)
    return Plan(place(graph, order, np.zeros_like(graph.run_s), False)[0], order)


def round_robin(graph: Graph) -> Plan:
    order, allowed = in_order(graph, graph.release_s), np.isfinite(graph.run_s)
    vms, count = np.empty_like(order), allowed.shape[1]
    vms[order] = np.arange(len(order)) % count
    for task in np.flatnonzero(~allowed[np.arange(len(vms)), vms]):
        vms[task] = (vms[task] + np.roll(allowed[task], -vms[task]).argmax()) % count
    return Plan(vms, order)


def heft(graph: Graph, transfer_share: float = 1) -> Plan:
    return inserted(graph, -upward_ranks(graph, transfer_share), np.zeros_like(graph.run_s))


def cpop(graph: Graph) -> Plan:
    priority = upward_ranks(graph) + upward_ranks(graph.backwards()) - _mean(graph.run_s)
    is_critical, path, children = np.isclose(priority, priority.max(), 1e-12, 0), [], graph.children
    candidates = np.flatnonzero(np.diff(graph.parents.begins) == 0)
    while len(candidates := candidates[is_critical[candidates]]):
        path.append(task := candidates[0])
        candidates = children.others[children.begins[task] : children.begins[task + 1]]
    handicap_s, path_s = np.zeros_like(graph.run_s), graph.run_s[path].sum(axis=0)
    if np.isfinite(path_s.min()):
        handicap_s[path] = np.where(np.arange(len(path_s)) == path_s.argmin(), 0, np.inf)
    return inserted(graph, -priority, handicap_s)


def peft(graph: Graph) -> Plan:
    table_s = optimistic_costs(graph, graph.listed())
    # Tasks with no children all tie, so the longer goes first.
    return inserted(graph, -table_s.mean(axis=1) - 1e-9 * _mean(graph.run_s), table_s)


def inserted(graph: Graph, ranks: np.ndarray, handicap_s: np.ndarray) -> Plan:
    """A task may go into a gap that earlier ones have left."""
    vms, finish_s = place(graph, in_order(graph, ranks), handicap_s, True)
    return Plan(vms, in_order(graph, 2 * finish_s - graph.run_s[np.arange(len(vms)), vms]))


def upward_ranks(graph: Graph, transfer_share: float = 1) -> np.ndarray:
    """The longest way from each task's start to the end, at mean run times."""
    return _longest_ways(graph.children, graph.listed(), _mean(graph.run_s), float(transfer_share))


def _mean(run_s: np.ndarray) -> np.ndarray:
    return run_s.mean(axis=1, where=np.isfinite(run_s))


@entry
def _longest_ways(
    children: Links, order: np.ndarray, own_s: np.ndarray, share: float
) -> np.ndarray:
    ways_s = np.zeros(len(order))
    for task in order[::-1]:
        for edge in range(children.begins[task], children.begins[task + 1]):
            ways_s[task] = max(
                ways_s[task], share * children.transfer_s[edge] + ways_s[children.others[edge]]
            )
        ways_s[task] += own_s[task]
    return ways_s


@entry
def optimistic_costs(graph: Graph, order: np.ndarray) -> np.ndarray:
    """[tasks, vms]: the least time from a task's end there to the end, were no VM ever busy."""
    table_s, least_s, children = (
        np.zeros_like(graph.run_s),
        np.full(len(order), np.inf),
        graph.children,
    )
    for task in order[::-1]:
        for vm in range(table_s.shape[1]):
            for edge in range(children.begins[task], children.begins[task + 1]):
                child = children.others[edge]
                here_s = table_s[child, vm] + graph.run_s[child, vm]
                table_s[task, vm] = max(
                    table_s[task, vm], min(here_s, least_s[child] + children.transfer_s[edge])
                )
            least_s[task] = min(least_s[task], table_s[task, vm] + graph.run_s[task, vm])
    return table_s


@entry
def place(
    graph: Graph, order: np.ndarray, handicap_s: np.ndarray, fills_gaps: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each task's VM and finish. `handicap_s` is added to a finish as the VMs are compared."""
    tasks, count = graph.run_s.shape
    vms, finish_s = np.zeros(tasks, np.int64), np.zeros(tasks)
    # The spans in which each VM is free, in order. The last has no end.
    gaps, sizes = np.empty((count, tasks + 2, 2)), np.ones(count, np.int64)
    shortest_s = np.full(count, np.inf)
    for vm in range(count):
        gaps[vm, 0, 0], gaps[vm, 0, 1] = graph.free_at_s[vm], np.inf
        for task in range(tasks * fills_gaps):
            shortest_s[vm] = min(shortest_s[vm], graph.run_s[task, vm])
    for task in order:
        least_s, best_gap, best_start_s = np.inf, 0, 0.0
        for vm in range(count):
            ready_s, run_s = data_at_s(graph, vms, finish_s, task, vm), graph.run_s[task, vm]
            gap = _first_gap(gaps[vm], sizes[vm], ready_s, run_s)
            start_s = max(ready_s, gaps[vm, gap, 0])
            if start_s + run_s + handicap_s[task, vm] < least_s:
                least_s, best_gap, best_start_s = (
                    start_s + run_s + handicap_s[task, vm],
                    gap,
                    start_s,
                )
                vms[task], finish_s[task] = vm, start_s + run_s
        vm = int(vms[task])
        sizes[vm] += _take(
            gaps[vm], sizes[vm], best_gap, (best_start_s, finish_s[task]), shortest_s[vm]
        )
    return vms, finish_s


@inner
def _first_gap(gaps: np.ndarray, size: int, ready_s: float, run_s: float) -> int:
    gap, end = 0, size - 1
    while gap < end:
        middle = (gap + end) // 2
        gap, end = (middle + 1, end) if gaps[middle, 1] < ready_s + run_s else (gap, middle)
    while gaps[gap, 0] + run_s > gaps[gap, 1]:
        gap += 1
    return gap


@inner
def _take(
    gaps: np.ndarray, size: int, gap: int, span_s: tuple[float, float], shortest_s: float
) -> int:
    """Returns the number of gaps that this adds. One that no task could use is not kept."""
    begin_s, gaps[gap, 0] = gaps[gap, 0], span_s[1]
    if span_s[0] == begin_s or span_s[0] - begin_s < shortest_s:
        return 0
    for later in range(size, gap, -1):
        gaps[later, 0], gaps[later, 1] = gaps[later - 1, 0], gaps[later - 1, 1]
    gaps[gap, 0], gaps[gap, 1] = begin_s, span_s[0]
    return 1
