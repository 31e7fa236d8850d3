"""An OpenAI-compatible endpoint, with a cache so that no answer is paid for twice."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from cloudsim_agents.dispatch.lars.prompts import Prompt
from cloudsim_agents.dispatch.lars.speaker import Reply, extra
from cloudsim_bridge import BridgeError, atomic_write, cache_folder, settings
from cloudsim_bridge.bounds import Count

_KEY = "OPENAI_API_KEY"


@settings
class EndpointSettings:
    model: str
    base_url: str | None
    concurrency: Annotated[int, Field(ge=1, le=256)]
    retries: Annotated[int, Field(ge=0)]
    max_requests: Annotated[int, Field(ge=0)]
    max_tokens: Count


class Endpoint:
    def __init__(self, options: EndpointSettings) -> None:
        self._openai, self._options = extra("openai"), options
        self._key = os.environ.get(_KEY, "")
        if not self._key and options.base_url is None:
            raise BridgeError(f"set {_KEY}, or give the base_url of a server that needs no key")
        self._client = self._openai.OpenAI(
            api_key=self._key or "none", base_url=options.base_url, max_retries=options.retries
        )
        self._folder = cache_folder("answers")
        self.requests = 0

    def explain(self, prompts: Sequence[Prompt]) -> list[Reply]:
        requests = [self._request(prompt) for prompt in prompts]
        paths = [self._path(request) for request in requests]
        unasked = {p: request for p, request in zip(paths, requests, strict=True) if not p.exists()}
        if self.requests + len(unasked) > self._options.max_requests:
            raise BridgeError(
                f"the cap of {self._options.max_requests} requests (max_requests) is reached; "
                "the answers so far are cached, so the same command goes on from here"
            )
        self.requests += len(unasked)
        self._folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(self._options.concurrency) as pool:
            list(pool.map(self._ask, unasked, unasked.values()))
        return [Reply(*json.loads(path.read_bytes())) for path in paths]

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        return {
            "model": self._options.model,
            "temperature": 0,
            "max_tokens": self._options.max_tokens,
            "messages": prompt.chat(),
        }

    def _path(self, request: dict[str, Any]) -> Path:
        digest = hashlib.sha256(json.dumps([str(self._client.base_url), request]).encode())
        return self._folder / f"{digest.hexdigest()}.json"

    def _ask(self, path: Path, request: dict[str, Any]) -> None:
        try:
            answer = self._client.chat.completions.create(**request)
        except self._openai.OpenAIError as error:
            # Some servers quote the key that they refuse.
            text = str(error).replace(self._key, "***") if self._key else str(error)
            raise BridgeError(f"{self._client.base_url} did not answer: {text}") from None
        usage = answer.usage
        tokens = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
        with atomic_write(path) as file:
            file.write(json.dumps([answer.choices[0].message.content or "", *tokens]).encode())
