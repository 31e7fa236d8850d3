"""The tasks that have no VM yet, as arrays that compiled code can walk."""

import heapq
from typing import NamedTuple

import numpy as np

from cloudsim_agents.compiled import entry
from cloudsim_bridge import Observation

OBSERVES = ("tasks", "edges", "run_s", "vms")


class Links(NamedTuple):
    """The edges of task t, in one direction, are those from begins[t] to begins[t + 1]."""

    begins: np.ndarray
    others: np.ndarray
    transfer_s: np.ndarray

    @classmethod
    def of(cls, own: np.ndarray, others: np.ndarray, transfer_s: np.ndarray, tasks: int) -> "Links":
        order = own.argsort(kind="stable")
        return cls(
            np.searchsorted(own[order], np.arange(tasks + 1)), others[order], transfer_s[order]
        )


class Graph(NamedTuple):
    rows: np.ndarray  # [tasks], in the observation
    run_s: np.ndarray  # [tasks, vms]
    release_s: np.ndarray
    deadline_s: np.ndarray
    free_at_s: np.ndarray  # [vms]
    parents: Links
    children: Links

    @classmethod
    def of(cls, observation: Observation) -> "Graph":
        """A parent that has a VM only delays its children, as if they all ran elsewhere."""
        tasks, edges = observation["tasks"], observation["edges"]
        edges, is_open = edges[edges["parent"] >= 0], tasks["open"] == 1
        parent, child = edges["parent"].astype(int), edges["child"].astype(int)
        release_s, outer, transfer_s = (
            tasks["release_s"].copy(),
            ~is_open[parent],
            edges["transfer_s"],
        )
        np.maximum.at(release_s, child[outer], tasks["finish_s"][parent[outer]] + transfer_s[outer])
        rows, numbers = np.flatnonzero(is_open), is_open.cumsum() - 1
        parent, child, transfer_s = (
            numbers[parent[~outer]],
            numbers[child[~outer]],
            transfer_s[~outer],
        )
        return cls(
            rows,
            observation["run_s"][rows],
            release_s[rows],
            tasks["deadline_s"][rows],
            observation["vms"]["free_at_s"].copy(),
            Links.of(child, parent, transfer_s, len(rows)),
            Links.of(parent, child, transfer_s, len(rows)),
        )

    def backwards(self) -> "Graph":
        """With time running the other way, and nothing to wait for but the edges."""
        waits = {"release_s": 0 * self.release_s, "free_at_s": 0 * self.free_at_s}
        return self._replace(parents=self.children, children=self.parents, **waits)

    def listed(self) -> np.ndarray:
        """The order of the action `vms`."""
        return in_order(self, np.zeros(len(self.rows)))


class Plan(NamedTuple):
    vms: np.ndarray  # [tasks]
    order: np.ndarray  # the tasks, each after its parents and the earlier ones of its VM

    def action(self, graph: Graph, rows: int) -> np.ndarray:
        """In the form `schedule`."""
        schedule = np.full((rows, 2), -1.0)
        schedule[graph.rows, 0] = self.vms
        schedule[graph.rows[self.order], 1] = np.arange(len(self.order))
        return schedule


@entry
def in_order(graph: Graph, ranks: np.ndarray) -> np.ndarray:
    """The tasks by rank, but each after its parents, as the simulator takes them."""
    waits_for, children = np.diff(graph.parents.begins), graph.children
    free = [(ranks[task], task) for task in range(len(ranks)) if waits_for[task] == 0]
    heapq.heapify(free)
    order = np.empty(len(ranks), np.int64)
    for place in range(len(order)):
        order[place] = task = heapq.heappop(free)[1]
        for child in children.others[children.begins[task] : children.begins[task + 1]]:
            waits_for[child] -= 1
            if waits_for[child] == 0:
                heapq.heappush(free, (ranks[child], child))
    return order
