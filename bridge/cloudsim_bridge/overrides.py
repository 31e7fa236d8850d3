"""Turns overrides as a shell passes them into Hydra's grammar, and values back into overrides."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.types import Quote, QuotedString

from cloudsim_bridge.environment import environments
from cloudsim_bridge.identity.checksums import checksum
from cloudsim_bridge.settings import PATH_KEYS

_NEVER_LISTS = {"out", "time_format"}
_TEXT_KEYS = {*PATH_KEYS, *_NEVER_LISTS, "model", "member"}
# Hydra's own spellings: a quote, an escape, a sweep function, or no value.
_HYDRAS = re.compile(
    r"""(['"]).*\1|.*\\[ ,:=()\[\]{}].*|(choice|glob|range|sort|shuffle)\(.*\)|null|false|"""
)
_AGENT_FILE = re.compile(r"(.+\.py)(?::(\w+))?")

_file_of_option: dict[str, str] = {}


def for_hydra(overrides: Sequence[str], sweeping: bool = False) -> list[str]:
    """Paths and names stay text, and an agent's or scenario's file joins its group."""
    return [_translated(override, sweeping) for override in overrides]


def as_typed(text: str) -> str:
    """Puts the files back in the place of the options that stand for them."""
    return re.sub(
        r"file_[0-9a-f]{12}", lambda option: _file_of_option.get(option[0], option[0]), text
    )


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def uninterpolated(text: str) -> str:
    return text.replace("${", "\\${")


def for_shell(key: str, value: Any) -> str:
    return shlex.quote(f"{key}={_spelled(value)}")


def _translated(override: str, sweeping: bool) -> str:
    key, equals, value = override.partition("=")
    last = key.lstrip("+").rpartition(".")[2]
    if key == "agent":
        return "agent=" + ",".join(map(_agent_option, _listed(value)))
    if key == "scenario":
        return "scenario=" + ",".join(map(_scenario_option, _listed(value)))
    is_text = last in _TEXT_KEYS or ".columns." in key or ("/" in value and _exists(value))
    if not equals or not is_text or (_HYDRAS.fullmatch(value) and not _exists(value)):
        return override
    values = _listed(value) if sweeping and last not in _NEVER_LISTS else [value]
    spelled = (v if v == "null" else quoted(uninterpolated(v) if _exists(v) else v) for v in values)
    return f"{key}={','.join(spelled)}"


def _listed(value: str) -> list[str]:
    """Splits at each comma that is not within the name of a file that exists."""
    parts, values = value.split(","), []
    while parts:
        lengths = range(len(parts), 1, -1)
        length = next((n for n in lengths if _exists(",".join(parts[:n]))), 1)
        values.append(",".join(parts[:length]))
        parts = parts[length:]
    return values


def _exists(text: str) -> bool:
    """Also for an agent's file in quotes, or with its class."""
    file = _AGENT_FILE.fullmatch(text.strip("'\""))
    return os.path.exists(os.path.expanduser(file[1] if file else text))  # noqa: PTH110, PTH111


def _agent_option(text: str) -> str:
    if not (match := _AGENT_FILE.fullmatch(text.strip("'\""))):
        return text
    path = Path(match[1]).expanduser().absolute()
    node = {
        "_target_": "cloudsim_bridge.agent.from_file",
        "name": uninterpolated(match[2] or path.stem),
        "file": uninterpolated(str(path)),
        "class_name": match[2],
    }
    return _stored_option("agent", text, node)


def _scenario_option(text: str) -> str:
    path = Path(text.strip("'\"")).expanduser().absolute()
    for each in environments().values():
        if each.file_suffix and path.suffix == each.file_suffix:
            names = {"name": uninterpolated(path.stem), "file": uninterpolated(str(path))}
            return _stored_option(
                "scenario", text, {"defaults": [each.scenario, "_self_"], **names}
            )
    return text


def _stored_option(group: str, text: str, node: Mapping[str, Any]) -> str:
    option = "file_" + checksum(node)[:12]
    ConfigStore.instance().store(group=group, name=option, node=node)
    _file_of_option[option] = text
    return option


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}:{_spelled(each)}" for name, each in value.items()) + "}"
    return quoted(value) if isinstance(value, str) else json.dumps(value)
