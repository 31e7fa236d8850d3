"""Finds a model's classes, and starts the JVM that runs them."""

import os
import re
import secrets
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum, path_checksum
from cloudsim_bridge.wire import jvm
from cloudsim_bridge.wire.javac import compiled
from cloudsim_bridge.wire.listener import Listener

_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)
_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)
_STOCK = (jvm.JARS / "cloudsimplus.jar", jvm.JARS / "logback.jar")
_POLL_S = 0.2


@dataclass(frozen=True)
class Program:
    main: str
    class_path: tuple[Path, ...]
    arguments: tuple[str, ...]
    checksum: str

    @classmethod
    def of(
        cls, file: str | None, main: str | None, entries: list[str], arguments: list[str]
    ) -> "Program":
        """From a source `file`, which is compiled, or from a `main` class on the class path."""
        given = [path for entry in entries for path in _expanded(entry)]
        own: list[Path] = []
        code = [_code_checksum(path) for path in given]
        if file:
            source = Path(file).expanduser().absolute()
            if not source.is_file():
                raise BridgeError(f"the model's file {source} does not exist")
            declared = _PACKAGE.search(_COMMENT.sub(b"", source.read_bytes()))
            packages = declared[1].decode().split(".") if declared else []
            in_place = (
                list(source.parent.parts[len(source.parent.parts) - len(packages) :]) == packages
            )
            root = source.parents[len(packages)] if in_place else source.parent
            classes = compiled([source], root, [jvm.LIBRARY, *given, *_STOCK])
            own, main = [classes, root], main or ".".join([*packages, source.stem])
            code.append(_code_checksum(classes))
        assert main is not None
        return cls(main, (*own, *given), tuple(arguments), checksum(code))

    def connect(self, recorded: bool) -> jvm.Link:
        """A JVM of its own, which a `System.exit` may end, and which ends with this process."""
        token = secrets.token_hex()
        listener = Listener(jvm.LOOPBACK, 0, token)
        variables = {k: v for k, v in os.environ.items() if not k.startswith("CLOUDSIM_BRIDGE_TLS")}
        address = {"HOST": jvm.LOOPBACK, "PORT": str(listener.port), "TOKEN": token}
        variables |= {f"CLOUDSIM_BRIDGE_{name}": value for name, value in address.items()}
        # A training plays episodes without end, so only a run keeps what the model prints.
        output = tempfile.TemporaryFile()  # noqa: SIM115
        process = None

        def end(error: BaseException | None = None) -> None:
            if process:
                process.kill()
                process.communicate()
            listener.close()
            output.close()

        try:
            process = subprocess.Popen(
                self._command(recorded),
                stdin=subprocess.PIPE,
                stdout=output if recorded else subprocess.DEVNULL,
                stderr=output,
                env=variables,
                start_new_session=True,  # Ctrl-C is for Python, which then ends the JVM
            )
            while (stream := listener.poll(_POLL_S)) is None:
                if process.poll() is not None:
                    output.seek(0)
                    said = output.read().decode(errors="replace").strip().partition("\n\t")[0]
                    raise BridgeError(f"the model's JVM did not start: {said}")
        except BaseException:
            end()
            raise
        stream.cleanups.append(end)
        return jvm.Link(stream, output=output)

    def _command(self, recorded: bool) -> list[str]:
        """The model's own CloudSim Plus and logger, if it has them, come before ours."""
        return [
            *(jvm.find_java(), *jvm.options()),
            "-Dlogback.configurationFile=org/cloudsimbridge/model/logback.xml",
            *("-cp", jvm.joined([jvm.LIBRARY, *self.class_path, *_STOCK])),
            *("org.cloudsimbridge.model.Runner", self.main, jvm.joined(self.class_path)),
            *(jvm.joined([jvm.LIBRARY, *_STOCK]), str(recorded), *self.arguments),
        ]


def _expanded(entry: str) -> list[Path]:
    """As `java` does, it takes `DIR/*` for the jars in a folder."""
    path = Path(entry).expanduser().absolute()
    found = sorted(path.parent.glob("*.jar")) if path.name == "*" else [path]
    if not found or not found[0].exists():
        raise BridgeError(f"scenario.classpath: {path} does not exist")
    return found


def _code_checksum(path: Path) -> str:
    if not path.is_dir():
        return path_checksum(path)
    return checksum([(each.name, path_checksum(each)) for each in sorted(path.rglob("*.class"))])
