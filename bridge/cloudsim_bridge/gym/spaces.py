"""Gymnasium's spaces, whose `sample` also takes a mask as our environments give it: as booleans."""

from typing import Any

import numpy as np
from gymnasium import spaces

from cloudsim_bridge.wire.tensors import Spec


def action_space(spec: Spec, *batch: int) -> spaces.Space:
    shape = (*batch, *spec.shape)
    if not spec.choices:
        return Scores(0, 1, shape)
    return Choices(np.full(shape, spec.choices)) if shape else Choice(spec.choices)


class Choice(spaces.Discrete):
    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        return super().sample(mask.astype(np.int8) if _is_ours(mask) else mask, probability)


class Choices(spaces.MultiDiscrete):
    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if not _is_ours(mask) or probability is not None:
            return super().sample(mask, probability)
        return ((1 + self.np_random.random(mask.shape)) * mask).argmax(-1).astype(self.dtype)


class Scores(spaces.Box):
    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        """Scores of 0 for what the mask rules out."""
        if not _is_ours(mask):
            return super().sample(mask, probability)
        return super().sample(None, probability) * mask


def _is_ours(mask: Any) -> bool:
    return isinstance(mask, np.ndarray) and mask.dtype == bool
