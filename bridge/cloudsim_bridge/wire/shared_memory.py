"""Memory for a session's tensors that both sides see, where they are on one Linux machine.

It has no name in any folder, so only its owner can open it, and it ends with the two processes.
"""

import contextlib
import mmap
import os
import secrets
from collections.abc import Sequence

import numpy as np

from cloudsim_bridge.v1 import agent_pb2 as pb
from cloudsim_bridge.wire.tensors import Spec


class SharedMemory:
    def __init__(self) -> None:
        self.offer: pb.SharedMemory | None = None
        self._memory: mmap.mmap | None = None
        with contextlib.suppress(AttributeError, OSError):  # then all travels in the messages
            fd, key = os.memfd_create("cloudsim-bridge"), secrets.token_bytes(16)
            self.offer = pb.SharedMemory(pid=os.getpid(), fd=fd, key=key)
            os.fchmod(fd, 0o600)
            os.write(fd, key)

    def views(self, offsets: Sequence[int], specs: Sequence[Spec], envs: int) -> list[np.ndarray]:
        """A batch of each tensor, or none if the simulator has passed the offer over."""
        if not (self.offer and offsets):
            return []
        self._memory = mmap.mmap(self.offer.fd, 0)
        return [
            np.ndarray((envs, *spec.shape), spec.dtype, self._memory, offset)
            for offset, spec in zip(offsets, specs, strict=True)
        ]

    def withdraw(self) -> None:
        """After the handshake. A mapping keeps the memory by itself."""
        if self.offer:
            os.close(self.offer.fd)
        self.offer = None

    def release(self, error: BaseException | None = None) -> None:
        """Gives the pages back now, since Java unmaps them only at some later collection."""
        if self._memory:
            with contextlib.suppress(OSError):
                self._memory.madvise(mmap.MADV_REMOVE)


def lasting(view: np.ndarray) -> np.ndarray:
    """A read-only copy, which outlasts the next step."""
    # NumPy would copy a table column by column.
    copy = (
        view.copy()
        if view.dtype.names is None
        else np.ndarray(view.shape, view.dtype, view.tobytes())
    )
    copy.flags.writeable = False
    return copy
