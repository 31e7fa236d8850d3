"""Checks what an explanation says against the state that it was written for."""

import math
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cloudsim_agents.dispatch.lars import reasons
from cloudsim_agents.dispatch.lars.prompts import Prompt, job_type
from cloudsim_agents.dispatch.offers import Offers

Verdict = Literal["true", "false", "unchecked"]

_NUMBER = r"(?P<number>\d+(?:\.\d+)?)"
_IS = r"(?: is| of|:)? "
_TIME = rf"{_NUMBER} ?(?P<unit>ms|s)\b"
_SENTENCE_END = re.compile(r"\.(?!\d)|[;\n]")
_MENTION = re.compile(r"\bVM (?:ID )?(\d+|[A-Za-z]\d*)\b")
# Such a sentence may well be right although what it names is not so.
_HEDGE = re.compile(r"\b(?:not|no|if|would|unless|than|other|others)\b|n't", re.IGNORECASE)


class Judgement(NamedTuple):
    verdict: Verdict
    """`unchecked` if nothing is false, but no number of the chosen VM is cited."""
    false_claims: list[str]


class _Claim(NamedTuple):
    words: str
    holds: bool
    cites: int | None = None
    """The VM of which it gives a number."""


def judge(offers: Offers, prompt: Prompt, text: str, vm: int) -> Judgement:
    claims = list(_about_job(offers, text)) + list(_comparisons(offers, text, vm))
    for sentence in _SENTENCE_END.split(text):
        named = set(_MENTION.findall(sentence))
        if len(named) != 1 or _HEDGE.search(sentence):
            continue
        if (name := named.pop()) in prompt.names:
            after = sentence[sentence.index("VM") :]
            claims += _about_vm(offers, prompt.names.index(name), after)
        else:
            claims.append(_Claim(f"VM {name}", False))
    if false := [claim.words for claim in claims if not claim.holds]:
        return Judgement("false", false)
    return Judgement("true" if any(claim.cites == vm for claim in claims) else "unchecked", [])


def _about_job(offers: Offers, text: str) -> Iterator[_Claim]:
    for word, time_s in (("deadline", offers.deadline_s[0]), ("work", offers.nominal_s[0])):
        for said in re.finditer(f"{word}{_IS}{_TIME}", text):
            yield _Claim(said[0], _rounds_to(said, time_s))
    for said in re.finditer(r"\bJob (io|cpu)\b", text):
        yield _Claim(said[0], said[1] == job_type(offers))


def _comparisons(offers: Offers, text: str, vm: int) -> Iterator[_Claim]:
    truths = {
        "None on time is cheaper": reasons.none_on_time_is_cheaper(offers, vm),
        "None is on time": not offers.on_time.any(),
    }
    yield from (_Claim(words, holds) for words, holds in truths.items() if words in text)
    for said in re.finditer(rf"Idle (io|cpu) from \${_NUMBER}|No (io|cpu) is idle", text):
        lowest = reasons.lowest_idle_price(offers, "io" in said.groups())
        yield _Claim(said[0], math.isclose(float(said["number"] or "inf"), lowest, rel_tol=1e-5))


def _about_vm(offers: Offers, vm: int, sentence: str) -> Iterator[_Claim]:
    own, on_time = offers.vms[vm], bool(offers.on_time[vm])
    numbers = {
        rf"(?:\$|price{_IS}){_NUMBER}": own["price"],
        rf"(?:\bx|speed{_IS}){_NUMBER}": own["speed"],
    }
    for pattern, value in numbers.items():  # prompts give these in full, so they may not be rounded
        for said in re.finditer(pattern, sentence):
            yield _Claim(said[0], math.isclose(float(said["number"]), value, rel_tol=1e-5), vm)
    waits = {rf"\bbusy{_NUMBER}": 1000 * own["wait_s"], rf"\bidle in {_TIME}": own["wait_s"]}
    for pattern, value in waits.items():
        for said in re.finditer(pattern, sentence):
            yield _Claim(said[0], _rounds_to(said, value), vm)
    states = {
        r"\b(?:idle|is free)\b(?! in\b| time)": own["wait_s"] == 0,
        r"\bbusy": own["wait_s"] > 0,
        r"\b(?:io|IO)\b(?!.{0,12}\b(?:task|job))": own["io"] == 1,
        r"\b(?:cpu|Compute)\b(?!.{0,12}\b(?:task|job))": own["io"] == 0,
        r"\bwrong type\b": not offers.matches[vm],
        r"\bon time\b": on_time,
        r"\bis late\b": not on_time,
    }
    for pattern, holds in states.items():
        yield from (_Claim(said[0], bool(holds)) for said in re.finditer(pattern, sentence))


def _rounds_to(said: re.Match[str], value: float) -> bool:
    value *= 1000 if said.groupdict().get("unit") == "ms" else 1
    decimals = len(said["number"].partition(".")[2])
    return abs(float(said["number"]) - value) <= 0.5 * 10**-decimals + 1e-9
