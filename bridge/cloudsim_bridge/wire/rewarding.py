"""Puts a user's reward in the place of the simulator's: in steps, summaries and logs."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

TOTALS = "totals"


class Rewarding:
    def __init__(self, reward: Callable[[np.ndarray, np.ndarray], list[float]], envs: int) -> None:
        self._reward, self._running, self._sums = reward, np.zeros(envs, bool), np.zeros(envs)
        self._unlogged: dict[int, deque[float]] = {}
        self._columns: dict[str, int | None] = {}

    def replace(
        self,
        builtin: np.ndarray,
        totals: np.ndarray,
        stepped: bool,
        reset: Iterable[int],
        summaries: Mapping[int, dict[str, Any]],
    ) -> np.ndarray:
        """The rewards of an outcome. It also mends the outcome's `summaries`."""
        fresh, rewards = list(reset), np.zeros(len(builtin))
        self._running[fresh], self._sums[fresh] = False, 0
        earning = self._running & stepped
        if "duration_s" in (totals.dtype.names or ()):  # a step may close no span of time
            earning &= totals["duration_s"] > 0
        rewards[earning] = self._reward(totals[earning], builtin[earning])
        self._sums += rewards
        self._running[fresh] = True
        for env, waiting in self._unlogged.items():
            if env in fresh:
                waiting.clear()
            elif earning[env]:
                waiting.append(float(rewards[env]))
        for env, summary in summaries.items():
            summary |= {"builtin_reward": summary["reward"], "reward": float(self._sums[env])}
            self._running[env] = False
        return rewards

    def keep_for_logs(self) -> None:
        self._unlogged = {env: deque() for env in range(len(self._sums))}

    def in_log(self, env: int, name: str, text: bytes) -> bytes:
        """A log with a column `reward` has a row for each step that earns one."""
        rows = [line.split(b",") for line in text.splitlines()]
        if name not in self._columns and rows:
            self._columns[name] = rows[0].index(b"reward") if b"reward" in rows[0] else None
        if (column := self._columns.get(name)) is None:
            return text
        for row in rows:
            if row[column] != b"reward":
                row[column] = repr(self._unlogged[env].popleft()).encode()
        return b"".join(b",".join(row) + b"\n" for row in rows)
