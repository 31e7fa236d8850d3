"""Keeps an endpoint's valid answers on disk, for as long as the same model is behind it."""

import contextlib
import json
import secrets
from pathlib import Path
from typing import Any

from cloudsim_agents.dispatch.lars.speaker import Reply
from cloudsim_bridge import cache_folder, checksums, write_json


class AnswerCache:
    """It only saves requests, so what cannot be read or written counts as absent."""

    def __init__(self, address: str, model: str) -> None:
        self._folder = cache_folder("answers") / checksums.checksum((address, model))[:16]
        known = _read(self._folder / "model.json")
        self.served: dict[str, str] = known if isinstance(known, dict) else {}
        """What the server has said of its model, and as `answers` the folder of its answers."""
        if "answers" not in self.served:
            self.start_anew()

    def note(self, **facts: str) -> bool:
        """Whether they show the model to be another than before, whose answers are then let go."""
        swapped = any(self.served.get(name, value) != value for name, value in facts.items())
        if swapped:
            self.start_anew(**facts)
        elif not facts.keys() <= self.served.keys():
            self._keep(self.served | facts)
        return swapped

    def start_anew(self, **facts: str) -> None:
        self._keep(facts | {"answers": secrets.token_hex(8)})

    def get(self, request: object) -> Reply | None:
        with contextlib.suppress(TypeError):
            return Reply(*_read(self._path(request)))
        return None

    def put(self, request: object, reply: Reply) -> None:
        _write(self._path(request), reply)

    def _keep(self, served: dict[str, str]) -> None:
        self.served = served
        _write(self._folder / "model.json", served)

    def _path(self, request: object) -> Path:
        digest = checksums.checksum(request)
        return self._folder / self.served["answers"] / digest[:2] / f"{digest}.json"


def _read(path: Path) -> Any:
    with contextlib.suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(path: Path, values: object) -> None:
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, values)
