"""Reads the files of a trace from a folder or an archive. Nothing is ever unpacked to disk."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from cloudsim_bridge.errors import BridgeError

MAX_FILE_BYTES = 4 << 30

_BLOCK_BYTES = 1 << 21
_CLUTTER = {"thumbs.db", "desktop.ini"}
_DAMAGE: tuple = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
)
# zipfile raises these for a password, an unknown method or a broken name.
_DAMAGE += (RuntimeError, ValueError)


def existing(path: str) -> Path:
    found = Path(path).expanduser()
    if not path or not found.exists():
        raise BridgeError(f"trace.path: {found} does not exist")
    return found


def disk_files(path: Path) -> list[Path]:
    """The files on disk that a trace at `path` consists of."""
    if not path.is_dir():
        return [path]
    depth = len(path.parts)
    found = (file for file in path.rglob("*") if not _stray(file.parts[depth:]))
    return sorted((file for file in found if file.is_file()), key=lambda file: file.parts)


def members(
    path: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The name and content of each wanted file. Hidden files are passed over."""

    def chosen(name: str) -> bool:
        return not _stray(PurePosixPath(name).parts) and wanted(PurePosixPath(name))

    with _blame(path):
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for entry in archive.infolist():
                    if not entry.is_dir() and chosen(entry.filename):
                        yield _content(
                            PurePosixPath(entry.filename), archive.open(entry), entry.file_size
                        )
        elif path.is_file() and tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                for item in tar:
                    if item.isfile() and chosen(item.name) and (file := tar.extractfile(item)):
                        yield _content(PurePosixPath(item.name), file, item.size)
        else:
            for found in disk_files(path):
                if wanted(name := PurePosixPath(found.absolute().as_posix())):
                    yield _content(name, found.open("rb"), found.stat().st_size)


def content(path: Path) -> bytes:
    """The bytes of a single file."""
    if path.is_dir():
        raise BridgeError(f"trace.path: {path} is a folder; expected a file")
    with _blame(path):
        return _content(PurePosixPath(path.name), path.open("rb"), path.stat().st_size)[1]


def _content(name: PurePosixPath, file: IO[bytes], size: int) -> tuple[PurePosixPath, bytes]:
    """Unzips a `.gz`, whose name then loses that suffix."""
    with file:
        _require_size(name, size)
        if name.suffix.lower() != ".gz":
            return name, file.read()
        unzipped, data = gzip.GzipFile(fileobj=file), io.BytesIO()
        while data.write(unzipped.read(_BLOCK_BYTES)):
            _require_size(name, data.tell())
        return name.with_suffix(""), data.getvalue()


def _require_size(name: PurePosixPath, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BridgeError(f"{name} holds over {MAX_FILE_BYTES >> 30} GiB, the limit")


def _stray(parts: tuple[str, ...]) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in parts)
    return hidden or not parts or parts[-1].lower() in _CLUTTER


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BridgeError(f"cannot read {path}: {error}") from error
