"""The prompts, and the reading of answers. Each lists every VM, with its own facts."""

import re
import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cloudsim_agents.dispatch.offers import Offers

Style = Literal["facts", "paper", "compact"]

REASONING, CHOICE = "Reasoning:", "Choice:"

LETTERS = string.ascii_uppercase + string.ascii_lowercase

_ANSWER_FORM = f'End with "{CHOICE}" and the name of one VM.'
_THINKING = re.compile(r"<think>.*?(</think>|\Z)|\A.*</think>", re.DOTALL)
_CHOICE = re.compile(
    r"""(?P<before>\b\w+[ *_]+)?choice[*_"'\s]*(?P<link>[:=]|is\b:?)[\s*_"'`\[(<]*
    (?:VM[\s*_#:-]*)?(?:ID[\s*_#:]*)?(?P<name>-?\d+(?:\.\d+)?|[a-z]\d*)(?![a-z\d])
    (?P<wavering>[\s*_]*(?:or\b|/))?""",
    re.IGNORECASE | re.VERBOSE,
)
# "The best choice is" settles the matter, and "a bad choice is" or "second choice:" does not.
_SETTLING = {"the", "my", "our", "final", "best", "optimal", "right", "correct"}
_UNSETTLING = {"a", "bad", "worse", "worst", "poor", "wrong", "second", "next", "another", "other"}
_UNSETTLING |= {"alternative", "backup", "this", "that"}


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
        """The VM of the last choice that the answer settles on, if there is such a VM."""
        settled = list(filter(_settles, _CHOICE.finditer(_THINKING.sub("", answer))))
        if not settled or settled[-1]["wavering"] or settled[-1]["name"] not in self.names:
            return None
        return self.names.index(settled[-1]["name"])


def _settles(choice: re.Match[str]) -> bool:
    before = (choice["before"] or "").strip(" *_").lower()
    if choice["link"] in ":=":
        return before not in _UNSETTLING
    is_article = choice["name"] == "a" and re.match(r" \w", choice.string[choice.end() :])
    return (not before or before in _SETTLING) and not is_article


def job_type(offers: Offers) -> str:
    return "io" if bool(offers.vms["io"][0]) == offers.matches[0] else "cpu"


def states(offers: Offers) -> np.ndarray:
    on_time = np.where(offers.vms["wait_s"] == 0, "free", "soon")
    return np.where(offers.on_time, on_time, np.where(offers.matches, "late", "wrong"))


def _letters(count: int, rng: np.random.Generator | None) -> tuple[str, ...]:
    """Training shuffles the alphabet, so that small fleets teach every name."""
    letters = LETTERS if rng is None else "".join(rng.permutation(list(LETTERS)))
    return tuple(letters[vm % len(letters)] + str(vm // len(letters) or "") for vm in range(count))


def _aligned(values: np.ndarray, least_decimals: int) -> list[str]:
    """All of one width, so that digits of the same worth stand in the same place."""
    exact = (n for n in range(least_decimals, 6) if np.allclose(values.round(n), values, 1e-9, 0))
    texts = [f"{value:.{decimals}f}" for decimals in [next(exact, 6)] for value in values]
    return [text.zfill(max(map(len, texts))) for text in texts]


def job_facts(offers: Offers) -> str:
    work_ms, deadline_ms = 1000 * offers.nominal_s[0], 1000 * offers.deadline_s[0]
    return f"Job {job_type(offers)} work {work_ms:03.0f}ms deadline {deadline_ms:03.0f}ms"


def vm_facts(offers: Offers) -> list[str]:
    vms = offers.vms
    waits = [
        "away" if not available else f"busy{1000 * wait_s:03.0f}" if wait_s else "idle"
        for wait_s, available in zip(vms["wait_s"], offers.available, strict=True)
    ]
    columns = (vms["io"], waits, _aligned(vms["speed"], 1), _aligned(vms["price"], 0))
    return [
        f"{'io' if io else 'cpu'} {wait} x{speed} ${price}"
        for io, wait, speed, price in zip(*columns, strict=True)
    ]


def facts(offers: Offers, rng: np.random.Generator | None = None) -> Prompt:
    """The raw facts of the paper's Figure 3, in a dozen tokens a VM. Training shuffles the VMs.

    A model reads forwards: it cites the facts that follow a name, and judges those before one.
    So each VM's name stands on both sides.
    """
    names, rows = _letters(len(offers.vms), rng), vm_facts(offers)
    order = range(len(names)) if rng is None else rng.permutation(len(names))
    return Prompt(
        "Choose the cheapest VM that ends the job by its deadline. Each has a type, a wait in ms, "
        f"a speed and a price. The other type is slower. {_ANSWER_FORM}",
        f"{job_facts(offers)};" + "".join(f" {names[vm]} {rows[vm]} {names[vm]};" for vm in order),
        names,
    )


def compact(offers: Offers, rng: np.random.Generator | None = None) -> Prompt:
    """An ablation that says whether each VM meets the deadline, and so gives the answer away."""
    names = _letters(len(offers.vms), rng)
    rows = zip(states(offers), offers.vms["price"], names, strict=True)
    return Prompt(
        "Choose the cheapest VM that meets the deadline. Each VM has a state, a price and a name. "
        f"States: free and soon are on time; late and wrong (type) are not. {_ANSWER_FORM}",
        f"Job {job_type(offers)}, deadline {offers.deadline_s[0]:.2f} s: "
        + " ".join(f"{state}{price:g} {name}" for state, price, name in rows),
        names,
    )


def paper(offers: Offers, rng: np.random.Generator | None = None) -> Prompt:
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


STYLES: dict[str, Callable[[Offers, np.random.Generator | None], Prompt]] = {
    style.__name__: style for style in (facts, paper, compact)
}
