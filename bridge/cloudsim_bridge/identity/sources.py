"""Reads a user's code for what it depends on."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Mentions(NamedTuple):
    imports: set[str]
    """Top-level names."""
    strings: set[str]


def is_installed(path: str) -> bool:
    return path.startswith(_STANDARD_LIBRARY) or "site-packages" in path or "dist-packages" in path


def source_of(module: ModuleType | None) -> str:
    """Empty for one that has no file. Some modules load more of themselves when asked."""
    return getattr(module, "__dict__", {}).get("__file__") or ""


def is_own(module: ModuleType | None) -> bool:
    """Whether a module is the user's, as opposed to a library or a package of this project."""
    places = [source_of(module), *getattr(module, "__dict__", {}).get("__path__", ())]
    place = next(filter(None, places), "")
    if module is None or not place or is_installed(place) or not os.path.exists(place):  # noqa: PTH110
        return False
    return not declares_inputs(sys.modules.get(module.__name__.partition(".")[0]))


def declares_inputs(package: ModuleType | None) -> bool:
    """Whether a package's agents name all that they read, so that nobody need watch them."""
    return bool(getattr(package, "__dict__", {}).get("__declares_inputs__"))


def mentions(source: Path) -> Mentions:
    found = Mentions(set(), set())
    try:
        tree = ast.parse(source.read_bytes())
    except (OSError, SyntaxError, ValueError):
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found.imports.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found.imports.add(node.module.partition(".")[0])
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.strings.add(node.value)
    return found


def named_files(strings: Iterable[str], *folders: Path) -> Iterator[Path]:
    for text in strings:
        for folder in folders:
            path = folder / os.path.expanduser(text)  # noqa: PTH111
            if os.path.isfile(path):  # noqa: PTH113  (unlike Path's, it takes any text)
                yield path.absolute()
