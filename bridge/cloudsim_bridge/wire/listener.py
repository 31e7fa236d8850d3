"""The gRPC server. It hands each stream to a caller, who drives it from its own thread."""

import hmac
import os
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import grpc

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.v1 import agent_pb2 as pb

DROPPED = "the simulator has ended or dropped its connection"

_WRONG_TOKEN = (
    "CLOUDSIM_BRIDGE_TOKEN does not match; if the server on this port is another user's, set "
    "CLOUDSIM_BRIDGE_PORT on both sides"
)
_OPTIONS = [
    # A step's observations at their limit, with room for its logs.
    ("grpc.max_receive_message_length", pb.LIMIT_MESSAGE_BYTES + (1 << 29)),
    ("grpc.max_send_message_length", -1),
    # A second server on the port must fail, not share its clients.
    ("grpc.so_reuseport", 0),
    # A fixed, large window: a batch of states then never waits for gRPC's estimate to grow.
    ("grpc.http2.bdp_probe", 0),
    ("grpc.http2.lookahead_bytes", 1 << 26),
    ("grpc.http2.max_frame_size", (1 << 24) - 1),
]


_listening_pids: list[int] = []
"""One entry for each open listener. A fork inherits the list, but not gRPC's threads."""


@dataclass
class Stream:
    """One simulator's stream. Only one thread may use it at a time."""

    _incoming: Iterator[pb.SimulatorMessage]
    _send: Callable[[pb.AgentMessage | None], None]
    is_active: Callable[[], bool]
    """False once the simulator has gone. Any thread may ask."""
    cleanups: list[Callable[[BaseException | None], Any]] = field(default_factory=list)
    """Called on closing, with the error that was its cause."""
    closed: bool = False

    def exchange(self, message: pb.AgentMessage) -> pb.SimulatorMessage:
        self.send(message)
        return self.receive()

    def send(self, message: pb.AgentMessage) -> None:
        if self.closed:
            raise BridgeError("this simulator is closed")
        try:
            self._send(message)
        except BaseException as error:
            self.close(error)
            raise

    def receive(self) -> pb.SimulatorMessage:
        try:
            try:
                return next(self._incoming)
            except (StopIteration, grpc.RpcError):
                raise BridgeError(DROPPED) from None
        except BaseException as error:
            # After an interrupt the answer would be taken for that of the next message.
            self.close(error)
            raise

    def close(self, error: BaseException | None = None) -> None:
        """Ends the session, and tells the simulator of the error that ended it."""
        if self.closed:
            return
        self.closed = True
        if error is not None:
            text = str(error) or f"the agent was stopped by {type(error).__name__}"
            self._send(pb.AgentMessage(error=pb.Error(message=text)))
        self._send(None)
        for cleanup in self.cleanups:
            cleanup(error)


class Listener:
    """Serves `Agent`. Port 0 takes a free one.

    `on_bound` is given the port once that is ours, and before any client is answered.
    """

    def __init__(
        self,
        host: str,
        port: int,
        token: str,
        credentials: grpc.ServerCredentials | None = None,
        on_bound: Callable[[int], None] = lambda port: None,
    ) -> None:
        if any(pid != os.getpid() for pid in _listening_pids):
            raise BridgeError(
                "this process was forked while a simulation was open, which gRPC cannot survive; "
                'start it by "spawn", or use the vector environment'
            )
        self._authorization = f"Bearer {token}".encode()
        self._streams: queue.SimpleQueue[Stream] = queue.SimpleQueue()

        def session(incoming: Any, context: grpc.ServicerContext, send: Any) -> None:
            self._admit(context)
            self._streams.put(Stream(incoming, send, context.is_active))

        # gRPC then passes a send function, so a step needs no thread of the server's pool.
        session.experimental_non_blocking = True  # type: ignore[attr-defined]
        handler = grpc.stream_stream_rpc_method_handler(
            session, pb.SimulatorMessage.FromString, pb.AgentMessage.SerializeToString
        )
        service = pb.DESCRIPTOR.services_by_name["Agent"].full_name
        handlers = [grpc.method_handlers_generic_handler(service, {"Session": handler})]
        self._server = grpc.server(ThreadPoolExecutor(1), handlers, options=_OPTIONS)
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        try:
            self.port: int = (
                self._server.add_secure_port(address, credentials)
                if credentials
                else self._server.add_insecure_port(address)
            )
        except RuntimeError as error:
            raise BridgeError(
                f"cannot listen on {address}; if another server has it, set CLOUDSIM_BRIDGE_PORT"
            ) from error
        on_bound(self.port)
        self._server.start()
        _listening_pids.append(os.getpid())

    def accept(self, timeout_s: float | None = None) -> Stream:
        if (stream := self.poll(timeout_s)) is None:
            raise BridgeError(f"no simulator connected within {timeout_s} s")
        return stream

    def poll(self, timeout_s: float | None) -> Stream | None:
        try:
            return self._streams.get(timeout=timeout_s)
        except queue.Empty:
            return None

    def close(self) -> None:
        self._server.stop(grace=0.5).wait()
        _listening_pids.remove(os.getpid())

    def _admit(self, context: grpc.ServicerContext) -> None:
        given = dict(context.invocation_metadata()).get("authorization", "")
        if not hmac.compare_digest(given.encode(), self._authorization):
            context.abort(grpc.StatusCode.UNAUTHENTICATED, _WRONG_TOKEN)
