"""What the bridge costs in an attached model."""

import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from cloudsim_bridge import Simulator, compose, make_problem
from stepping import bare_stream
from timing import Trial, race, rates, table

_MODEL = f"scenario={Path(__file__).with_name('HundredHosts.java')}"
_VMS = 100


def models() -> None:
    with ExitStack() as stack:
        payloads = [np.int32(0).tobytes()] * 10_000
        trials = {
            "bare gRPC round trip": stack.enter_context(bare_stream(payloads, 8 * 5 * (_VMS + 1))),
            "a decision, of 10,000 cloudlets": _decisions(stack, 10_000),
            "a decision, of 100,000 cloudlets": _decisions(stack, 100_000),
        }
        seconds = race(trials, rounds=3)
    rates("An attached model with 100 hosts", "decisions", seconds)
    bare_s, few_s, many_s = seconds.values()
    rows = [
        ("a decision ÷ a bare round trip", f"{few_s / bare_s:.2f}"),
        ("100,000 cloudlets ÷ 10,000", f"{10 * many_s / few_s:.1f}"),
    ]
    table("In the bridge", ("", "ratio"), rows)


def _decisions(stack: ExitStack, cloudlets: int) -> Trial:
    """The broker maps all cloudlets before any runs, so the model's own physics is not counted."""
    problem = make_problem(compose([_MODEL, f"scenario.args=['{cloudlets + 1}']"]))
    simulator = stack.enter_context(Simulator(problem, ("job", "vms"), "vm"))
    actions = [np.array(each % _VMS, np.int32) for each in range(cloudlets)]

    def trial() -> float:
        simulator.reset([0])
        began_s = time.perf_counter()
        for action in actions:
            simulator.step_one(action)
        return (time.perf_counter() - began_s) / cloudlets

    return trial
