"""A reward of the user's own: a function of each step's physical totals."""

import math
import runpy
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from cloudsim_bridge.errors import BridgeError, blame
from cloudsim_bridge.identity.own_modules import OwnModules
from cloudsim_bridge.identity.watch import Watch


class Step(SimpleNamespace):
    """The columns of the tensor `totals`, and the `builtin_reward`, as attributes or items."""

    def __getattr__(self, name: str) -> float:
        raise AttributeError(f"a step has no {name}; it has {', '.join(vars(self))}")

    def __getitem__(self, name: str) -> float:
        return getattr(self, name)


class OwnReward:
    """The function `reward` of a file. It is given the step, and then the `arguments` by name."""

    def __init__(self, file: str, arguments: Mapping[str, Any]) -> None:
        path = Path(file).expanduser().absolute()
        if not path.is_file():
            raise BridgeError(f"the reward's file {path} does not exist")
        self._watch = Watch()
        self._watch.read(path)
        with OwnModules(path.parent).installed(), blame("the reward"), self._watch:
            self._function: Any = runpy.run_path(str(path)).get("reward")
        if not callable(self._function):
            raise BridgeError(f"{path} must define a function reward(step)")
        self._arguments = arguments
        self.files = self._watch.files
        """The checksums of its own file, and of all that it has read so far."""

    def __call__(self, totals: np.ndarray, builtin: np.ndarray) -> list[float]:
        names, rewards = totals.dtype.names or (), []
        with blame("the reward"), self._watch:
            for row, theirs in zip(totals.tolist(), builtin.tolist(), strict=True):
                step = Step(**dict(zip(names, row, strict=True)), builtin_reward=theirs)
                value = self._function(step, **self._arguments)
                if not isinstance(value, int | float | np.number) or not math.isfinite(value):
                    raise BridgeError(f"the reward returned {value!r}; expected a finite number")
                rewards.append(float(value))
        return rewards
