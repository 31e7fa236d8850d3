"""Turns overrides as a shell passes them into Hydra's grammar, and values back into overrides."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Quote, QuotedString
from hydra.errors import HydraException

from cloudsim_bridge import own_files
from cloudsim_bridge.environment import environments
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.settings import MAYBE_PATH_KEYS, PATH_KEYS
from cloudsim_bridge.storage import CONF

_NEVER_LISTS = {"out", "time_format"}
_TEXT_KEYS = {*PATH_KEYS, *_NEVER_LISTS, "model", "member"}
# Hydra's own spellings: a quote, an escape, a sweep function, or no value.
_HYDRAS = re.compile(
    r"""(['"]).*\1|.*\\[ ,:=()\[\]{}].*|(choice|glob|range|sort|shuffle)\(.*\)|null|false|"""
)
_SEARCH_PATH = "hydra.searchpath="
_AGENT_FILE = re.compile(r"(.+\.py)(?::(\w+))?")


def for_hydra(overrides: Sequence[str], sweeping: bool = False) -> list[str]:
    """Paths and names stay text, and a user's file joins its group.

    The first of the result is the search path, if the user or another package has config folders.
    """
    given = [each for each in overrides if each.startswith(_SEARCH_PATH)]
    parsed = OverridesParser.create().parse_overrides(given)
    folders = [Path(str(p).removeprefix("file://")) for o in parsed for p in _as_list(o.value())]
    own = []
    for each in (each for each in overrides if each not in given):
        key = each.partition("=")[0].lstrip("+")
        if key.startswith("agent.tune."):  # Hydra cannot merge a range into a list
            own.append(f"++{key}=null")
            each = f"++{each.lstrip('+')}"
        own.append(_translated(each, sweeping, folders))
    folders += [each.conf for each in environments().values() if each.conf]
    return [search_path(folders)] * bool(folders) + [each for each in own if each]


def search_path(folders: Sequence[Path]) -> str:
    return f"{_SEARCH_PATH}[{','.join(quoted(f'file://{each.absolute()}') for each in folders)}]"


def as_typed(text: str) -> str:
    """Puts the files back in the place of the options that stand for them."""
    return re.sub(r"file_[0-9a-f]{12}", lambda name: own_files.typed_as.get(name[0], name[0]), text)


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def uninterpolated(text: str) -> str:
    return text.replace("${", "\\${")


def for_shell(key: str, value: Any) -> str:
    return shlex.quote(f"{key}={_spelled(value)}")


def _translated(override: str, sweeping: bool, folders: Sequence[Path] = ()) -> str:
    key, equals, value = override.partition("=")
    last = key.lstrip("+").rpartition(".")[2]
    if key == "agent":
        return "agent=" + ",".join(map(_agent_option, _listed(value)))
    if key.lstrip("+") in ("scenario", "experiment"):
        group = key.lstrip("+")
        return f"{group}=" + ",".join(_file_option(group, each, folders) for each in _listed(value))
    if key == "reward" and any(each.strip("'\"").endswith(".py") for each in _listed(value)):
        return "++reward.file=" + ",".join(map(_reward_file, _listed(value)))
    if key.lstrip("+") in ("hydra.run.dir", "hydra.sweep.dir"):
        applies = key.endswith("sweep.dir") == sweeping
        return _translated(f"out={value}", sweeping) if applies else ""
    if ".tune." in key and value.endswith(")"):
        return f"++{key.lstrip('+')}={_spelled(_search_space(override))}"
    is_text = last in _TEXT_KEYS or ".columns." in key or ("/" in value and _exists(value))
    is_text |= last in MAYBE_PATH_KEYS and not value.isdigit() and _exists(value)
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
    return own_files.store("agent", text, node)


def _file_option(group: str, text: str, folders: Sequence[Path]) -> str:
    named = (folder / group / f"{text}.yaml" for folder in folders)
    path = next(filter(Path.is_file, named), Path(text.strip("'\"")).expanduser()).absolute()
    if path.suffix in own_files.SUFFIXES and (path.exists() or not _is_built_in(group, text)):
        if group == "experiment":
            return own_files.experiment(path, lambda k, v: _translated(f"{k}={v}", True, folders))
        return own_files.scenario(path, _usual_scenario())
    for each in environments().values():
        if each.file_suffix and path.suffix == each.file_suffix:
            names = {"name": uninterpolated(path.stem), "file": uninterpolated(str(path))}
            return own_files.store(group, text, {"defaults": [each.scenario, "_self_"], **names})
    return text


def _usual_scenario() -> str:
    defaults = yaml.safe_load((CONF / "config.yaml").read_bytes())["defaults"]
    return next(each["scenario"] for each in defaults if "scenario" in each)


def _is_built_in(group: str, text: str) -> bool:
    return (CONF / group / text).is_file()


def _reward_file(text: str) -> str:
    """Beside files, the name of a built-in reward stands for the scenario's own."""
    if _is_built_in("reward", f"{text}.yaml"):
        return "null"
    return quoted(uninterpolated(str(Path(text.strip("'\"")).expanduser().absolute())))


def _search_space(override: str) -> list | dict[str, Any]:
    """From Hydra's `interval`, `tag(log, interval)`, `range` or `choice`."""
    try:
        parsed = OverridesParser.create().parse_override(override)
        if isinstance(span := parsed.value(), IntervalSweep):
            return {"low": span.start, "high": span.end, "log": "log" in span.tags}
        return list(parsed.sweep_iterator())
    except HydraException as error:
        raise BridgeError(
            f"cannot read {override!r}; expected such as interval(0.1,0.5)"
        ) from error


def _as_list(value: Any) -> list:
    return value if isinstance(value, list) else [value]


def _spelled(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_spelled, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{name}:{_spelled(each)}" for name, each in value.items()) + "}"
    return quoted(value) if isinstance(value, str) else json.dumps(value)
