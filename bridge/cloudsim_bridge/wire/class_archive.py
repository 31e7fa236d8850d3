"""Java's class-data sharing, which takes a third off the JVM's start.

An archive suits one Java and one jar, so it cannot ship. It is kept where Python keeps bytecode.
"""

import atexit
import contextlib
import hashlib
import subprocess
import tempfile
from pathlib import Path


class ClassArchive:
    def __init__(self, java: str, jar: Path) -> None:
        self._java, self._jar = java, jar
        stamps = [
            (file.resolve(), file.stat().st_mtime_ns)
            for file in (Path(java), jar, *sorted(jar.parent.glob("jars/*.jar")))
        ]
        key = hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
        self._path = jar.with_name("__pycache__") / f"classes-{key}.jsa"
        self._scratch = None if self._path.exists() else tempfile.TemporaryDirectory()
        if self._scratch:
            atexit.register(self._scratch.cleanup)

    def options(self) -> list[str]:
        """They use the archive or, while there is none, list the classes that it should hold."""
        if self._scratch is None:
            return [f"-XX:SharedArchiveFile={self._path}"]
        return [f"-XX:DumpLoadedClassList={Path(self._scratch.name, 'classes')}"]

    def make(self) -> None:
        """Takes some seconds, once. It only saves time, so a failure is no error."""
        if self._scratch is None:
            return
        with (
            contextlib.suppress(OSError, subprocess.CalledProcessError),
            tempfile.TemporaryDirectory(dir=self._path.parent) as beside,
        ):
            made = Path(beside, "archive")
            listed = f"-XX:SharedClassListFile={Path(self._scratch.name, 'classes')}"
            options = [
                "-Xshare:dump",
                listed,
                f"-XX:SharedArchiveFile={made}",
                "-cp",
                str(self._jar),
            ]
            subprocess.run([self._java, *options], check=True, capture_output=True)
            for stale in self._path.parent.glob("classes-*.jsa"):
                stale.unlink()
            made.replace(self._path)
