"""Writes files so that a reader, or a crash, never meets half of one."""

import glob
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yields a file that takes the place of `path` once the block has ended well.

    It removes what killed writers of the same path have left. Of two that write at once, the
    earlier may therefore fail, and the later one's file stands.
    """
    for left in path.parent.glob(f"{glob.escape(path.name)}.????????.partial"):
        left.unlink(missing_ok=True)
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with naming(path), partial.open("wb") as file:
            yield file
            sync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def sync(file: BinaryIO) -> None:
    """Returns once all that was written is on the disk."""
    file.flush()
    os.fsync(file.fileno())


def write_json(path: Path, values: Any) -> None:
    with atomic_write(path) as file:
        file.write(json.dumps(values, indent=2, allow_nan=False).encode() + b"\n")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write, such as to a full disk, does not say by itself which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
