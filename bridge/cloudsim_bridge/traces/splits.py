"""The halves of a trace, and the marks by which a checkpoint knows the data that it has seen."""

import hashlib
from collections.abc import Iterable
from typing import Literal

import numpy as np

Split = Literal["all", "train", "test"]


def in_test_half(name: str) -> bool:
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1


def marks_of_rows(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A 64-bit hash of each row of these float64 columns."""
    marks: np.ndarray = np.zeros((), np.uint64)
    for values in columns:
        marks = (marks ^ values.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        marks ^= marks >> np.uint64(32)
    return marks


def marks_of(items: Iterable[bytes]) -> np.ndarray:
    """A 64-bit hash of each, from which the data cannot be recovered."""
    return np.frombuffer(b"".join(hashlib.sha256(item).digest()[:8] for item in items), "<u8")
