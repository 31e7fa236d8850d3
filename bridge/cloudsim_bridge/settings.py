"""Checks a section of the config against a frozen dataclass, and names the key at fault."""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar, dataclass_transform

import pydantic
from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from cloudsim_bridge.environment import environments
from cloudsim_bridge.errors import BridgeError

T = TypeVar("T")

PATH_KEYS = frozenset({"path", "file", "checkpoint", "start_from", "dataset", "runtimes"})
"""The settings, in any section, that name a file or a folder."""
MAYBE_PATH_KEYS = frozenset({"fleet", "carbon", "price"})
"""Those that may hold something else."""

_STRICT = pydantic.ConfigDict(
    extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
)


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(pydantic.Field,))
def settings(cls: type[T]) -> type[T]:
    """Makes a class a frozen dataclass whose annotations are enforced."""
    made: Any = pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=_STRICT)
    return made


def plain(section: DictConfig | Mapping[str, Any]) -> dict[str, Any]:
    """A section as plain values, with its interpolations resolved."""
    if not isinstance(section, DictConfig):
        return dict(section)
    try:
        values: Any = OmegaConf.to_container(section, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise BridgeError(f"{error.full_key} is not set; add {error.full_key}=…") from error
    except OmegaConfBaseException as error:
        raise BridgeError(f"{error.full_key}: {str(error).splitlines()[0]}") from error
    return values


def stored_form(section: DictConfig) -> dict[str, Any]:
    """`plain`, with its paths absolute, so that a repeat finds them from anywhere."""
    values = _with_absolute_paths(plain(section))
    if entries := values.get("classpath"):
        entries = entries.split(os.pathsep) if isinstance(entries, str) else entries
        values["classpath"] = [str(Path(str(each)).expanduser().absolute()) for each in entries]
    return values


def checked(build: Callable[..., T], section: DictConfig | Mapping[str, Any], key: str) -> T:
    """Calls `build` with a section's values. `key` is the section's name, for messages."""
    try:
        return build(**plain(section))
    except pydantic.ValidationError as error:
        raise BridgeError(_describe(error.errors()[0], key, build)) from error


def from_target(section: DictConfig, key: str, drop: tuple[str, ...] = ()) -> Any:
    """Builds what a section's `_target_` names from its other keys, less those in `drop`."""
    values = {name: value for name, value in plain(section).items() if name not in drop}
    del values["_target_"]
    return checked(target_of(section, key), values, key)


def present_name(target: str) -> str:
    """Of a class that a stored run may name by its place in an earlier release."""
    return next((e.moved[target] for e in environments().values() if target in e.moved), target)


def target_of(section: DictConfig, key: str) -> Any:
    try:
        return get_object(present_name(section._target_))
    except ImportError as error:
        cause = error.__cause__ or error
        raise BridgeError(f"{key}._target_: cannot load {section._target_}: {cause}") from error


def _with_absolute_paths(values: dict[str, Any]) -> dict[str, Any]:
    for key, value in values.items():
        if isinstance(value, dict):
            _with_absolute_paths(value)
        elif key in PATH_KEYS | MAYBE_PATH_KEYS and isinstance(value, str) and value:
            path = Path(value).expanduser()
            values[key] = str(path.absolute()) if path.exists() else value
    return values


def _describe(problem: Mapping[str, Any], key: str, build: Any) -> str:
    where = ".".join(filter(None, [key, *map(str, problem["loc"])]))
    if problem["type"] == "unexpected_keyword_argument":
        top = len(problem["loc"]) == 1 and dataclasses.is_dataclass(build)
        known = ", ".join(field.name for field in dataclasses.fields(build)) if top else ""
        return f"{where} is not a setting" + (f"; there are {known}" if known else "")
    if problem["type"] == "missing":
        return f"{where} is not set"
    if problem["type"] == "value_error":
        return f"{where}: {problem['ctx']['error']}"
    return f"{where} is {problem['input']!r}; {problem['msg'][0].lower()}{problem['msg'][1:]}"
