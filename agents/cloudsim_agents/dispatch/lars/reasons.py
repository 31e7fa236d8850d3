"""The reasoning that the rule teacher writes by template, and a check of such text."""

import re

import numpy as np

from cloudsim_agents.dispatch.lars.prompts import CHOICE, REASONING, Prompt, states
from cloudsim_agents.dispatch.offers import Offers

_PHRASES = {
    "free": "is free and on time",
    "soon": "is busy but on time",
    "late": "is late",
    "wrong": "has the wrong type",
}
_CLAIM = re.compile(
    r"deadline is (?P<deadline>[\d.]+) s\. VM (?P<name>\w+) "
    rf"(?P<phrase>{'|'.join(_PHRASES.values())}), "
    r"at price (?P<price>[\d.]+)\.(?P<verdict> None on time is cheaper\.| None is on time\.)?"
)


def write(offers: Offers, prompt: Prompt, vm: int) -> str:
    name, phrase = prompt.names[vm], _PHRASES[states(offers)[vm]]
    return (
        f"{REASONING} The deadline is {offers.deadline_s[0]:.2f} s. VM {name} {phrase}, "
        f"at price {offers.vms['price'][vm]:g}.{_verdict(offers, vm)} {CHOICE} {name}"
    )


def check(offers: Offers, prompt: Prompt, text: str, vm: int) -> dict[str, bool]:
    """Whether the text speaks of the VM that was taken, and its numbers and claims are true."""
    said, true = _CLAIM.search(text), _CLAIM.search(write(offers, prompt, vm))
    assert true is not None
    groups = {"vm": ["name"], "numbers": ["deadline", "price"], "claims": ["phrase", "verdict"]}
    return {
        kind: said is not None and all(said[part] == true[part] for part in parts)
        for kind, parts in groups.items()
    }


def _verdict(offers: Offers, vm: int) -> str:
    prices = offers.vms["price"][offers.on_time]
    if not len(prices):
        return " None is on time."
    return " None on time is cheaper." if np.all(prices >= offers.vms["price"][vm]) else ""
