"""Steps a second in both environments, beside the alternatives."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from cloudsim_bridge import Problem, Simulator, compose, make_problem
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
    actions, migrations = _record(problem, "matrix")
    with ExitStack() as stack:
        trials = {"(a) stock CloudSim Plus in process": _stock_placement(problem)}
        trials |= _ours(stack, "Placement", problem, actions, vector_sizes=(8, 32))
        seconds = race(trials)
    rates(f"Placement, 100 × 100, {migrations:.1f} migrations an interval", "intervals", seconds)
    _, b, c, d, *_ = seconds.values()
    print(f"\nA step of (d) takes {d / (b + c):.2f} times one of (b) plus a round trip of (c).")


def dispatch() -> None:
    problem = make_problem(compose(["scenario=lars"]))
    actions = [np.array(job % 11, np.int32) for job in range(problem.steps)]

    def stock() -> float:
        seconds, finished = java().org.cloudsimbridge.bench.StockDispatch.play(*_messages(problem))
        return seconds / finished

    with ExitStack() as stack:
        trials: dict[str, Trial] = {"(a) stock CloudSim Plus in process": stock}
        seconds = race(trials | _ours(stack, "Dispatch", problem, actions, vector_sizes=(256,)))
    rates("Dispatch, 11 VMs", "decisions", seconds)
    _, _, c, d, *_ = seconds.values()
    print(f"\n(d) runs at {c / d:.0%} of the rate of (c).")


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


def _stock_placement(problem: Problem) -> Trial:
    moves = _MOVES_PER_100_VMS * problem.message.slots // 100

    def trial() -> float:
        play = java().org.cloudsimbridge.bench.StockPlacement.play
        seconds, migrations, _ = play(*_messages(problem), moves)
        assert 0.9 * moves <= migrations / problem.steps <= moves, migrations / problem.steps
        return seconds / problem.steps

    return trial


def _ours(
    stack: ExitStack,
    name: str,
    problem: Problem,
    actions: Sequence[np.ndarray],
    vector_sizes: Sequence[int],
) -> dict[str, Trial]:
    """Each replays the same episode, its reset included, so that no agent's time is counted."""
    identifier, payloads = f"cloudsim_bridge:CloudSim/{name}-v0", [a.tobytes() for a in actions]
    direct = java().org.cloudsimbridge.bench.InProcess(*_messages(problem))
    recorded = java().java.util.ArrayList()
    for payload in payloads:
        recorded.add(payload)
    simulator = stack.enter_context(Simulator(problem))
    single = stack.enter_context(closing(gymnasium.make(identifier)))
    state = simulator.observations["state"]

    def through(env: Any, seed: Any, batches: Sequence[np.ndarray]) -> None:
        env.reset(seed=seed)
        for action in batches:
            env.step(action)

    few = payloads[: len(payloads) // 8]

    def py4j() -> None:
        direct.reset()
        for payload in few:
            state.decode(direct.step(payload), 1)

    trials = {
        "(b) our simulator in process": lambda: direct.replay(recorded) / len(actions),
        "(c) bare gRPC stream, same payload": stack.enter_context(
            bare_stream(payloads, 4 * int(np.prod(state.shape)))
        ),
        "(d) whole product": _replay(simulator, actions),
        "Gymnasium, with masks": timed(lambda: through(single, _SEED, actions), len(actions)),
    }
    for size in vector_sizes:
        envs = stack.enter_context(closing(gymnasium.make_vec(identifier, size)))
        batches = [np.broadcast_to(action, (size, *action.shape)) for action in actions[:2000]]
        work = partial(through, envs, [_SEED] * size, batches)
        trials[f"Gymnasium vector of {size}, with masks"] = timed(work, size * len(batches))
    return trials | {"py4j call per step, byte arrays": timed(py4j, len(few))}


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
                    np.frombuffer(answer.outcome.observations[0], np.float32)

            yield timed(work, len(payloads))


def _messages(problem: Problem) -> tuple[bytes, bytes]:
    reset = pb.Step(resets=[pb.Reset(workload=pack(problem.workload(_SEED)))])
    return setup(problem, ["state"], "", 1).SerializeToString(), reset.SerializeToString()


def _record(problem: Problem, form: str) -> tuple[list[np.ndarray], float]:
    """An episode's actions, which move VMs at random, and the migrations an interval."""
    rng, actions = np.random.default_rng(0), []
    slots, hosts = problem.message.slots, len(problem.message.hosts)
    with Simulator(problem, ["vms"], form) as simulator:
        outcome = simulator.reset([_SEED])
        while not outcome.summaries:
            homes = outcome.observation["vms"][0]["host"].astype(np.int32)
            placed = np.flatnonzero(homes >= 0)
            staying = rng.permutation(placed)[_MOVES_PER_100_VMS * slots // 100 :]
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
