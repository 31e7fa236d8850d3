"""The fast path for a Bitbrains file exactly as published. A test holds it to `Sheet`.

Polars alone needs more than half the time of a pandas loop for the full set.
"""

import re
from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

HEADER = (
    "Timestamp [ms];\tCPU cores;\tCPU capacity provisioned [MHZ];\tCPU usage [MHZ];\t"
    "CPU usage [%];\tMemory capacity provisioned [KB];\tMemory usage [KB];\t"
    "Disk read throughput [KB/s];\tDisk write throughput [KB/s];\t"
    "Network received throughput [KB/s];\tNetwork transmitted throughput [KB/s]"
)

_HEADER_LINE = re.compile(re.escape(HEADER.encode()) + rb"\r?\n")
_PLACES = np.array([0, 1, -1, -1, 2, 3, 4, -1, -1, -1, -1])  # of each cell in the result
_SHORTEST_ROW = 16
_POWERS = 10.0 ** np.arange(23)  # all that a float holds exactly
_TAB, _RETURN, _NEWLINE, _SEMICOLON, _POINT, _MINUS, _E, _ZERO, _NINE = b"\t\r\n;.-E09"


def columns(data: bytes) -> np.ndarray | None:
    """Time, cores, CPU percent, and memory provisioned and used. None for any other layout."""
    header = _HEADER_LINE.match(data)
    if not header or not data.endswith(b"\n"):
        return None
    values = np.empty((5, len(data) // _SHORTEST_ROW))
    rows = _scan(np.frombuffer(data, np.uint8), header.end(), values)
    return values[:, :rows] if rows > 0 else None


@njit(cache=True, nogil=True, error_model="numpy")
def _scan(text: np.ndarray, start: int, values: np.ndarray) -> int:
    """The number of rows, or -1. The final newline ends every loop over the `text`."""
    at, row, one = np.uint64(start), 0, np.uint64(1)  # unsigned, to spare the test for wrapping
    none = np.int64(0)  # a literal would have `_digits` compiled twice
    while at < len(text):
        for cell in range(len(_PLACES)):
            if _PLACES[cell] < 0:
                while _MINUS <= text[at] != _SEMICOLON or text[at] in (_TAB, _RETURN):
                    at += one
            else:
                at += np.uint64(text[at] == _TAB)
                at, digits, count = _digits(text, at, none)
                decimals = power = 0
                if text[at] == _POINT:
                    at, digits, decimals = _digits(text, at + one, digits)
                if text[at] == _E:
                    negative = text[at + one] == _MINUS
                    at, power, width = _digits(text, at + one + np.uint64(negative), none)
                    if not 0 < width < 3:
                        return -1
                    power = -power if negative else power
                power -= decimals
                if count == 0 or digits < 0 or abs(power) >= len(_POWERS):
                    return -1
                scale = _POWERS[abs(power)]
                values[_PLACES[cell], row] = digits / scale if power < 0 else digits * scale
            if text[at] != (_NEWLINE if cell == len(_PLACES) - 1 else _SEMICOLON):
                return -1
            at += one
        row += 1
    return row


@register_jitable(_nrt=False)
def _digits(text: np.ndarray, start: np.uint64, value: Any) -> tuple:
    """The end, `value` with the digits appended (-1 if they do not fit), and their count."""
    at = start
    while _ZERO <= text[at] <= _NINE:
        value = value * 10 + (np.int64(text[at]) - _ZERO) if 0 <= value < 10**17 else -1
        at += np.uint64(1)
    return at, value, np.int64(at - start)
