"""The prompts, and the reading of answers. Each lists every VM, in order, with its own facts."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cloudsim_agents.dispatch.offers import Offers

Style = Literal["compact", "paper"]

REASONING, CHOICE = "Reasoning:", "Choice:"

LETTERS = string.ascii_uppercase + string.ascii_lowercase

_ANSWER_FORM = f'End with "{CHOICE}" and the name of one VM.'
_CHOICE = re.compile(r"(?i:choice\W+(?:is\W+)?(?:VM\W*)?(?:ID\W*)?)(\w+)")


@dataclass(frozen=True)
class Prompt:
    fixed: str
    """The same for every job, so a model reads it once."""
    situation: str
    names: tuple[str, ...]

    def chat(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": self.fixed},
            {"role": "user", "content": self.situation},
        ]

    def choice_in(self, answer: str) -> int | None:
        """The VM of the answer's last choice, if there is such a VM."""
        named = _CHOICE.findall(answer)
        return self.names.index(named[-1]) if named and named[-1] in self.names else None


def job_type(offers: Offers) -> str:
    return "io" if bool(offers.vms["io"][0]) == offers.matches[0] else "cpu"


def states(offers: Offers) -> np.ndarray:
    on_time = np.where(offers.vms["wait_s"] == 0, "free", "soon")
    return np.where(offers.on_time, on_time, np.where(offers.matches, "late", "wrong"))


def compact(offers: Offers, first_name: int = 0) -> Prompt:
    """Three tokens a VM. Its name comes last, so that a model has read its facts by then.

    Training starts the names at any letter, so that small fleets teach all of them.
    """
    names = tuple(
        LETTERS[(vm + first_name) % len(LETTERS)] + str(vm // len(LETTERS) or "")
        for vm in range(len(offers.vms))
    )
    facts = zip(states(offers), offers.vms["price"], names, strict=True)
    return Prompt(
        "Choose the cheapest VM that meets the deadline. Each VM has a state, a price and a name. "
        f"States: free and soon are on time; late and wrong (type) are not. {_ANSWER_FORM}",
        f"Job {job_type(offers)}, deadline {offers.deadline_s[0]:.2f} s: "
        + " ".join(f"{state}{price:g} {name}" for state, price, name in facts),
        names,
    )


def paper(offers: Offers, first_name: int = 0) -> Prompt:
    """The five sections of the paper's Figure 3, with the three fixed ones first."""
    kinds, names = {"cpu": "Compute", "io": "IO"}, tuple(map(str, range(len(offers.vms))))
    rows = (
        f"VM {name}: {kinds['io' if vm['io'] else 'cpu']}, idle in {vm['wait_s']:.3f} s, "
        f"speed {vm['speed']:g}, price {vm['price']:g}"
        for name, vm in zip(names, offers.vms, strict=True)
    )
    return Prompt(
        "[Task Scenario Description]\nYou dispatch Compute and IO tasks to a cloud's VMs, each of "
        "which runs its queue in order.\n"
        "[Task Description]\nPick the VM that finishes this task by its deadline at the least "
        f"cost. Reason briefly first. {_ANSWER_FORM}\n"
        "[Commonsense Knowledge]\nA task runs for its work divided by the VM's speed, and "
        f"{offers.scenario.mismatch_factor:g} times as long on a VM of the other type. It costs "
        "the VM's price for each second that it runs.",
        f"[Observation]\nTask: {kinds[job_type(offers)]}, work {offers.nominal_s[0]:.3f} s, "
        f"deadline {offers.deadline_s[0]:.2f} s\n" + "\n".join(rows) + "\n"
        f"[Scheduling Action Space]\nVM 0 to VM {names[-1]}",
        names,
    )


STYLES: dict[str, Callable[[Offers, int], Prompt]] = {"compact": compact, "paper": paper}
