"""The short table that ends a run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

_SHOWN = (
    *("energy_kwh", "energy_bound_kwh", "cost", "migrations", "unserved_share"),
    *("sla_violation_rate", "slatah", "tasks_finished"),
    *("jobs", "success_rate", "invalid_rate", "mean_cost"),
    *("mean_response_s", "p99_response_s", "queue_wait_s", "reward", "decision_ms"),
    *("validation_reward", "convergence_cpu_s", "cpu_s", "samples"),
)


def summary_table(path: Path, summary: Mapping[str, Any]) -> str:
    rows = [f"{name:<20}{_cell(summary[name]):>12}" for name in _SHOWN if name in summary]
    return "\n".join([*rows, f"All results are in {path}"])


def _cell(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1e4 else f"{value:.5g}"
