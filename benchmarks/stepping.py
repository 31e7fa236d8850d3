"""Steps a second in both environments, beside the alternatives."""

import math
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import gymnasium
import numpy as np

from cloudsim_bridge import Problem, Simulator, compose, make_problem
from cloudsim_bridge.gym.pool import Pool
from cloudsim_bridge.gym.single import CloudSimEnv
from cloudsim_bridge.v1 import agent_pb2 as pb
from cloudsim_bridge.wire.jvm import LOOPBACK, shared_jvm
from cloudsim_bridge.wire.listener import Listener
from cloudsim_bridge.wire.simulator import setup
from cloudsim_bridge.wire.tensors import pack
from timing import Trial, race, rates, table, timed

_CLASSES = Path(__file__).parents[1] / "java/build/classes/java/bench"
_SEED = 7
_TABLES = ("vms", "hosts")
_MOVES_PER_100_VMS = 15


def java() -> Any:
    """Call it before anything else starts the JVM."""
    return shared_jvm(str(_CLASSES)).gateway.jvm


def placement() -> None:
    problem = make_problem(compose([]))
    for moves in (4, _MOVES_PER_100_VMS):
        actions, migrations = _record(problem, "matrix", moves)
        stock = _stock_placement(problem, moves)
        with ExitStack() as stack:
            trials = {
                "stock CloudSim Plus in process": stock,
                "the same on all cores": _on_all_cores(stock),
            }
            seconds = race(trials | _ours(stack, "Placement", problem, actions, vector_size=32))
        rates(
            f"Placement, 100 × 100, {migrations:.1f} migrations an interval", "intervals", seconds
        )
        _, all_cores, _, bare, single, vector, *_ = seconds.values()
        print(
            f"\nOne environment is {bare / single:.2f} times the bare stream. The vector is"
            f" {bare / vector:.1f} times that, and {all_cores / vector:.1f} times all of stock."
        )


def dispatch() -> None:
    problem = make_problem(compose(["scenario=lars"]))
    actions = [np.array(job % 11, np.int32) for job in range(problem.steps)]

    def stock() -> float:
        seconds, finished = java().org.cloudsimbridge.bench.StockDispatch.play(*messages(problem))
        return seconds / finished

    with ExitStack() as stack:
        trials = {
            "stock CloudSim Plus in process": stock,
            "the same on all cores": _on_all_cores(stock),
        }
        seconds = race(trials | _ours(stack, "Dispatch", problem, actions, vector_size=256))
    rates("Dispatch, 11 VMs", "decisions", seconds)


def large_placement() -> None:
    overrides = ["scenario.hosts=1000", "scenario.intervals=48"]
    problem = make_problem(compose(overrides))
    actions, migrations = _record(problem, "hosts")
    with Simulator(problem, _TABLES, "hosts") as simulator:
        stock = {"stock CloudSim Plus in process": _stock_placement(problem)}
        seconds = race(stock | {"tables out, host numbers back": _replay(simulator, actions)}, 3)
    rates(
        f"Placement, 1,000 × 1,000, {migrations:.0f} migrations an interval", "intervals", seconds
    )


def scaling() -> None:
    trials, heaps_mb = {}, {}
    with ExitStack() as stack:
        for hosts in (100, 1000, 10_000):
            problem = make_problem(compose([f"scenario.hosts={hosts}", "scenario.intervals=24"]))
            actions, before_mb = _record(problem, "hosts")[0], live_heap_mb()
            simulator = stack.enter_context(Simulator(problem, _TABLES, "hosts"))
            trial = trials[f"{hosts:,}"] = _replay(simulator, actions)
            trial()
            heaps_mb[f"{hosts:,}"] = live_heap_mb() - before_mb
        seconds = race(trials, warm_up_s=2)
    rows = [(size, f"{1e3 * each:.2f}", f"{heaps_mb[size]:.1f}") for size, each in seconds.items()]
    header = ("hosts and VMs", "ms an interval", "live JVM heap, MB")
    table("Placement with the tables and host numbers", header, rows)
    print(f"\nTen times 1,000 hosts take {seconds['10,000'] / seconds['1,000']:.1f} times as long.")


def live_heap_mb() -> float:
    runtime = java().Runtime.getRuntime()
    runtime.gc()
    return (runtime.totalMemory() - runtime.freeMemory()) / 1e6


def _replay(simulator: Simulator, actions: Sequence[np.ndarray]) -> Trial:
    def episode() -> None:
        simulator.reset([_SEED])
        for action in actions:
            simulator.step_one(action)

    return timed(episode, len(actions))


def _on_all_cores(trial: Trial) -> Trial:
    def together() -> float:
        with ThreadPoolExecutor(cores := os.cpu_count() or 1) as pool:
            return 1 / sum(1 / seconds for seconds in pool.map(lambda _: trial(), range(cores)))

    return together


