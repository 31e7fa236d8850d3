"""The names, versions and places of stored files, on which writers and readers must agree."""

import os
from pathlib import Path

import platformdirs

from cloudsim_bridge.errors import BridgeError

_PACKAGED_CONF = Path(__file__).with_name("conf")
CONF = _PACKAGED_CONF if _PACKAGED_CONF.is_dir() else Path(__file__).parents[2] / "conf"
"""A wheel has a copy of the checkout's folder."""

CONFIG, RECORD, SUMMARY = "config.yaml", "run.json", "summary.json"
BEST_CHECKPOINT, CURVE = "best.safetensors", "curve.csv"
REASONING_LOG, TRAINING_FLEETS = "reasoning.jsonl", "training_fleets.jsonl"
CONVERGENCE_LOG = "convergence.csv"
OUTPUT_LOG = "output.log"
FAILURE_SUFFIX = ".failed.json"


def require_version(path: Path, found: object, newest: int) -> None:
    if str(found) not in map(str, range(1, newest + 1)):
        raise BridgeError(
            f"{path} has format version {found}; this release reads up to version {newest}"
        )


def cache_folder(name: str) -> Path:
    """For what can be made again."""
    root = os.environ.get("CLOUDSIM_BRIDGE_CACHE") or platformdirs.user_cache_dir("cloudsim-bridge")
    return Path(root, name)
