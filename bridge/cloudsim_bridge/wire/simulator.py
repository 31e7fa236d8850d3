"""A batch of simulations, stepped over one stream."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from google.protobuf import descriptor_pool
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from numpy.typing import ArrayLike

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Problem
from cloudsim_bridge.v1 import agent_pb2 as pb
from cloudsim_bridge.wire.jvm import Link
from cloudsim_bridge.wire.plug_ins import connect
from cloudsim_bridge.wire.rewarding import TOTALS, Rewarding
from cloudsim_bridge.wire.shared_memory import SharedMemory, lasting
from cloudsim_bridge.wire.tensors import Spec, pack

Observation = Mapping[str, np.ndarray]
"""Read-only tensors by name. A table's columns are read by name: `observation["vms"]["host"]`."""

_REWARDS = Spec("rewards", np.dtype("<f8"), (), (), 0)


class Outcome(NamedTuple):
    observation: dict[str, np.ndarray]  # each [envs, ...]
    rewards: np.ndarray  # [envs]
    summaries: dict[int, dict[str, Any]]
    """For each environment whose episode this step ended."""


def setup(
    problem: Problem,
    observe: Sequence[str],
    action: str,
    envs: int,
    decision: str = "",
    needs: Sequence[str] = (),
    memory: pb.SharedMemory | None = None,
) -> pb.Setup:
    message = pb.Setup(
        protocol_version=pb.PROTOCOL_VERSION,
        envs=envs,
        observe=[observe] if isinstance(observe, str) else list(dict.fromkeys(observe)),
        action=action,
        constants=pack(problem.constants),
        environment=problem.environment,
        decision=decision,
        needs=needs,
        memory=memory,
    )
    message.scenario.Pack(problem.message)
    return message


