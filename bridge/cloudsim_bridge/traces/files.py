"""The one way in for every reader: folders, archives, compression and text.

Nothing is ever unpacked to disk.
"""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from cloudsim_bridge.errors import BridgeError

MAX_FILE_BYTES = 4 << 30
COMMENT_MARK = r"#(?!N/A|[A-Z/0]+[!?])"
"""A pattern for the mark, which a spreadsheet's #N/A or #DIV/0! is not."""

_BLOCK_BYTES = 1 << 21
_LINES_BYTES = 1 << 26
_DECOMPRESSORS: dict[str, Callable] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_CLUTTER = re.compile(r"thumbs\.db$|desktop\.ini$|readme|licen[cs]e", re.IGNORECASE)
# zipfile raises the last two for a password, an unknown method or a broken name.
_DAMAGE: tuple = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError)
_DAMAGE += (zipfile.BadZipFile, RuntimeError, ValueError)


class File(NamedTuple):
    name: PurePosixPath
    data: bytes

    def text(self) -> str:
        """From UTF-8, UTF-16 or Windows-1252, with every line ending as a newline."""
        from bs4.dammit import UnicodeDammit  # a cached trace does without the import

        text = (
            UnicodeDammit(self.data or b"\n", user_encodings=["utf-8", "cp1252"]).unicode_markup
            or ""
        )
        if "\0" in text:
            raise BridgeError(
                f"{self.name} is not text; expected text, .xlsx or Parquet, which may be in a zip "
                f"or tar archive or compressed as {', '.join(_DECOMPRESSORS)}"
            )
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def existing(path: str, key: str = "trace.path") -> Path:
    found = Path(path).expanduser()
    if not path or not found.exists():
        raise BridgeError(f"{key}: {found} does not exist")
    return found


def disk_files(path: Path) -> list[Path]:
    """The files on disk that a trace at `path` consists of."""
    if not path.is_dir():
        return [path]
    depth = len(path.parts)
    found = (file for file in path.rglob("*") if not _stray(file.parts[depth:]))
    return sorted((file for file in found if file.is_file()), key=lambda file: file.parts)


def is_archive(path: Path) -> bool:
    zipped = path.is_file() and not _is_workbook(PurePosixPath(path)) and zipfile.is_zipfile(path)
    return zipped or (path.is_file() and tarfile.is_tarfile(path))


def members(path: Path, suffixes: tuple[str, ...] = ("",)) -> Iterator[File]:
    """Each file at `path`, decompressed. A workbook gives a CSV file for each of its sheets.

    Of a folder or an archive, only the files with one of the `suffixes` count.
    """
    with _blame(path):
        for name, stream, size in _entries(path):
            with stream:
                decompress = _DECOMPRESSORS.get(name.suffix.lower())
                plain = name.with_suffix("") if decompress else name
                if name != PurePosixPath(path) and not plain.name.lower().endswith(suffixes):
                    continue
                _require_size(name, size)
                data = _drained(name, decompress(stream)) if decompress else stream.read()
            if _is_workbook(plain):
                from cloudsim_bridge.traces.binary_tables import sheets

                yield from sheets(File(plain, data))
            else:
                yield File(plain, data)


def blocks(path: Path, word: str, passed: Container[str]) -> Iterator[tuple[File, int]]:
    """Whole lines of the files with `word` in their names, and the number of lines before them.

    It leaves a file once its name is in `passed`. A lone file counts whatever its name.
    """
    with _blame(path):
        for name, stream, _ in _entries(path):
            with stream:
                if word not in name.name.lower() and name != PurePosixPath(path):
                    continue
                decompress, lines = _DECOMPRESSORS.get(name.suffix.lower(), lambda same: same), 0
                plain = decompress(stream)
                while str(name) not in passed and (data := plain.read(_LINES_BYTES)):
                    data += plain.readline(_LINES_BYTES)
                    yield File(name, data), lines
                    lines += data.count(b"\n")


def single(path: Path, member: str | None, usual: str = "") -> File:
    """The one file at `path`: of several, that which `member` names, or else has `usual` in it."""
    names: list[str] = []
    found: list[File] = []
    for file in members(path):
        names.append(file.name.name)
        is_usual = usual in file.name.name or file.name.parent == PurePosixPath(path).parent
        if f"/{file.name}".endswith(f"/{member}") if member else is_usual:
            found = [*found[:1], file]
    if len(found) != 1:
        listing = ", ".join(names[:12]) + ", …" * (len(names) > 12)
        cure = f"{listing}; choose one with trace.member=NAME" if names else "no file"
        raise BridgeError(f"{path} holds {cure}")
    return found[0]


def _entries(path: Path) -> Iterator[tuple[PurePosixPath, IO[bytes], int]]:
    """The name, the open stream and the size of each file. Hidden ones are passed over."""
    if not is_archive(path):
        for found in disk_files(path.absolute() if path.is_dir() else path):
            yield PurePosixPath(found), found.open("rb"), found.stat().st_size
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                name = PurePosixPath(entry.filename)
                if not entry.is_dir() and not _stray(name.parts):
                    yield name, archive.open(entry), entry.file_size
    else:
        with tarfile.open(path) as tar:
            for item in tar:
                name = PurePosixPath(item.name)
                if item.isfile() and not _stray(name.parts) and (file := tar.extractfile(item)):
                    yield name, file, item.size


def _is_workbook(name: PurePosixPath) -> bool:
    return name.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".ods")


def _drained(name: PurePosixPath, stream: IO[bytes]) -> bytes:
    data = io.BytesIO()
    while data.write(stream.read(_BLOCK_BYTES)):
        _require_size(name, data.tell())
    return data.getvalue()


def _require_size(name: PurePosixPath, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BridgeError(f"{name} holds over {MAX_FILE_BYTES >> 30} GiB, the limit")


def _stray(parts: tuple[str, ...]) -> bool:
    hidden = any(part.startswith((".", "__MACOSX", "~$")) and part != ".." for part in parts)
    return hidden or not parts or bool(_CLUTTER.match(parts[-1]))


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise BridgeError(f"cannot read {path}: {error}") from error
