"""Composes the Hydra config from overrides."""

import copy
import difflib
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf, flag_override

from cloudsim_bridge.environment import environments
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.overrides import as_typed, for_hydra
from cloudsim_bridge.settings import plain
from cloudsim_bridge.storage import CONF

_HYDRA_LOCK = threading.RLock()


def compose(overrides: Sequence[str] = ()) -> DictConfig:
    """The config for overrides as the command line takes them, such as `["seed=3"]`."""
    if isinstance(overrides, str):
        raise BridgeError(f"overrides must be a list, such as {overrides.split()}")
    overrides = for_hydra(overrides)
    with own_hydra(overrides):
        return hydra.compose("config", overrides)


def as_yaml(overrides: Sequence[str], part: str, resolve: bool) -> str:
    """What Hydra's `--cfg` prints: the `job`'s settings, `hydra`'s own, or `all`."""
    with own_hydra(overrides := for_hydra(overrides)):
        config = hydra.compose("config", overrides, return_hydra_config=part != "job")
    shown = OmegaConf.masked_copy(config, "hydra") if part == "hydra" else config
    return OmegaConf.to_yaml(plain(shown) if resolve else shown)


def changed(config: DictConfig, **values: Any) -> DictConfig:
    """A copy with these values merged in, such as `agent={"effort": 100}`."""
    result = copy.deepcopy(config)
    with flag_override(result, ["readonly", "struct"], False):
        result.merge_with(values)
    return result


def choices(group: str) -> dict[str, str]:
    """The options of a config group, each with the comment that opens its file."""
    paths = [
        path
        for folder in (CONF, *_added_folders())
        for path in sorted((folder / group).glob("*.yaml"))
    ]
    texts = {path.stem: path.read_text("utf-8") + "\n#  " for path in paths}
    return {
        name: re.findall(r"^# ([^@].*)", text, re.MULTILINE)[0].strip()
        for name, text in texts.items()
    }


def _added_folders() -> list[Path]:
    return [each.conf for each in environments().values() if each.conf]


@contextmanager
def own_hydra(overrides: Sequence[str]) -> Iterator[None]:
    """Sets aside the caller's Hydra, if it has one, and explains what is wrong with `overrides`."""
    with _HYDRA_LOCK:
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            with hydra.initialize_config_dir(str(CONF), version_base="1.3"):
                try:
                    yield
                except HydraException as error:
                    raise BridgeError(as_typed(_describe(error, overrides))) from error
        finally:
            GlobalHydra.instance().hydra = theirs


def _describe(error: HydraException, overrides: Sequence[str]) -> str:
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        return f'there is no {group} "{option}"; there are {", ".join(choices(group))}'
    if isinstance(error, OverrideParseException):
        return (
            f"cannot read {error.override!r}; expected key=value, with the value in quotes if it "
            "holds special characters: \"key='a (b)'\""
        )
    text = str(error)
    if unknown := re.match(r"Could not override '([^']+)'", text):
        groups = [o.partition(",")[0] for o in overrides if (CONF / o.partition("=")[0]).is_dir()]
        paths = [each for each in overrides if each.startswith("hydra.searchpath=")]
        known = list(_keys(OmegaConf.to_container(hydra.compose("config", [*paths, *groups]))))
        near = difflib.get_close_matches(unknown[1], known, n=1)
        hint = f"; did you mean {near[0]}?" if near else ""
        if unknown[1].startswith("agent.") and "agent.file" in known:
            hint = f"; to pass it to your agent, write +{unknown[1]}=…"
        return f"{unknown[1]} is not a setting{hint}"
    if text.startswith("Ambiguous value"):
        return f"{text.splitlines()[0]}; add -m to sweep over a list, or put it in quotes"
    return text.splitlines()[0]


def _keys(node: Any, prefix: str = "") -> Iterator[str]:
    for key, value in node.items():
        yield f"{prefix}{key}"
        if isinstance(value, dict):
            yield from _keys(value, f"{prefix}{key}.")


def _by_value(value: Any, values: DictConfig) -> Any:
    return values[value if value is not None and value in values else "default"]


def _by_scenario(values: DictConfig, *, _root_: DictConfig) -> Any:
    scenario = _root_.scenario
    return _by_value(scenario.name if scenario.name in values else scenario.get("extends"), values)


OmegaConf.register_new_resolver("by_value", _by_value, replace=True)
OmegaConf.register_new_resolver("by_scenario", _by_scenario, replace=True)
