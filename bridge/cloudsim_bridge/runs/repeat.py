"""Runs a stored run again from its own folder, and checks that the results are the same."""

import filecmp
import tempfile
from pathlib import Path

from omegaconf import OmegaConf

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.inputs import conflicts
from cloudsim_bridge.runs.episode import run
from cloudsim_bridge.runs.stored import StoredRun


def repeat(path: Path) -> list[str]:
    """Raises a `BridgeError` that names every difference, or returns what has changed in vain."""
    before = StoredRun.read(path)
    if before.record["command"] != "run":
        raise BridgeError(f"{path} is a training; repeat a run that uses its checkpoint")
    if "_target_" not in before.config["agent"] or "problem" in before.inputs:
        raise BridgeError(
            f"{path} ran objects that were made in Python, which its folder cannot make"
        )
    with tempfile.TemporaryDirectory() as scratch:
        config = OmegaConf.create(before.config | {"out": scratch, "timeout_s": None})
        after = StoredRun.read(run(config, progress=True)[0])
        logs = [log.name for log in after.path.glob("*.csv")]
        _, changed, missing = filecmp.cmpfiles(path, after.path, logs, shallow=False)
    differences = [
        f"{name} was {value} and is {after.summary.get(name)}"
        for name, value in before.simulated.items()
        if after.summary.get(name) != value
    ] + [f"{name} differs" for name in changed + missing]
    causes = [f"{name} has changed" for name in conflicts(before.inputs, after.inputs)]
    if (model := before.record["model_version"]) != after.record["model_version"]:
        causes.insert(0, f"it ran on version {model} of the {before.record['environment']} model")
    if differences:
        versions = before.record["versions"].items() - after.record["versions"].items()
        causes += [f"it ran on {name} {version:.40}" for name, version in sorted(versions)]
        raise BridgeError(f"{path} does not repeat: " + "; ".join(causes + differences))
    return causes
