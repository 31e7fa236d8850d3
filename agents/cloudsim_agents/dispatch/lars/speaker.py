"""What answers a prompt: a model in this process, or an endpoint."""

import importlib
import logging
from types import ModuleType
from typing import NamedTuple

from cloudsim_bridge import BridgeError


class Reply(NamedTuple):
    text: str
    prompt_tokens: int
    completion_tokens: int
    flaw: str | None = None
    """Why the text is no answer, whatever it says: it was cut off, say."""


CUT_OFF = "it was cut off; raise max_tokens"


def extra(module: str) -> ModuleType:
    # peft imports bitsandbytes, which then asks to be allowed to run a kernel from the hub.
    logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise BridgeError(
            f'this needs {module}, from the llm extra; in the checkout, run pip install ".[llm]"'
        ) from error
