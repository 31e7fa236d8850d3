"""Groups things by their settings, and names each group by what tells it from the others."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def grouped(items: Iterable[T], settings: Callable[[T], Mapping[str, Any]]) -> list[list[T]]:
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(canonical(settings(item)), []).append(item)
    return list(groups.values())


def canonical(settings: Mapping[str, Any]) -> str:
    return json.dumps(dict(flatten(settings)), sort_keys=True)


def labelled(
    items: Sequence[T],
    name: Callable[[T], str],
    settings: Callable[[T], Mapping[str, Any]],
    inputs: Callable[[T], Mapping[str, Any]] = lambda item: {},
) -> dict[str, T]:
    """In order of label. Settings tell namesakes apart, or else inputs, or else a number."""
    found: dict[str, T] = {}
    for namesakes in sorted(
        grouped(items, lambda item: {"": name(item)}), key=lambda g: name(g[0])
    ):
        keys = _varying([dict(flatten(settings(item))) for item in namesakes])
        for twins in sorted(
            grouped(namesakes, settings), key=lambda g: _order(settings(g[0]), keys)
        ):
            flat = dict(flatten(settings(twins[0])))
            short = _with_short_paths(flat, [dict(flatten(settings(each))) for each in namesakes])
            others = _varying([inputs(twin) for twin in twins])
            for number, twin in enumerate(twins, 1):
                details = [f"{key}={short[key]}" for key in keys if key in flat]
                details += [_brief(key, inputs(twin)[key]) for key in others if key in inputs(twin)]
                title, detail = name(twin), ", ".join(details)
                label = f"{title} ({detail})" if title and detail else title or detail
                while label in found:
                    label = f"{label} #{number}"
                found[label] = twin
    return found


def _varying(settings: Sequence[Mapping[str, Any]]) -> list[str]:
    keys = dict.fromkeys(key for each in settings for key in each)
    return [key for key in keys if any(each.get(key) != settings[0].get(key) for each in settings)]


def _with_short_paths(flat: dict[str, Any], everyone: list[dict[str, Any]]) -> dict[str, Any]:
    """An absolute path by its last name, where that tells it from the others."""
    short = dict(flat)
    for key, value in flat.items():
        if isinstance(value, str) and Path(value).is_absolute():
            paths = {str(each.get(key)) for each in everyone}
            if len({Path(path).name for path in paths}) == len(paths):
                short[key] = Path(value).name
    return short


def _brief(name: str, value: Any) -> str:
    """A file by its last name, and a checksum by its first digits."""
    short = re.sub(r"^([0-9a-f]{8})[0-9a-f]{8,}$", r"\1", str(value))
    return re.split(r"[/\\]", name)[-1] + f" {short}"


def flatten(values: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            whole = isinstance(value, float) and value.is_integer()  # 1 and 1.0 are one setting
            yield f"{prefix}{key}", int(value) if whole else value


def _order(settings: Mapping[str, Any], keys: list[str]) -> list[tuple[float, str]]:
    values = map(dict(flatten(settings)).get, keys)
    return [(value, "") if isinstance(value, int | float) else (0, str(value)) for value in values]
