"""Makes an option of a config group from a user's YAML file, wherever that is."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from cloudsim_bridge.environment import environments
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum

SUFFIXES = (".yaml", ".yml")

typed_as: dict[str, str] = {}
"""For each option that stands for a file, what the user wrote."""


def store(group: str, text: str, node: Mapping[str, Any], package: str | None = None) -> str:
    """Returns the option's name."""
    option = "file_" + checksum(node)[:12]
    ConfigStore.instance().store(group=group, name=option, node=node, package=package)
    typed_as[option] = text
    return option


def scenario(path: Path, usual: str) -> str:
    """One that names neither a base nor a `_target_` extends the `usual` scenario."""
    values, bases = _read("scenario", path)
    if not bases and "_target_" not in values:
        bases = [usual]
    values.setdefault("name", path.stem.replace("${", "\\${"))
    # Agents choose their defaults by the name of the built-in scenario.
    built_in = next((each for each in bases if isinstance(each, str)), None)
    values |= {"extends": built_in} if built_in else {}
    cleared = store("scenario", str(path), _replaced(values))
    return store("scenario", str(path), values | {"defaults": [*bases, cleared, "_self_"]})


def experiment(path: Path, translate: Callable[[str, str], str]) -> str:
    """`translate` turns the values of a swept key into Hydra's grammar."""
    values, bases = _read("experiment", path)
    sweeps = [values.get("hydra", {}).get("sweeper", {}).get("params") or {}]
    for params in sweeps:
        for key in list(params):
            beside = (str(path.parent / each) for each in str(params[key]).split(","))
            parts = zip(str(params.pop(key)).split(","), list(beside), strict=True)
            listed = ",".join(own if _is_own_file(Path(own)) else each for each, own in parts)
            name, _, spelled = translate(key, listed).partition("=")
            params[name] = spelled
    section = values.get("scenario")
    cleared = {"scenario": _replaced(section)} if isinstance(section, dict) else {}
    defaults = [store("experiment", str(path), cleared, "_global_"), "_self_"]
    overrides = [each for each in bases if isinstance(each, dict) and "override " in str(each)]
    bases = [each for each in bases if each not in overrides]
    node = values | {"defaults": [*bases, *defaults, *overrides]}
    return store("experiment", str(path), node, "_global_")


def _is_own_file(path: Path) -> bool:
    return path.suffix in (*SUFFIXES, ".py", ".java") and path.is_file()


def _read(group: str, path: Path, reading: tuple[Path, ...] = ()) -> tuple[dict[str, Any], list]:
    """Its values over those of the files beside it that it extends, and its other defaults."""
    try:
        values: Any = OmegaConf.to_container(OmegaConf.load(path))
    except (OSError, ValueError, yaml.YAMLError, OmegaConfBaseException) as error:
        raise BridgeError(
            f"cannot read the {group} {path}: {' '.join(str(error).split())}"
        ) from error
    if not isinstance(values, dict):
        raise BridgeError(f"{path} must hold settings, such as `hosts: 20`")
    listed = values.pop("defaults", None) or values.pop("extends", None) or []
    inherited: dict[str, Any] = {}
    bases: list[Any] = []
    for entry in listed if isinstance(listed, list) else [listed]:
        if isinstance(entry, dict) and len(entry) == 1 and entry.keys() <= {group, f"/{group}"}:
            (entry,) = entry.values()
        if isinstance(entry, str):
            entry = entry.partition("@")[0].lstrip("/").removeprefix(f"{group}/")
            files = (path.parent / f"{entry}{suffix}" for suffix in ("", *SUFFIXES))
            file = next((f for f in files if f.is_file() and f not in (path, *reading)), None)
            if file:
                theirs, their_bases = _read(group, file, (path, *reading))
                theirs.pop("name", None)
                inherited, bases = _merged(inherited, theirs), [*bases, *their_bases]
                continue
        bases += [entry] * (entry != "_self_")
    return _merged(inherited, values), bases


def _replaced(section: Mapping[str, Any]) -> dict[str, None]:
    """Merged in first, these nulls make the section's tables replace the inherited ones."""
    keys = (key for each in environments().values() for key in each.replaced_whole)
    return {key: None for key in keys if key in section}


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    merged: Any = OmegaConf.to_container(OmegaConf.merge(base, _replaced(own), own))
    return merged
