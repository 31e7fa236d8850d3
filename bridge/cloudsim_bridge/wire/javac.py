"""Compiles a user's Java sources, once for each state of them."""

import contextlib
import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cloudsim_bridge.atomic import write_json
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum, path_checksum
from cloudsim_bridge.storage import cache_folder

_OPTIONS = [
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-nowarn",
    "-Xprefer:source",
    "-J-XX:TieredStopAtLevel=1",
]


def compiled(sources: Sequence[Path], root: Path, class_path: Sequence[Path]) -> Path:
    """A folder with their classes, and those of the sources under `root` that they use."""
    javac = _find_javac()
    libraries = [
        file for each in class_path for file in (each.rglob("*.class") if each.is_dir() else [each])
    ]
    key = checksum((javac, sources, [path_checksum(file) for file in sorted(libraries)]))[:32]
    index = _folder() / f"{key}.json"
    with contextlib.suppress(OSError, ValueError, KeyError):
        known = json.loads(index.read_bytes())
        if all(path_checksum(Path(name)) == value for name, value in known["files"].items()):
            return index.with_name(known["classes"])
    classes = index.with_name(secrets.token_hex(16))
    before = {str(file): path_checksum(file) for file in sources}
    classes.mkdir()
    paths: list[str | Path] = [
        "-d",
        classes,
        "-sourcepath",
        root,
        "-cp",
        os.pathsep.join(map(str, class_path)),
    ]
    done = subprocess.run(
        [javac, *_OPTIONS, *paths, *sources], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        shutil.rmtree(classes)
        raise BridgeError(_first_error(done.stderr, sources[0]))
    made = list(classes.rglob("*.class"))
    used = [(root / file.relative_to(classes)).with_suffix(".java") for file in made]
    files = {str(file): path_checksum(file) for file in (*made, *filter(Path.is_file, used))}
    with contextlib.suppress(OSError):  # another process may be writing the same
        write_json(index, {"classes": classes.name, "files": files | before})
    return classes


def _first_error(said: str, source: Path) -> str:
    """With the name that it is about, if javac gives one."""
    found = re.search(r"^(.*):(\d+): error: (.*)(?:\n.*\n.*\n +symbol: +(.*))?", said, re.MULTILINE)
    if not found:
        return f"{source} does not compile: {' '.join(said.split()[:60])}"
    return f"{found[1]}, line {found[2]} does not compile: {found[3]}" + f" ({found[4]})" * bool(
        found[4]
    )


def _find_javac() -> str:
    home = os.environ.get("JAVA_HOME")
    if javac := shutil.which("javac", path=str(Path(home, "bin")) if home else None):
        return str(Path(javac).resolve())
    raise BridgeError("Java sources need a JDK to compile them, and there is no javac; install one")


def _folder() -> Path:
    with contextlib.suppress(OSError):
        (folder := cache_folder("classes").absolute()).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        return folder
    return Path(_scratch().name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()
