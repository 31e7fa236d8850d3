"""Builds the simulator's jar and the wire's Python messages as part of the package."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class GradleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if not (os.environ.get("JAVA_HOME") or shutil.which("javac")):
            raise SystemExit("error: the build needs a JDK, 17 or later, on PATH or at JAVA_HOME")
        provide_gradle(root / "gradle/wrapper/gradle-wrapper.properties")
        wrapper = root / ("gradlew.bat" if os.name == "nt" else "gradlew")
        subprocess.run([wrapper, "--quiet", "--no-daemon", "bundle"], cwd=root, check=True)
        if version != "editable":
            build_data["force_include"][str(root / "conf")] = "cloudsim_bridge/conf"


def provide_gradle(properties: Path) -> None:
    """Fills the wrapper's cache from conda-forge where the wrapper could not fill it itself."""
    url = re.findall(r"distributionUrl=(\S+)", properties.read_text())[0].replace("\\", "")
    archive = url.rpartition("/")[2]
    home = Path(os.environ.get("GRADLE_USER_HOME", Path.home() / ".gradle"))
    cache = home / "wrapper/dists" / archive.removesuffix(".zip") / cache_key(url)
    marker = cache / f"{archive}.ok"
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if marker.exists() or conda is None or reachable(url):
        return
    release = archive.removesuffix("-bin.zip")
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch, "gradle")
        options = ["--yes", "--quiet", "--no-deps", "--override-channels", "-c", "conda-forge"]
        package = release.replace("-", "=")
        subprocess.run([conda, "create", *options, "--prefix", prefix, package], check=True)
        shutil.copytree(prefix / "share" / release, cache / release, dirs_exist_ok=True)
    marker.touch()


def cache_key(url: str) -> str:
    """The wrapper's name for a distribution's folder: the MD5 of its address, in base 36."""
    number = int.from_bytes(hashlib.md5(url.encode(), usedforsecurity=False).digest())
    digits = ("0123456789abcdefghijklmnopqrstuvwxyz"[number // 36**i % 36] for i in range(25))
    return "".join(digits)[::-1].lstrip("0")


def reachable(url: str) -> bool:
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=10).close()
    except OSError:
        return False
    return True
