"""Reads back the folders that runs and trainings leave."""

import json
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.runs.folder import FORMAT_VERSION
from cloudsim_bridge.storage import CONFIG, RECORD, SUMMARY, require_version

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_IN_CONFIG = ("scenario.name", "trace.name", "agent.name", "reward", "seed", "bound", "log_hosts")
_IN_RECORD = (
    "command",
    "environment",
    "trace_checksum",
    "agent_checksum",
    "versions.cloudsim-bridge",
)


@dataclass(frozen=True, eq=False)
class StoredRun:
    path: Path
    config: dict[str, Any]
    record: dict[str, Any]
    summary: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "StoredRun":
        try:
            record = json.loads((path / RECORD).read_bytes())
            require_version(path, record["format_version"], FORMAT_VERSION)
            config = yaml.load((path / CONFIG).read_bytes(), _LOADER)
            summary = dict(json.loads((path / SUMMARY).read_bytes()))
            json.dumps(config), json.dumps(summary, allow_nan=False)  # plain and finite values
            for values, keys in ((config, _IN_CONFIG), (record, _IN_RECORD)):
                for key in keys:
                    reduce(getitem, key.split("."), values)
            return cls(path, config, record, summary)
        except KeyError as error:
            raise BridgeError(f"{path} is not a whole run: it lacks the key {error}") from error
        except (OSError, ValueError, TypeError, yaml.YAMLError) as error:
            raise BridgeError(f"{path} is not a whole run: {error}") from error

    @property
    def simulated(self) -> dict[str, Any]:
        """The results that a repeat must match: all but the time that the agent took."""
        return {name: value for name, value in self.summary.items() if name != "decision_ms"}


def find_runs(folder: Path) -> tuple[list[StoredRun], list[Path]]:
    """The whole runs and trainings under a folder, and the folders of those that are not whole."""
    if not folder.is_dir():
        raise BridgeError(f"{folder} is not a folder")
    begun = sorted(path.parent for path in folder.rglob(CONFIG))
    whole = {path for path in begun if (path / SUMMARY).exists() and (path / RECORD).exists()}
    return [StoredRun.read(p) for p in begun if p in whole], [p for p in begun if p not in whole]
