"""What answers a prompt: a model in this process, or an endpoint."""

import importlib
from types import ModuleType
from typing import NamedTuple

from cloudsim_bridge import BridgeError


class Reply(NamedTuple):
    text: str
    prompt_tokens: int
    completion_tokens: int


def extra(module: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise BridgeError(
            f'this needs {module}, from the llm extra; in the checkout, run pip install ".[llm]"'
        ) from error
