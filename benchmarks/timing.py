"""Times rivals in turns, so that a drift of the machine touches all alike."""

import time
from collections.abc import Callable, Mapping, Sequence
from statistics import median

from tabulate import tabulate

Trial = Callable[[], float]
"""Does some work, and returns the seconds that one unit of it took."""


def timed(work: Callable[[], object], units: int = 1) -> Trial:
    def trial() -> float:
        began_s = time.perf_counter()
        work()
        return (time.perf_counter() - began_s) / units

    return trial


def race(trials: Mapping[str, Trial], rounds: int = 5, warm_up_s: float = 3) -> dict[str, float]:
    """The median seconds of each, after the JIT compilers have had their time."""
    for trial in trials.values():
        began_s = time.perf_counter()
        while time.perf_counter() - began_s < warm_up_s:
            trial()
    results = [{name: trial() for name, trial in trials.items()} for _ in range(rounds)]
    return {name: median(result[name] for result in results) for name in trials}


def table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n{tabulate(rows, header, 'github', disable_numparse=True)}", flush=True)


def rates(title: str, unit: str, seconds: Mapping[str, float]) -> None:
    """Against the first entry."""
    first_s = next(iter(seconds.values()))
    rows = [
        (n, f"{1 / s:,.{2 if s > 0.1 else 0}f}", f"{s * 1e6:,.1f}", f"{first_s / s:.2f}×")
        for n, s in seconds.items()
    ]
    table(title, ("", f"{unit}/s", "µs each", "ratio"), rows)
