"""Reads back the folders that runs and trainings leave."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.inputs import Inputs
from cloudsim_bridge.identity.result import FORMAT_VERSION
from cloudsim_bridge.settings import present_name
from cloudsim_bridge.storage import CONFIG, FAILURE_SUFFIX, RECORD, SUMMARY, require_version

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_IN_CONFIG = (
    "scenario.name",
    "trace.name",
    "trace.split",
    "agent.name",
    "reward",
    "seed",
)
_IN_RECORD = ("command", "environment", "trace_checksum", "versions.cloudsim-bridge", "trace_notes")


@dataclass(frozen=True, eq=False)
class StoredRun:
    path: Path
    config: dict[str, Any]
    record: dict[str, Any]
    summary: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> "StoredRun":
        record = read_record(path)
        with _blame(path):
            config = yaml.load((path / CONFIG).read_bytes(), _LOADER)
            summary = dict(json.loads((path / SUMMARY).read_bytes()))
            json.dumps(config), json.dumps(summary, allow_nan=False)  # plain and finite values
            _require(config, _IN_CONFIG)
            config["scenario"]["_target_"] = present_name(config["scenario"]["_target_"])
        return cls(path, config, record, summary)

    @property
    def inputs(self) -> Inputs:
        return self.record["inputs"]

    @property
    def simulated(self) -> dict[str, Any]:
        """The results that a repeat must match: all but the time that the agent took."""
        return {name: value for name, value in self.summary.items() if name != "decision_ms"}

    def agrees_with(self, other: "StoredRun") -> bool:
        """On every result that both have."""
        return all(
            other.summary.get(name, value) == value for name, value in self.simulated.items()
        )


@dataclass(frozen=True)
class Failure:
    """A job of a sweep that ended with an error."""

    config: dict[str, Any]
    inputs: Inputs
    error: str

    @classmethod
    def read(cls, path: Path) -> "Failure":
        with _blame(path):
            values = json.loads(path.read_bytes())
            require_version(path, values.pop("format_version"), FORMAT_VERSION)
            _require(values["config"], _IN_CONFIG)
            return cls(**values)


def read_record(path: Path) -> dict[str, Any]:
    with _blame(path):
        record = json.loads((path / RECORD).read_bytes())
        require_version(path, record["format_version"], FORMAT_VERSION)
        _require(record, _IN_RECORD)
        if "inputs" not in record:  # release 0.1.0 knew its code by its version alone
            known = {"trace": record["trace_checksum"], "agent": record["agent_checksum"]}
            known["bridge"] = record["versions"]["cloudsim-bridge"]
            record |= {"model_version": 1, "inputs": {k: v for k, v in known.items() if v}}
        _require(record, ("model_version",))
        record["problem_inputs"] = {
            name: record["inputs"][name] for name in record.get("problem_inputs", ())
        }
        return record | {
            "inputs": {name: str(value) for name, value in dict(record["inputs"]).items()}
        }


def find_runs(folder: Path) -> tuple[list[StoredRun], list[Path]]:
    """The whole runs and trainings under a folder, and the folders of those that are not whole."""
    if not folder.is_dir():
        raise BridgeError(f"{folder} is not a folder")
    begun = sorted(path.parent for path in folder.rglob(CONFIG))
    whole = {path for path in begun if (path / SUMMARY).exists() and (path / RECORD).exists()}
    return [StoredRun.read(p) for p in begun if p in whole], [p for p in begun if p not in whole]


def find_failures(folder: Path) -> list[Failure]:
    return [Failure.read(path) for path in sorted(folder.rglob(f"*{FAILURE_SUFFIX}"))]


def _require(values: Any, keys: Iterable[str]) -> None:
    for key in keys:
        reduce(getitem, key.split("."), values)


@contextmanager
def _blame(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise BridgeError(f"{path} is not a whole run: it lacks the key {error}") from error
    except (OSError, ValueError, TypeError, AttributeError, yaml.YAMLError) as error:
        raise BridgeError(f"{path} is not a whole run: {error}") from error
