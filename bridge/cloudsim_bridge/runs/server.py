"""Serves an agent to simulators that are started elsewhere, each in a run of its own."""

import ipaddress
import os
import secrets
import shlex
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import grpc
from omegaconf import DictConfig
from pydantic import Field

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.problem import Problem
from cloudsim_bridge.runs.agents import agent_for
from cloudsim_bridge.runs.console import summary_table
from cloudsim_bridge.runs.episode import record
from cloudsim_bridge.runs.folder import new_folder
from cloudsim_bridge.settings import checked, settings
from cloudsim_bridge.v1.agent_pb2 import PROTOCOL_DEFAULT_PORT
from cloudsim_bridge.wire.jvm import JAR, Link, joined
from cloudsim_bridge.wire.listener import Listener, Stream
from cloudsim_bridge.wire.plug_ins import class_path


@settings
class Address:
    host: str
    port: Annotated[int, Field(ge=0, le=65535)] | None


def serve(config: DictConfig, problem: Problem) -> None:
    """Runs until it is interrupted."""
    address = checked(Address, config.serve, "serve")
    token = os.environ.get("CLOUDSIM_BRIDGE_TOKEN", "")
    if not token and not _loopback(address.host):
        raise BridgeError(f"serve.host={address.host} is not loopback; set CLOUDSIM_BRIDGE_TOKEN")
    agent_for(config, problem)  # so that a bad agent fails now, not at the first client
    port = PROTOCOL_DEFAULT_PORT if address.port is None else address.port
    with ExitStack() as stack:

        def share(port: int) -> None:
            if not token:
                stack.enter_context(_token_file(port, own_token))

        own_token = token or secrets.token_hex()
        listener = Listener(address.host, port, own_token, _tls(), on_bound=share)
        stack.callback(listener.close)
        print(f"Serving {config.agent.name} on {address.host}:{listener.port}.", flush=True)
        print(f"{_how_to_start(problem)} Ctrl-C stops the server.", flush=True)
        while True:
            arguments = (config, problem, listener.accept())
            threading.Thread(target=_session, args=arguments, daemon=True).start()


@contextmanager
def _token_file(port: int, token: str) -> Iterator[None]:
    """Leaves the token where this user's simulators look for it, and no other user can."""
    path = Path.home() / ".cloudsim-bridge" / f"{port}.token"
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with open(path, "x", opener=partial(os.open, mode=0o600)) as file:
            file.write(token)
    except OSError as error:
        raise BridgeError(
            f"cannot keep the token in {path} ({error.strerror}); "
            "set CLOUDSIM_BRIDGE_TOKEN on both sides"
        ) from error
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def _how_to_start(problem: Problem) -> str:
    if problem.connect:
        return "Start the model from your IDE or build tool."
    if added := class_path(problem.environment):
        command = ["java", "-cp", joined([JAR, *added]), "org.cloudsimbridge.session.Main"]
        return f"Start a simulator with {shlex.join(command)}\n"
    return "Start a simulator with ./gradlew run."


def _session(config: DictConfig, problem: Problem, stream: Stream) -> None:
    unreported = threading.Lock()

    def report(error: BaseException | None) -> None:
        if error is not None and unreported.acquire(blocking=False):
            print(f"error: {error}", file=sys.stderr, flush=True)

    stream.cleanups.append(report)  # at once, even if the agent is still thinking
    try:
        agent = agent_for(config, problem)
        path = new_folder(Path(str(config.out or "runs")).expanduser(), config.agent.name)
        summary = record(config, problem, agent, path, Link(stream, served=True), progress=True)
        print(summary_table(problem, path, summary), flush=True)
    except Exception as error:  # one client's failure must not stop the others
        stream.close(error)
        report(error)


def _loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _tls() -> grpc.ServerCredentials | None:
    paths = [os.environ.get(f"CLOUDSIM_BRIDGE_TLS_{part}") for part in ("KEY", "CERT")]
    if not any(paths):
        return None
    if not all(paths):
        raise BridgeError("TLS needs both CLOUDSIM_BRIDGE_TLS_KEY and CLOUDSIM_BRIDGE_TLS_CERT")
    return grpc.ssl_server_credentials([tuple(Path(str(path)).read_bytes() for path in paths)])
