"""Reads the body of a chat completion, as OpenAI and the servers that follow it write one."""

from typing import Any, NamedTuple

from cloudsim_agents.dispatch.lars.speaker import CUT_OFF, Reply

_FLAWS = {"length": CUT_OFF, "content_filter": "a content filter stopped it"}


class Completion(NamedTuple):
    reply: Reply
    model: str
    """The one that answered, by the server's own word."""
    reasoned: bool
    """Whether some of its tokens went on thoughts that are not part of the answer."""

    @classmethod
    def of(cls, body: Any) -> "Completion":
        """Raises a `ValueError` that says what is wrong with it."""
        choices, error = _get(body, "choices"), _get(body, "error")
        choice = choices[0] if isinstance(choices, list) and choices else None
        if error or not isinstance(message := _get(choice, "message"), dict):
            raise ValueError(
                _get(error, "message") or error or f"it sent no choices, but {body!r:.200}"
            )
        text, flaw = _text(message.get("content")), _FLAWS.get(str(_get(choice, "finish_reason")))
        if message.get("refusal"):
            flaw = f"the model refused: {message['refusal']!s:.200}"
        usage = _get(body, "usage")
        counts = (_get(usage, name) for name in ("prompt_tokens", "completion_tokens"))
        prompt_tokens, completion_tokens = (each if isinstance(each, int) else 0 for each in counts)
        hidden = _get(_get(usage, "completion_tokens_details"), "reasoning_tokens")
        thoughts = message.get("reasoning_content") or message.get("reasoning") or "<think>" in text
        reply = Reply(text, prompt_tokens, completion_tokens, flaw)
        return cls(reply, str(_get(body, "model") or ""), bool(hidden or thoughts))


def _text(content: Any) -> str:
    if isinstance(content, list):
        parts = (part for part in content if _get(part, "type") in (None, "text", "output_text"))
        return "".join(_text(_get(part, "text") or part) for part in parts)
    return content if isinstance(content, str) else ""


def _get(values: Any, name: str) -> Any:
    return values.get(name) if isinstance(values, dict) else None
