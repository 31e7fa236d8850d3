"""An OpenAI-compatible endpoint."""

import contextlib
import json
import os
import re
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from pydantic import Field

from cloudsim_agents.dispatch.lars.answer_cache import AnswerCache
from cloudsim_agents.dispatch.lars.completion import Completion
from cloudsim_agents.dispatch.lars.prompts import Prompt
from cloudsim_agents.dispatch.lars.speaker import CUT_OFF, Reply, extra
from cloudsim_bridge import BridgeError, Provenance, settings
from cloudsim_bridge.bounds import Count

_KEY = "OPENAI_API_KEY"
_USUAL_TOKENS, _REASONING_TOKENS = 400, 25_000
# A name with a date, such as gpt-4o-2024-08-06, stands for weights that never change.
_SNAPSHOT = re.compile(r"-20\d\d-?\d\d-?\d\d$")
_LISTING_TIMEOUT_S = 10


@settings
class EndpointSettings:
    model: str
    base_url: str | None
    concurrency: Annotated[int, Field(ge=1, le=256)]
    retries: Annotated[int, Field(ge=0)]
    max_requests: Annotated[int, Field(ge=0)]
    max_tokens: Count | None


class Endpoint:
    def __init__(self, options: EndpointSettings) -> None:
        self._openai, self._options = extra("openai"), options
        self._key = os.environ.get(_KEY, "")
        if not self._key and options.base_url is None:
            raise BridgeError(f"set {_KEY}, or give the base_url of a server that needs no key")
        self._client = self._openai.OpenAI(
            api_key=self._key or "none", base_url=options.base_url, max_retries=options.retries
        )
        self._cache = AnswerCache(str(self._client.base_url), options.model)
        self._parameters = {"temperature": 0, "max_tokens": options.max_tokens or _USUAL_TOKENS}
        self._lock = threading.Lock()
        self._requests, self._has_replied = 0, False
        self._cache_is_trusted = options.max_requests == 0  # a replay, which needs no server
        if not self._cache_is_trusted:
            self._note_listing()

    def provenance(self) -> Provenance:
        served = self._cache.served
        versions = {"served_model": served["model"]} if "model" in served else {}
        return Provenance(versions | {"answers": served["answers"]}, unseen="asks an endpoint")

    def explain(self, prompts: Sequence[Prompt]) -> list[Reply]:
        replies = self._check_cache(prompts)
        distinct = [prompt for prompt in dict.fromkeys(prompts) if prompt not in replies]
        replies |= {p: reply for p in distinct if (reply := self._cache.get(self._request(p)))}
        unasked = [prompt for prompt in distinct if prompt not in replies]
        self._count(len(unasked))
        with ThreadPoolExecutor(self._options.concurrency) as pool:
            replies |= dict(zip(unasked, pool.map(self._answer, unasked), strict=True))
        self._has_replied = True
        return [replies[prompt] for prompt in prompts]

    def _note_listing(self) -> None:
        """A server of one model describes it. Its `created` is often the time of asking."""
        quick = self._client.with_options(max_retries=0, timeout=_LISTING_TIMEOUT_S)
        with contextlib.suppress(
            self._openai.OpenAIError, ValueError, TypeError, KeyError, AttributeError
        ):
            (model,) = json.loads(quick.models.with_raw_response.list().text)["data"]
            self._cache.note(listing=json.dumps([model.get(key) for key in ("id", "root", "meta")]))

    def _check_cache(self, prompts: Sequence[Prompt]) -> dict[Prompt, Reply]:
        """Asks one cached question again, and lets the cache go if the answer is not the same."""
        for prompt in () if self._cache_is_trusted else prompts:
            if before := self._cache.get(self._request(prompt)):
                self._cache_is_trusted, answers = True, self._cache.served["answers"]
                reply = self._ask_noting_model(prompt).reply
                served = dict(self._cache.served)
                pinned = _SNAPSHOT.search(served.get("model", ""))
                if served.pop("answers") == answers and (pinned or reply.text == before.text):
                    return {prompt: before}
                self._cache.start_anew(**served)
                return {prompt: self._kept(prompt, reply)}
        return {}

    def _count(self, requests: int) -> None:
        self._requests += requests
        if self._requests > self._options.max_requests:
            raise BridgeError(
                f"the cap of {self._options.max_requests} requests (max_requests) is reached; "
                "the valid answers so far are cached, so the same command goes on from here"
            )

    def _answer(self, prompt: Prompt) -> Reply:
        return self._kept(prompt, self._ask_noting_model(prompt).reply)

    def _kept(self, prompt: Prompt, reply: Reply) -> Reply:
        if not reply.flaw and prompt.choice_in(reply.text) is not None:
            self._cache.put(self._request(prompt), reply)
        return reply

    def _request(self, prompt: Prompt) -> object:
        return prompt.chat(), self._options.max_tokens

    def _ask_noting_model(self, prompt: Prompt) -> Completion:
        completion = self._ask(prompt)
        with self._lock:
            if completion.model and self._cache.note(model=completion.model) and self._has_replied:
                raise BridgeError(
                    f"the model at {self._client.base_url} became {completion.model} in mid-run"
                )
        return completion

    def _ask(self, prompt: Prompt) -> Completion:
        """Asks again, with other parameters, if the model turns out to be one that reasons."""
        sent = self._parameters
        create = self._client.chat.completions.with_raw_response.create
        try:
            response = create(model=self._options.model, messages=prompt.chat(), **sent)
            completion = Completion.of(json.loads(response.text))
        except (self._openai.OpenAIError, ValueError) as error:
            if getattr(error, "status_code", 0) in (400, 422) and self._adapt(sent, str(error)):
                return self._ask(prompt)
            # Some servers quote the key that they refuse.
            text = str(error).replace(self._key, "***") if self._key else str(error)
            raise BridgeError(f"{self._client.base_url} did not answer: {text}") from None
        starved = completion.reasoned and completion.reply.flaw == CUT_OFF
        if starved and not self._options.max_tokens and sent.get("max_tokens") == _USUAL_TOKENS:
            self._parameters = sent | {"max_tokens": _REASONING_TOKENS}
            return self._ask(prompt)
        return completion

    def _adapt(self, sent: dict[str, Any], refusal: str) -> bool:
        """Whether the refusal names a parameter that we can do without."""
        kept = {name: value for name, value in sent.items() if name not in refusal}
        if "max_tokens" in sent and "max_tokens" not in kept:
            kept["max_completion_tokens"] = self._options.max_tokens or _REASONING_TOKENS
        if "max_completion_tokens" in sent:
            kept["max_completion_tokens"] = sent["max_completion_tokens"]
        if kept != sent:
            self._parameters = kept
        return kept != sent
