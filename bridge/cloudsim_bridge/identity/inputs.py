"""The inputs of a result besides its settings: a checksum or a version for each, by name.

A file or a folder is named by its absolute path.
"""

from collections.abc import Mapping
from pathlib import Path

from cloudsim_bridge.identity.checksums import path_checksum

Inputs = Mapping[str, str]

OUTPUT = "output"
"""Stands for the checksum of a file that an agent names only to write it."""

SWEEP = "sweep"
"""Stands for whatever an agent may have read unseen. Each sweep gives it a new value."""


def conflicts(first: Inputs, second: Inputs) -> list[str]:
    """The inputs that both had, but not alike. An agent may read some on certain seeds only."""
    shared = (name for name in first if name in second)
    return [n for n in shared if first[n] != second[n] and OUTPUT not in (first[n], second[n])]


def changes(stored: Inputs, now: Inputs) -> list[str]:
    """What has changed since a result was stored, for a job of which `now` is known so far."""
    files = {name: path_checksum(Path(name)) for name in stored if Path(name).is_absolute()}
    unseen = [SWEEP] if SWEEP in stored and SWEEP not in now else []
    return [*conflicts(stored, files | dict(now)), *(n for n in now if n not in stored), *unseen]
