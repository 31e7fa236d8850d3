"""The names and versions of stored files, on which writers and readers must agree."""

from pathlib import Path

from cloudsim_bridge.errors import BridgeError

CONFIG, RECORD, SUMMARY = "config.yaml", "run.json", "summary.json"
BEST_CHECKPOINT, CURVE = "best.safetensors", "curve.csv"
REASONING_LOG = "reasoning.jsonl"
FAILURE_SUFFIX = ".failed.json"


def require_version(path: Path, found: object, known: int) -> None:
    if str(found) != str(known):
        raise BridgeError(f"{path} has format version {found}; this release reads version {known}")