class Simulator:
    """`envs` episodes of one problem. Without a `link`, this process starts their simulator.

    `on_log(env, name, rows)` is given the CSV text of the `logs`, a chunk at a time. `decision` and
    `needs` are an agent's `environment` and `needs`.
    """

    def __init__(
        self,
        problem: Problem,
        observe: Sequence[str] = ("state",),
        action: str = "",
        envs: int = 1,
        logs: Sequence[str] = (),
        on_log: Callable[[int, str, bytes], None] | None = None,
        link: Link | None = None,
        decision: str = "",
        needs: Sequence[str] = (),
    ) -> None:
        if not 1 <= envs <= pb.LIMIT_ENVS:
            raise BridgeError(f"{envs} environments were asked for; expected 1 to {pb.LIMIT_ENVS}")
        self.problem, self.envs = problem, envs
        self._logs, self._on_log = logs, on_log
        self._rewarding = Rewarding(problem.reward, envs) if problem.reward else None
        if self._rewarding:
            observe = [*([observe] if isinstance(observe, str) else observe), TOTALS]
            if logs:
                self._rewarding.keep_for_logs()
        self._link = link or connect(problem)
        self.scenarios: list[Message] = [problem.message] * envs
        """As the agent of each episode is to see it."""
        self.files_read: dict[int, dict[str, str]] = {}
        """By the episode that last ended in each environment."""
        self.is_connected = self._link.stream.is_active
        memory = SharedMemory()
        self._link.stream.cleanups.append(memory.release)
        try:
            message = setup(problem, observe, action, envs, decision, needs, memory.offer)
            self.versions = self._greet()
            self._link.stream.send(pb.AgentMessage(setup=message))
            specs = self._answer().specs
            self.observations = {spec.name: Spec.of(spec) for spec in specs.observations}
            self.action = Spec.of(specs.action)
            tensors = [self.action, *self.observations.values()]
            self._shared = memory.views(specs.offsets, tensors, envs)
        except BaseException as error:
            self.close(error)
            raise
        finally:
            memory.withdraw()
        self._sent: tuple[bool, Mapping[int, int] | None, float] | None = None
        self.time_limited, self.model_version = specs.time_limited, specs.model_version or 1
        self._steps, self._thinking_s, self._answered_at_s = 0, 0.0, 0.0
        self._began = [(0, 0.0)] * envs  # the steps and the thinking before each episode's timing
        self._undecided: list[int] = []  # the episodes that have had no action yet

    def reset(self, seeds: Sequence[int]) -> Outcome:
        """Starts an episode in every environment."""
        return self.step(None, dict(enumerate(seeds)))

    def step(self, actions: ArrayLike | None, resets: Mapping[int, int] | None = None) -> Outcome:
        """Steps every running episode, but for the environments that `resets` gives a new seed.

        With no `actions`, it only resets. An episode that has ended waits, with rewards of 0.
        """
        self.send(actions, resets)
        return self.receive()

    def send(self, actions: ArrayLike | None, resets: Mapping[int, int] | None = None) -> None:
        """The first half of `step`. The simulator works while the caller goes on."""
        self._send(None if actions is None else self.action.checked(actions, (self.envs,)), resets)

    def step_one(self, action: ArrayLike) -> Outcome:
        """Steps a batch of one, with an action that has no batch axis."""
        self._send(self.action.checked(action, ()), None)
        return self.receive()

    def datacenter(self, env: int = 0) -> Any:
        """The live CloudSim Plus `Datacenter` of an environment, through py4j."""
        if self._link.session is None or self._link.stream.closed or not self._answered_at_s:
            raise BridgeError(
                "only a running episode in the shared JVM of this process can be inspected"
            )
        return self._link.session.datacenter(range(self.envs)[env])

    def close(self, error: BaseException | None = None) -> None:
        self._link.stream.close(error)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        self.close(error)

    def _greet(self) -> dict[str, str]:
        hello = self._link.stream.receive().hello
        if hello.protocol_version != pb.PROTOCOL_VERSION:
            raise BridgeError(
                f"the simulator speaks protocol version {hello.protocol_version} and the agent "
                f"version {pb.PROTOCOL_VERSION}; install the same release on both sides"
            )
        return dict(hello.versions)

    def _send(self, action: np.ndarray | None, resets: Mapping[int, int] | None) -> None:
        if self._sent:
            raise BridgeError("a step is under way; receive it before the next is sent")
        acts, message = action is not None, pb.AgentMessage()
        thinking_s = self._thinking_s + (time.perf_counter() - self._answered_at_s if acts else 0)
        message.step.action_shared = acts and bool(self._shared)
        if action is not None and self._shared:
            self._shared[0][...] = action
        elif action is not None:
            message.step.action = action.tobytes()
        if resets:
            self._add_resets(message.step, resets)
        self._link.stream.send(message)
        self._sent = (acts, resets, thinking_s)

    def receive(self) -> Outcome:
        """The second half of `step`."""
        if not self._sent:
            raise BridgeError("no step is under way; send one first")
        (action, resets, thinking_s), self._sent = self._sent, None
        outcome = self._answer().outcome
        self._steps, self._thinking_s = self._steps + action, thinking_s
        # Timing starts after the first decision, in which an agent may load or compile its code.
        while action and self._undecided:
            self._began[self._undecided.pop()] = (self._steps, thinking_s)
        self._undecided += resets or ()
        if resets or outcome.endings:
            self._note_episodes(outcome)
        result = Outcome(
            self._observation(outcome),
            _REWARDS.decode(outcome.rewards, self.envs),
            {ending.env: self._summary(ending) for ending in outcome.endings},
        )
        if own := self._rewarding:
            stepped = (action, resets or (), result.summaries)
            rewards = own.replace(result.rewards, result.observation[TOTALS], *stepped)
            result = result._replace(rewards=rewards)
        if self._on_log:
            for chunk in outcome.logs:
                text = own.in_log(chunk.env, chunk.name, chunk.csv) if own else chunk.csv
                self._on_log(chunk.env, chunk.name, text)
        self._answered_at_s = time.perf_counter()
        return result

    def _observation(self, outcome: pb.Outcome) -> dict[str, np.ndarray]:
        if self._shared:
            return dict(zip(self.observations, map(lasting, self._shared[1:]), strict=True))
        if len(outcome.observations) != len(self.observations):
            raise BridgeError("the simulator did not send the tensors that were asked for")
        specs = zip(self.observations.values(), outcome.observations, strict=True)
        return {spec.name: spec.decode(data, self.envs) for spec, data in specs}

    def _note_episodes(self, outcome: pb.Outcome) -> None:
        for each in outcome.beginnings:
            kind = descriptor_pool.Default().FindMessageTypeByName(each.scenario.TypeName())
            described = GetMessageClass(kind).FromString(each.scenario.value)
            self.scenarios[each.env] = self.problem.seen_as(described)
        self.files_read |= {ending.env: dict(ending.inputs) for ending in outcome.endings}

    def _add_resets(self, step: pb.Step, resets: Mapping[int, int]) -> None:
        for env, seed in resets.items():
            workload = self.problem.workload(seed)
            # Workloads are alike in size, so the first tells whether the others are worth drawing.
            total_bytes = len(resets) * sum(values.nbytes for values in workload.values())
            if total_bytes > pb.LIMIT_MESSAGE_BYTES:
                raise BridgeError(
                    f"{len(resets):,} workloads would take {total_bytes:,} bytes, past the limit "
                    f"of {pb.LIMIT_MESSAGE_BYTES:,}; use fewer environments or shorter episodes"
                )
            step.resets.add(env=env, seed=seed % 2**64, workload=pack(workload), logs=self._logs)

    def _summary(self, ending: pb.Ending) -> dict[str, Any]:
        steps, thinking_s = self._began[ending.env]
        decisions = (self._steps - steps) * self.envs
        decision_ms = 1e3 * (self._thinking_s - thinking_s) / decisions if decisions else None
        return json.loads(ending.summary_json) | {"decision_ms": decision_ms}

    def _answer(self) -> pb.SimulatorMessage:
        answer = self._link.stream.receive()
        if answer.HasField("error"):
            error = BridgeError(answer.error.message)
            if not answer.error.recoverable:
                self.close(error)
            raise error
        return answer