def _stock_placement(problem: Problem, moves_per_100_vms: int = _MOVES_PER_100_VMS) -> Trial:
    moves = moves_per_100_vms * problem.message.slots // 100

    def trial() -> float:
        play = java().org.cloudsimbridge.bench.StockPlacement.play
        seconds, migrations, _ = play(*messages(problem), moves)
        assert 0.9 * moves <= migrations / problem.steps <= moves, migrations / problem.steps
        return seconds / problem.steps

    return trial


def _ours(
    stack: ExitStack,
    name: str,
    problem: Problem,
    actions: Sequence[np.ndarray],
    vector_size: int,
) -> dict[str, Trial]:
    """Each replays the same episode, its reset included, so that no agent's time is counted."""
    identifier, payloads = f"cloudsim_bridge:CloudSim/{name}-v0", [a.tobytes() for a in actions]
    direct = java().org.cloudsimbridge.bench.InProcess(*messages(problem))
    recorded = java().java.util.ArrayList()
    for payload in payloads:
        recorded.add(payload)
    single = stack.enter_context(closing(gymnasium.make(identifier)))
    observed = cast(CloudSimEnv, single.unwrapped).simulator.observations
    state, answer_bytes = (
        observed["state"],
        sum(s.dtype.itemsize * math.prod(s.shape) for s in observed.values()),
    )

    def through(env: Any, seed: Any, batches: Sequence[np.ndarray]) -> None:
        env.reset(seed=seed)
        for action in batches:
            env.step(action)

    few = payloads[: len(payloads) // 8]

    def py4j() -> None:
        direct.reset()
        for payload in few:
            state.decode(direct.step(payload), 1)

    batches = [np.broadcast_to(action, (vector_size, *action.shape)) for action in actions[:2000]]
    envs = stack.enter_context(closing(gymnasium.make_vec(identifier, vector_size)))
    pool = stack.enter_context(closing(Pool(identifier, vector_size, vector_size // 2)))

    def in_halves() -> None:
        pool.async_reset(_SEED)
        for batch in batches:
            for _ in range(2):
                pool.send(batch[: vector_size // 2], pool.recv()[-1]["env_id"])

    steps = vector_size * len(batches)
    return {
        "our simulator in process": lambda: direct.replay(recorded) / len(actions),
        "a bare gRPC stream with the full payload": stack.enter_context(
            bare_stream(payloads, answer_bytes)
        ),
        "one Gymnasium environment": timed(lambda: through(single, _SEED, actions), len(actions)),
        f"a vector of {vector_size}": timed(
            partial(through, envs, [_SEED] * vector_size, batches), steps
        ),
        "the same as a pool of two halves": timed(in_halves, steps),
        "a py4j call for each step": timed(py4j, len(few)),
    }


@contextmanager
def bare_stream(payloads: Sequence[bytes], answer_bytes: int) -> Iterator[Trial]:
    package = java().org.cloudsimbridge
    with closing(Listener(LOOPBACK, 0, "")) as listener:
        package.bench.Echo.start(
            package.session.Connection.open(LOOPBACK, listener.port, ""), answer_bytes
        )
        with closing(listener.accept()) as stream:
            stream.receive()

            def work() -> None:
                for payload in payloads:
                    answer = stream.exchange(pb.AgentMessage(step=pb.Step(action=payload)))
                    np.frombuffer(answer.outcome.observations[0], np.uint8)

            yield timed(work, len(payloads))


def messages(problem: Problem) -> tuple[bytes, bytes]:
    reset = pb.Step(resets=[pb.Reset(workload=pack(problem.workload(_SEED)))])
    return setup(problem, ["state"], "", 1).SerializeToString(), reset.SerializeToString()


def _record(
    problem: Problem, form: str, moves_per_100_vms: int = _MOVES_PER_100_VMS
) -> tuple[list[np.ndarray], float]:
    """An episode's actions, which move VMs at random, and the migrations an interval."""
    rng, actions = np.random.default_rng(0), []
    slots, hosts = problem.message.slots, len(problem.message.hosts)
    with Simulator(problem, ["vms"], form) as simulator:
        outcome = simulator.reset([_SEED])
        while not outcome.summaries:
            homes = outcome.observation["vms"][0]["host"].astype(np.int32)
            placed = np.flatnonzero(homes >= 0)
            staying = rng.permutation(placed)[moves_per_100_vms * slots // 100 :]
            if form == "matrix":
                action = rng.random((slots, hosts), np.float32)
                action[placed, homes[placed]] = 0
                action[staying, homes[staying]] = 1
            else:  # to the hosts of the two large types, which take any VM
                action = (
                    4 * rng.integers(hosts // 4, size=slots) + rng.integers(2, size=slots)
                ).astype(np.int32)
                action[staying] = -1
            actions.append(action)
            outcome = simulator.step_one(action)
    return actions, outcome.summaries[0]["migrations"] / problem.steps
