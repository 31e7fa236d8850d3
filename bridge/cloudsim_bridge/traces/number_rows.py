"""Reads files that have no header: the same count of numbers on each line."""

import contextlib
import io
import re
from collections.abc import Collection

import numpy as np

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.files import COMMENT_MARK, File

_COMMENT = re.compile(rf"{COMMENT_MARK}.*|//.*|^[ \t]*;.*", re.MULTILINE)
_TITLE = re.compile(r"\A(?:[ \t\"]*(?:(?!n/?an?\W*$)[^\W\d].*)?\n)*", re.MULTILINE | re.IGNORECASE)
_PADDING = str.maketrans(';|"%', "    ")


def number_rows(file: File, widths: Collection[int], what: str, least: float = 0) -> np.ndarray:
    """[rows, width], for one of the `widths`. Comments and lines of title are passed over."""
    original = file.text()
    text = _COMMENT.sub("", original) if any(mark in original for mark in "#/;") else original
    text = _TITLE.sub(lambda title: "\n" * title[0].count("\n"), text)
    if "," in text:
        text = text.replace(",", "." if _decimal_commas(file, text, widths) else " ")
    text = text.translate(_PADDING)
    if not text.strip():
        return np.empty((0, min(widths)))
    with contextlib.suppress(ValueError):
        rows = np.loadtxt(io.StringIO(text), ndmin=2, comments=None)
        if rows.shape[1] in widths and _sound(rows, least):
            return rows
    number = _first_bad_line(text, widths, least)
    line = original.split("\n")[number - 1].strip()
    raise BridgeError(f'{file.name}, line {number}: found "{line:.60}"; expected {what}')


def _decimal_commas(file: File, text: str, widths: Collection[int]) -> bool:
    """Whether the commas mark decimals, as opposed to separating the numbers."""
    if "." in text or re.search(r",\d*,|,\D|^\W*,", text, re.MULTILINE):
        return False
    lines = text.split("\n")
    pairs = [re.fullmatch(r"(\d+),(\d+)", line.strip()) for line in lines if line.strip()]
    decimals = [pair[2] for pair in pairs if pair]
    if 2 in widths:
        doubt = all(pairs) and max(map(len, decimals)) > 1
        doubt = doubt and all(len(each) < 4 and each == str(int(each)) for each in decimals)
    else:
        doubt = bool(decimals) and all(len(each) == 3 for each in decimals)
    if doubt:
        found = next(pair[0] for pair in pairs if pair)
        other = "part two numbers" if 2 in widths else "mark thousands"
        raise BridgeError(
            f'{file.name}: the comma in "{found}" may mark decimals or {other}; '
            "save the file with decimal points and no commas"
        )
    return True


def _sound(values: np.ndarray, least: float) -> bool:
    return bool((np.isfinite(values) & (values >= least)).all())


def _first_bad_line(text: str, widths: Collection[int], least: float) -> int:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = np.loadtxt([line], ndmin=1, comments=None)
        except ValueError:
            return number
        if len(row) not in widths or not _sound(row, least):
            return number
        widths = [len(row)]
    return 1
