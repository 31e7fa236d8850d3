"""The checks that hold any environment to the protocol, ours and a third party's alike."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import check_env

from cloudsim_bridge.config import compose
from cloudsim_bridge.environment import find_environment, gymnasium_id
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym.spaces import action_space
from cloudsim_bridge.problem import Problem, make_problem
from cloudsim_bridge.wire.simulator import Outcome, Simulator

_OBSERVED = ("state", "action_mask")
_MOST_STEPS = 100_000
_SEED = 5


class _Breach(Exception):
    pass


class _Episode(NamedTuple):
    actions: list[np.ndarray]
    outcomes: list[Outcome]
    logs: dict[str, bytes]


class _Suite:
    """Each public method is a check, which its docstring names. All compare with one episode."""

    def __init__(self, overrides: Sequence[str]) -> None:
        self._overrides = overrides
        self._problem: Problem = make_problem(compose(overrides))
        self._first = self._play()

    def finite(self) -> None:
        """The state and the rewards are finite, and the mask has a row for each choice."""
        for outcome, action in zip(self._first.outcomes, self._first.actions, strict=False):
            state, mask = (outcome.observation[name] for name in _OBSERVED)
            _require(
                state.dtype == np.float32 and np.isfinite(state).all(),
                "the state is not finite float32",
            )
            _require(np.isfinite(outcome.rewards).all(), "a reward is not finite")
            _require(
                mask.dtype == bool and mask.shape[1:][: action.ndim] == action.shape,
                "the mask has another shape",
            )

    def summary(self) -> None:
        """The summary has the sum of the rewards."""
        total = sum(outcome.rewards[0] for outcome in self._first.outcomes)
        stated = self._first.outcomes[-1].summaries[0].get("reward", math.nan)
        _require(
            math.isclose(total, stated, abs_tol=1e-9),
            f"the rewards add up to {total}, not {stated}",
        )
        _require(
            find_environment(self._problem.environment).metrics[0] == "reward",
            "it is not the first metric",
        )

    def logs(self) -> None:
        """Each log is a table with a header."""
        for name in self._problem.logs:
            rows = list(csv.reader(io.StringIO(self._first.logs.get(name, b"").decode())))
            _require(
                len(set(map(len, rows))) == 1, f"{name} is empty, or has rows of several lengths"
            )

    def repeats(self) -> None:
        """A seed and its actions give the same episode, whatever was played before."""
        with Simulator(self._problem, _OBSERVED) as simulator:
            simulator.reset([_SEED + 1])
            self._follow(simulator, 0, [_SEED])
            self._follow(simulator, 0, [_SEED])

    def batches(self) -> None:
        """The episodes of a batch do not touch each other."""
        with Simulator(self._problem, _OBSERVED, envs=2) as simulator:
            self._follow(simulator, 1, [_SEED, _SEED])

    def refusals(self) -> None:
        """An action that does not exist is refused, and leaves the episode as it was."""
        with Simulator(self._problem, _OBSERVED) as simulator:
            spec = simulator.action
            wrong = np.full(spec.shape, spec.choices or np.nan)

            def refused() -> None:
                try:
                    simulator.step_one(wrong)
                except BridgeError:
                    return
                raise _Breach(f"the action {wrong.flat[0]} was taken")

            self._follow(simulator, 0, [_SEED], before_each=refused)

    def waits(self) -> None:
        """An episode that has ended waits for its reset."""
        with Simulator(self._problem, _OBSERVED) as simulator:
            self._follow(simulator, 0, [_SEED])
            after = simulator.step_one(self._first.actions[-1])
        _require(after.rewards[0] == 0 and not after.summaries, "it went on")

    def gymnasium(self) -> None:
        """Gymnasium's own checker passes."""
        name = gymnasium_id(self._problem.environment)
        with closing(gymnasium.make(name, overrides=self._overrides)) as env:
            # Its unmasked random actions may be impossible, so it is given a possible one.
            raw: Any = env.unwrapped
            sample = raw.action_space.sample
            raw.reset(seed=_SEED)
            raw.action_space.sample = lambda *_, **__: sample(mask=raw.action_masks())
            try:
                check_env(raw)
            except (AssertionError, gymnasium.error.Error) as error:
                raise _Breach(error) from error

    def _play(self) -> _Episode:
        logs: dict[str, bytes] = defaultdict(bytes)

        def keep(env: int, name: str, rows: bytes) -> None:
            logs[name] += rows

        with Simulator(self._problem, _OBSERVED, logs=self._problem.logs, on_log=keep) as simulator:
            space = action_space(simulator.action)
            space.seed(_SEED)
            episode = _Episode([], [simulator.reset([_SEED])], logs)
            while not (last := episode.outcomes[-1]).summaries:
                if len(episode.actions) == _MOST_STEPS:
                    raise BridgeError(
                        f"the episode has over {_MOST_STEPS:,} steps; check a shorter one"
                    )
                episode.actions.append(
                    np.asarray(space.sample(mask=last.observation["action_mask"][0]))
                )
                episode.outcomes.append(simulator.step_one(episode.actions[-1]))
        if not episode.actions:
            raise BridgeError("the episode has no decision to check")
        return episode

    def _follow(
        self,
        simulator: Simulator,
        env: int,
        seeds: list[int],
        before_each: Callable[[], None] = lambda: None,
    ) -> None:
        """Plays the first episode's actions, and expects its outcomes in this environment."""
        outcome = simulator.reset(seeds)
        for step, expected in enumerate(self._first.outcomes):
            same = all(
                np.array_equal(outcome.observation[n][env], expected.observation[n][0])
                for n in _OBSERVED
            )
            ends = [
                _simulated(each) for each in (outcome.summaries.get(env), expected.summaries.get(0))
            ]
            _require(
                same and outcome.rewards[env] == expected.rewards[0] and ends[0] == ends[1],
                f"step {step} differs",
            )
            if step < len(self._first.actions):
                before_each()
                outcome = simulator.step([self._first.actions[step]] * len(seeds))


def check(overrides: Sequence[str], report: Callable[[str], None] = lambda name: None) -> None:
    """Raises a `BridgeError` at the first check that the scenario's environment fails."""
    suite = _Suite(overrides)
    for name, method in vars(_Suite).items():
        if not name.startswith("_"):
            try:
                method(suite)
            except _Breach as breach:
                raise BridgeError(f'the environment fails "{method.__doc__}": {breach}') from breach
            report(method.__doc__)


def _require(condition: object, breach: str) -> None:
    if not condition:
        raise _Breach(breach)


def _simulated(summary: dict[str, Any] | None) -> dict[str, Any] | None:
    return summary and summary | {"decision_ms": None}
