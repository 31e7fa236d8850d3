"""Checkpoints: safetensors files, so that loading one runs no code from it."""

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import safetensors
import safetensors.torch
import torch
import yaml
from google.protobuf.message import Message
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cloudsim_agents.learning.policy import Policy
from cloudsim_bridge import BridgeError, atomic_write, make_problem, storage

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parents[1] / "checkpoints"

P = TypeVar("P", bound=Policy)


def write(path: Path, tensors: Mapping[str, torch.Tensor], facts: Mapping[str, Any]) -> None:
    metadata = {"format_version": str(FORMAT_VERSION), "facts": json.dumps(facts)}
    packed = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic_write(path) as file:
        file.write(safetensors.torch.save(packed, metadata))


def checksum(tensors: Mapping[str, torch.Tensor]) -> str:
    return hashlib.sha256(safetensors.torch.save(dict(tensors))).hexdigest()


def read(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        # Opened through Python too, so that the bridge sees a user's agent read it.
        with path.open("rb"), safetensors.safe_open(path, "pt") as file:
            metadata, names = file.metadata() or {}, file.keys()
            tensors = {name: file.get_tensor(name) for name in names}
        storage.require_version(path, metadata.get("format_version"), FORMAT_VERSION)
        return tensors, json.loads(metadata["facts"])
    except (safetensors.SafetensorError, KeyError, ValueError) as error:
        raise BridgeError(f"{path} is not a whole checkpoint: {error}") from error


def save(path: Path, policy: Policy, **facts: Any) -> None:
    kind: dict[str, Any] = {"policy": type(policy).__name__, "architecture": policy.architecture}
    kind["trained_on"] = policy.trained_on
    write(path, policy.state_dict(), kind | facts)


def locate(checkpoint: str | Path) -> Path:
    """A `checkpoint` is a file, a training folder, or `shipped:NAME`."""
    text = str(checkpoint)
    name = text.removeprefix("shipped:")
    path = SHIPPED / f"{name}.safetensors" if name != text else Path(text).expanduser()
    path = path / storage.BEST_CHECKPOINT if path.is_dir() else path
    if not path.is_file():
        raise BridgeError(f"there is no checkpoint at {path}")
    return path


def find(checkpoint: str | Path, kind: str) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    tensors, facts = read(path := locate(checkpoint))
    if facts.get("policy") != kind:
        raise BridgeError(f"{path} holds a {facts.get('policy')}; this agent needs a {kind}")
    if "trained_on" not in facts:
        facts["trained_on"] = _footprint_of_training(path.parent)
    if not all(type(mark) is int and 0 <= mark < 2**64 for mark in facts["trained_on"] or ()):
        raise BridgeError(f"{path} is not a whole checkpoint: its trained_on is damaged")
    return tensors, facts


def _footprint_of_training(folder: Path) -> list[int]:
    """Release 0.1.0 kept none, but its training folder says which trace it had."""
    with contextlib.suppress(BridgeError, OSError, OmegaConfBaseException, yaml.YAMLError):
        config = OmegaConf.merge(
            OmegaConf.load(folder / storage.CONFIG), {"out": None, "timeout_s": None}
        )
        if isinstance(config, DictConfig) and "train" in config:
            return make_problem(config).footprint()
    return []


def load(checkpoint: str | Path, kind: type[P]) -> P:
    tensors, facts = find(checkpoint, kind.__name__)
    try:
        # No size passes the weights' longest axis, so a damaged one cannot exhaust the memory.
        longest = max(size for tensor in tensors.values() for size in tensor.shape)
        if max(facts["architecture"].values()) > longest:
            raise ValueError("its architecture is larger than its weights")
        with torch.random.fork_rng(devices=[]):  # the first weights are drawn only to be replaced
            policy = kind(**facts["architecture"])
        policy.load_state_dict(tensors, assign=True)
        policy.trained_on = facts["trained_on"]
    except (KeyError, TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise BridgeError(f"{checkpoint} does not hold a whole {kind.__name__}: {error}") from error
    return policy.eval()


def require_fit(policy: Policy, scenario: Message) -> None:
    for name, size in policy.sizes(scenario).items():
        if policy.architecture[name] != size:
            raise BridgeError(
                f"the checkpoint was trained for {name}={policy.architecture[name]}, but this "
                f"scenario has {name}={size}; train one for it, or use an agent for any size"
            )
