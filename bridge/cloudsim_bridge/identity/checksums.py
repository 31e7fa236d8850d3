"""Checksums of files, folders and code."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path

ABSENT = "absent"

_LARGE_BYTES = 1 << 20


def checksum(value: object) -> str:
    """Of bytes, or of a value's `repr`."""
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()


def path_checksum(path: Path) -> str:
    """Of a file's content, or of the names in a folder."""
    try:
        if path.is_dir():
            return checksum(
                sorted(each.name for each in path.iterdir() if each.name != "__pycache__")
            )
        if not path.is_file():
            return ABSENT
        status = path.stat()
        if status.st_size < _LARGE_BYTES:
            return checksum(path.read_bytes())
        return _large_checksum(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except (OSError, ValueError):
        return ABSENT


def code_checksum(package: Path) -> str:
    """Of all the Python sources under a folder."""
    sources = sorted(package.rglob("*.py"))
    return checksum(
        [(each.relative_to(package).as_posix(), path_checksum(each)) for each in sources]
    )


loaded_code_checksum = cache(code_checksum)
"""For a package that this process has imported, and so will not see change."""


def bridge_checksum() -> str:
    return loaded_code_checksum(Path(__file__).parents[1])


@lru_cache(maxsize=256)
def _large_checksum(path: Path, *stamps: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
