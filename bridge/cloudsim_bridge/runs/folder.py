"""A run's folder. It is whole once it has `summary.json`, which is written last."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import filelock
import yaml
from omegaconf import DictConfig

from cloudsim_bridge.atomic import atomic_write, naming, sync, write_json
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.storage import CONFIG, RECORD, SUMMARY

_LOCK = ".lock"


def file_name(label: object) -> str:
    return "".join(c if c.isalnum() else "_" for c in str(label)[:60])


def out_folder(config: DictConfig, label: str) -> Path:
    if config.out is None:
        return new_folder(Path("runs"), label)
    return Path(str(config.out)).expanduser()


def new_folder(parent: Path, label: str) -> Path:
    """Makes a folder under `parent` that no other run has, named for the time and the label."""
    stem = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{file_name(label)}"
    path, copies = parent / stem, 1
    while True:
        try:
            path.mkdir(parents=True)
            return path
        except FileExistsError:
            copies += 1
            path = parent / f"{stem}_{copies}"


@contextmanager
def claim(path: Path, settings: Mapping[str, Any], own_files: tuple[str, ...]) -> Iterator[None]:
    """Holds a folder for these settings: a free one, or one in which they were cut short.

    `own_files` are the names that the holder will write.
    """
    path.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path / _LOCK, blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise BridgeError(f"another run is writing to {path}; choose another out") from None
    try:
        text = yaml.safe_dump(dict(settings), sort_keys=False, allow_unicode=True).encode()
        taken = any((path / name).exists() for name in (CONFIG, *own_files))
        same = (path / CONFIG).is_file() and (path / CONFIG).read_bytes() == text
        if (path / SUMMARY).exists() or (taken and not same):
            raise BridgeError(f"{path} holds another run; choose another out, or remove it")
        with atomic_write(path / CONFIG) as file:
            file.write(text)
        yield
    finally:
        (path / _LOCK).unlink(missing_ok=True)
        lock.release()


class RunFolder:
    """Writes one run. Until it is whole, its logs end in `.partial`."""

    def __init__(
        self, path: Path, settings: Mapping[str, Any], logs: Sequence[str], others: Sequence[str]
    ) -> None:
        self.path, self._settings, self._names, self._others = (
            path,
            settings,
            logs,
            (RECORD, *others),
        )
        self._logs: dict[str, BinaryIO] = {}
        self._stack = ExitStack()

    def __enter__(self) -> "RunFolder":
        names = tuple(f"{name}.csv" for name in self._names)
        with ExitStack() as stack:
            stack.enter_context(claim(self.path, self._settings, (*self._others, *names)))
            stack.callback(self._clear_unless_whole)
            for name in self._names:
                stack.enter_context(naming(self._partial(name)))  # closing writes, too
                self._logs[name] = stack.enter_context(self._partial(name).open("wb"))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.close()

    def append(self, env: int, name: str, rows: bytes) -> None:
        with naming(self._partial(name)):
            self._logs[name].write(rows)

    def finish(self, summary: Mapping[str, Any], record: Mapping[str, Any]) -> None:
        for name, file in self._logs.items():
            with naming(self._partial(name)):
                sync(file)  # or a power cut could leave a summary beside empty logs
            file.close()
            self._partial(name).replace(self.path / f"{name}.csv")
        write_json(self.path / RECORD, record)
        write_json(self.path / SUMMARY, summary)

    def _partial(self, name: str) -> Path:
        return self.path / f"{name}.csv.partial"

    def _clear_unless_whole(self) -> None:
        """Frees the folder after a failure, so that the mended command can use it."""
        if not (self.path / SUMMARY).exists():
            logs = [self.path / f"{name}.csv" for name in self._logs]
            others = [self.path / name for name in self._others]
            for file in (*logs, *map(self._partial, self._logs), *others):
                file.unlink(missing_ok=True)
            (self.path / CONFIG).unlink()
