"""Gathers the VMs that will stay long on the same hosts, so that the other hosts can go off."""

import numpy as np
from pydantic import validate_call

from cloudsim_agents.compiled import entry
from cloudsim_agents.placement.best_fit import Rooms, give, takes, wake
from cloudsim_agents.placement.layout import NOWHERE
from cloudsim_agents.placement.lifetime.survival import HORIZONS_S, Survival
from cloudsim_bridge import Agent, Context, Observation
from cloudsim_bridge.bounds import NonNegative, Positive, Share
from cloudsim_bridge.v1.placement_pb2 import PlacementScenario


class Lifetime(Agent):
    environment = "placement"
    observes = ("vms", "hosts")
    action = "hosts"
    reads_reward = False

    @validate_call
    def __init__(
        self,
        *,
        prior_vms: Positive,
        patience: float,
        company: NonNegative,
        independence: Share,
        thrift: NonNegative,
    ) -> None:
        self._prior_vms, self._blend = prior_vms, (company, independence)
        self._thrift = thrift
        self._worth = HORIZONS_S**patience / (HORIZONS_S**patience).sum()

    def start(self, context: Context[PlacementScenario]) -> None:
        scenario = context.scenario
        self._rooms = Rooms(scenario)
        dearness = self._rooms.watts_per_mips
        self._waste = self._thrift * (dearness / (np.median(dearness) or 1) - 1)
        is_told = scenario.replay.lifetimes_known or not scenario.HasField("replay")
        self._survival = None if is_told else Survival(self._prior_vms)

    def act(self, observation: Observation) -> np.ndarray:
        seen, seen_hosts = observation["vms"], observation["hosts"]
        if self._survival:
            chances = self._survival.chances(observation)
        else:
            chances = 1.0 * (seen["remaining_s"][:, None] > HORIZONS_S)
        vms, action = self._rooms.requests(seen), seen["host"].astype(np.int32)
        new = np.flatnonzero((seen["live"] == 1) & (action == NOWHERE))
        order = new[
            np.lexsort((seen["batch"][new], -vms["size"][new], -chances[new] @ self._worth))
        ]
        hosts, spares = self._rooms.hosts(seen_hosts), self._rooms.spares(seen_hosts)
        batches = seen["batch"].copy() if self._survival else np.full(len(seen), -1.0)
        _place(
            vms,
            hosts,
            order,
            spares,
            (chances, self._worth, batches, self._waste),
            self._blend,
            action,
        )
        return action


@entry
def _place(
    vms: np.ndarray,
    hosts: np.ndarray,
    order: np.ndarray,
    spares: np.ndarray,
    beliefs: tuple[np.ndarray, ...],
    blend: tuple[float, float],
    action: np.ndarray,
) -> None:
    """A VM goes where it is least likely to keep a host on, and most likely to have company."""
    (chances, worth, batches, waste), (company, independence) = beliefs, blend
    gone, held = np.ones((len(hosts), len(worth))), np.zeros((len(hosts), len(worth)))
    whole, last_batch = hosts["room"].copy(), np.full(len(hosts), -2.0)
    used = np.zeros(len(hosts), np.bool_)

    def novelty(index: int, host: int) -> float:
        """A VM beside another of its batch adds little risk, since they tend to leave together."""
        return independence if 0 <= batches[index] == last_batch[host] else 1.0

    def count(index: int) -> None:
        risk = novelty(index, action[index])
        used[action[index]], last_batch[action[index]] = True, batches[index]
        for horizon in range(len(worth)):
            gone[action[index], horizon] *= 1 - risk * chances[index, horizon]
            held[action[index], horizon] += chances[index, horizon] * vms[index].size

    for index in range(len(vms)):
        if action[index] != NOWHERE:
            count(index)
            whole[action[index]] += vms[index].size
    for index in order:
        best, least = NOWHERE, np.inf
        for host in range(len(hosts)):
            if used[host] and takes(hosts[host], vms[index]):
                cost = 1e-6 * hosts[host].room / whole[host]
                risk = novelty(index, host)
                for horizon in range(len(worth)):
                    loss = risk * gone[host, horizon] - company * held[host, horizon] / whole[host]
                    loss += waste[host]
                    cost += worth[horizon] * chances[index, horizon] * loss
                if cost < least:
                    best, least = host, cost
        action[index] = best if best != NOWHERE else wake(hosts, spares, vms[index])
        if action[index] != NOWHERE:
            give(hosts[action[index]], vms[index])
            count(index)
