"""The short table that ends a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.problem import Problem

_OF_ANY = ("decision_ms", "validation_reward", "convergence_cpu_s", "cpu_s", "samples")


def summary_table(problem: Problem, path: Path, summary: Mapping[str, Any]) -> str:
    environment = find_environment(problem.environment)
    numbers = [name for name, value in summary.items() if isinstance(value, int | float | None)]
    on = [name for name in environment.metrics_if_any if summary.get(name)]
    shown = environment.shown(
        (*environment.metrics, *on, *environment.further_metrics, *_OF_ANY), numbers
    )
    rows = [f"{printable(name):<22}{_cell(summary[name]):>12}" for name in shown]
    return "\n".join([*rows, f"All results are in {path}"])


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def _cell(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1e4 else f"{value:.5g}"
