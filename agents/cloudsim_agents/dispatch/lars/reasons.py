"""The reasoning that the rule teacher writes by template, in the words of each prompt."""

import numpy as np

from cloudsim_agents.dispatch.lars import prompts
from cloudsim_agents.dispatch.lars.prompts import CHOICE, REASONING, Prompt
from cloudsim_agents.dispatch.offers import Offers

_PHRASES = {
    "free": "is free and on time",
    "soon": "is busy but on time",
    "late": "is late",
    "wrong": "has the wrong type",
}


def write(style: str, offers: Offers, prompt: Prompt, vm: int) -> str:
    name = prompt.names[vm]
    reason = (_from_facts if style == "facts" else _from_states)(offers, name, vm)
    return f"{REASONING} {reason} {CHOICE} {name}"


def lowest_idle_price(offers: Offers, io: bool) -> float:
    """Infinite if no VM of the type is idle."""
    vms = offers.vms
    return vms["price"][(vms["wait_s"] == 0) & (vms["io"] == io)].min(initial=np.inf)


def none_on_time_is_cheaper(offers: Offers, vm: int) -> bool:
    return bool(np.all(offers.vms["price"][offers.on_time] >= offers.vms["price"][vm]))


def _from_facts(offers: Offers, name: str, vm: int) -> str:
    kind, verdict = prompts.job_type(offers), "on time" if offers.on_time[vm] else "late"
    rows, lowest = prompts.vm_facts(offers), lowest_idle_price(offers, kind == "io")
    survey = f"No {kind} is idle."
    if lowest < np.inf:
        survey = f"Idle {kind} from {rows[(offers.vms['price'] == lowest).argmax()].split()[-1]}."
    return f"{prompts.job_facts(offers)}. {survey} VM {name} {rows[vm]} is {verdict}."


def _from_states(offers: Offers, name: str, vm: int) -> str:
    text = (
        f"The deadline is {offers.deadline_s[0]:.2f} s. VM {name} "
        f"{_PHRASES[prompts.states(offers)[vm]]}, at price {offers.vms['price'][vm]:g}."
    )
    if not offers.on_time.any():
        return f"{text} None is on time."
    return f"{text} None on time is cheaper." if none_on_time_is_cheaper(offers, vm) else text
