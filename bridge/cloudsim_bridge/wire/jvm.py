"""Starts, stops and inspects the JVM through py4j, which never carries a step."""

import atexit
import contextlib
import logging
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

from py4j.java_gateway import GatewayParameters, JavaGateway, launch_gateway
from py4j.protocol import Py4JJavaError

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum, path_checksum
from cloudsim_bridge.wire.class_archive import ClassArchive
from cloudsim_bridge.wire.listener import Listener, Stream

JAR = Path(__file__).parents[1] / "simulator.jar"
JARS = JAR.with_name("jars")
LIBRARY = JARS / "cloudsim-bridge.jar"
"""What a model compiles against. It has neither CloudSim Plus nor a logger."""
LOOPBACK = "127.0.0.1"

# Each option, with a pattern for the user's options that replace it.
_TUNING = {
    # A small young generation keeps the footprint low; the heap grows with what stays alive.
    "-XX:+UseSerialGC": r"Use\w+GC\b",
    "-XX:InitialHeapSize=48m": r"-Xm[snx]|HeapSize|InitialRAM",
    "-XX:MaxRAMPercentage=60": "MaxRAM",
    # With room for four times that, a large datacenter is seldom copied by the collector.
    "-XX:MinHeapFreeRatio=75": "HeapFreeRatio",
    "-XX:MaxHeapFreeRatio=90": "HeapFreeRatio",
}
_OPTION_VARIABLES = ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")

_CONNECT_TIMEOUT_S = 60

# py4j logs a traceback for each Java object that it cannot release once the JVM has gone.
logging.getLogger("py4j").setLevel(logging.CRITICAL)


@dataclass(frozen=True)
class Jvm:
    gateway: JavaGateway
    process: subprocess.Popen[bytes]
    owner_pid: int
    classes: ClassArchive

    @classmethod
    def launch(cls, classpath: str) -> "Jvm":
        """Starts a JVM that ends when this process does, however that happens."""
        java = find_java()
        classes = ClassArchive(java, JAR)
        jar_checksum()
        with tempfile.TemporaryFile() as errors:
            try:
                port, token, process = launch_gateway(
                    jarpath=str(JAR),
                    classpath=classpath or str(JAR),
                    javaopts=[*options(), *classes.options()],
                    java_path=java,
                    die_on_exit=True,
                    enable_auth=True,
                    return_proc=True,
                    redirect_stderr=errors,
                    # Ctrl-C is for Python, which then stops the JVM in good order.
                    create_new_process_group=True,
                )
            except ValueError as error:
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip()
                raise BridgeError(f"{java} did not start: {said or error}") from error
        gateway = JavaGateway(gateway_parameters=GatewayParameters(port=port, auth_token=token))
        jvm = cls(gateway, process, os.getpid(), classes)
        atexit.register(jvm.stop)
        version = gateway.jvm.System.getProperty("java.specification.version")
        if float(version) < 17:
            jvm.stop()
            raise BridgeError(f"{java} is Java {version}; install 17 or later, or set JAVA_HOME")
        return jvm

    def usable(self) -> bool:
        return self.owner_pid == os.getpid() and self.process.poll() is None

    def stop(self) -> None:
        if self.usable():
            # It writes no files, so it has nothing to finish, and if it hangs it would not answer.
            self.process.kill()
            self.process.wait()
            self.gateway.close()


@dataclass(frozen=True)
class Link:
    """A stream to a simulator."""

    stream: Stream
    session: Any = None
    """Its py4j `Session`, if it runs in the shared JVM."""
    output: IO[bytes] | None = None
    """What it has printed, if that is of interest."""
    served: bool = False
    """Whether somebody else started it, and so not from this package's jars."""


_lock = threading.Lock()
_shared: Jvm | None = None


def shared_jvm(classpath: str = "") -> Jvm:
    """The JVM that all sessions of this process share. `classpath` counts only at its start."""
    global _shared
    with _lock:
        if _shared is None or not _shared.usable():
            _shared = Jvm.launch(classpath)
        return _shared


def start_shared_jvm() -> None:
    """In the background. Whoever needs it later meets any failure again."""

    def start() -> None:
        with contextlib.suppress(BridgeError):
            shared_jvm()

    threading.Thread(target=start).start()


def stop_shared_jvm() -> None:
    if _shared is not None:
        _shared.stop()


def connect(plug_in: Sequence[Path] = ()) -> Link:
    """Opens a session with the shared JVM, on a free port and with a fresh token."""
    java = shared_jvm().gateway.jvm.org.cloudsimbridge.session
    token = secrets.token_hex()
    listener = Listener(LOOPBACK, 0, token)
    try:
        environments = java.Environments.find(joined(plug_in))
        session = java.Session.start(
            java.Connection.open(LOOPBACK, listener.port, token), environments
        )
        stream = listener.accept(_CONNECT_TIMEOUT_S)
    except BaseException as error:
        listener.close()
        if isinstance(error, Py4JJavaError):
            raise BridgeError(
                f"an environment's Java does not load: {error.java_exception}"
            ) from error
        raise
    stream.cleanups.append(lambda error: listener.close())
    return Link(stream, session)


@cache
def jar_checksum() -> str:
    """As the jars were when this process first needed them."""
    return checksum([path_checksum(jar) for jar in (JAR, *sorted(JARS.glob("*.jar")))])


def joined(class_path: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, class_path))


def options() -> list[str]:
    """Ours, less those on which the user's variables have a say. Java refuses some pairs."""
    theirs = " ".join(os.environ.get(name, "") for name in _OPTION_VARIABLES)
    kept = [option for option, rival in _TUNING.items() if not re.search(rival, theirs)]
    return [*kept, "-Xlog:disable"]  # the JVM's own log lines would be taken for py4j's port


def find_java() -> str:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    if java is None:
        where = f"under JAVA_HOME ({home})" if home else "on PATH"
        raise BridgeError(f"there is no java {where}; install Java 17 or later")
    return java
