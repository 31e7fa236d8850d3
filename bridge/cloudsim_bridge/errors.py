"""The one exception that users are meant to read."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cloudsim_bridge.identity.sources import is_installed


class BridgeError(Exception):
    """A problem whose message says what was wrong, where, and what to do."""


@contextmanager
def blame(culprit: str) -> Iterator[None]:
    """Turns an exception from a user's code into a message with the line that raised it."""
    try:
        yield
    except BridgeError:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = (str(Path(__file__).parent), "<")
        theirs = [
            f for f in frames if not (f.filename.startswith(ours) or is_installed(f.filename))
        ]
        frame = (theirs or frames)[-1]
        what = f"{type(error).__name__}: {error}".removesuffix(": ")
        raise BridgeError(
            f"{culprit} failed at {frame.filename}, line {frame.lineno}: {what}"
        ) from error
