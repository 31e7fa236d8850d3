"""Converts between NumPy arrays and the raw little-endian bytes on the wire."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.v1 import agent_pb2 as pb

_DTYPES: dict[pb.DType, np.dtype] = {
    pb.DTYPE_FLOAT32: np.dtype("<f4"),
    pb.DTYPE_FLOAT64: np.dtype("<f8"),
    pb.DTYPE_INT32: np.dtype("<i4"),
    pb.DTYPE_BOOL: np.dtype("?"),
}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}


@dataclass(frozen=True)
class Spec:
    """One environment's tensor. A table has a structured dtype, with a field for each column."""

    name: str
    dtype: np.dtype
    shape: tuple[int, ...]
    columns: tuple[str, ...]
    choices: int
    """For an index, how many values it can take; else 0."""

    @classmethod
    def of(cls, spec: pb.TensorSpec) -> "Spec":
        columns, shape = tuple(spec.columns), tuple(spec.shape)
        named = shape[-1:] == (len(columns),) and len(set(columns) - {""}) == len(columns)
        if spec.dtype not in _DTYPES or (spec.table and not named):
            raise BridgeError(f"the simulator sent a malformed spec for {spec.name!r}")
        dtype = _DTYPES[spec.dtype]
        if spec.table:
            dtype, shape = np.dtype([(column, dtype) for column in columns]), shape[:-1]
        return cls(spec.name, dtype, shape, columns, spec.choices)

    def decode(self, data: bytes, envs: int) -> np.ndarray:
        """A read-only view of a batch."""
        try:
            return np.frombuffer(data, self.dtype).reshape(envs, *self.shape)
        except ValueError as error:
            raise BridgeError(
                f"the simulator sent {len(data)} bytes for {self.name!r}, which do not fill "
                f"the shape {(envs, *self.shape)}"
            ) from error

    def checked(self, action: ArrayLike, batch: tuple[int, ...]) -> np.ndarray:
        """An action in this dtype. Its leading axes must be `batch`."""
        try:
            values = np.asarray(action)
        except (ValueError, TypeError, RuntimeError) as error:
            raise BridgeError(f"the action is not an array of numbers: {error}") from error
        if values.dtype.kind not in "biuf":
            raise BridgeError(f"the action is {action!r:.60}; expected {self._expected}")
        if values.shape != batch + self.shape:
            raise BridgeError(
                f"the action has shape {values.shape}; expected {batch + self.shape}, "
                f"{self._expected}"
            )
        if values.dtype == self.dtype:
            return values
        with np.errstate(invalid="ignore", over="ignore"):
            converted = values.astype(self.dtype)
        if self.choices and (changed := converted != values).any():
            value = values[changed].flat[0]
            raise BridgeError(
                f"the action has {'NaN' if np.isnan(value) else value}; expected {self._expected}"
            )
        return converted

    @cached_property
    def _expected(self) -> str:
        kind = f"whole numbers below {self.choices}" if self.choices else "scores"
        return f'{kind} for action "{self.name}"'


def pack(vectors: Mapping[str, np.ndarray]) -> list[pb.Tensor]:
    return [
        pb.Tensor(name=name, dtype=_CODES[values.dtype], data=values.tobytes())
        for name, values in vectors.items()
    ]
