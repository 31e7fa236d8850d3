"""A user's own CloudSim Plus model, which has called `Bridge.attach`."""

from cloudsim_bridge.environment import Environment

ENVIRONMENT = Environment(
    scenario="model",
    metrics=(
        "reward",
        "makespan_s",
        "mean_response_s",
        "cloudlets_unfinished",
        "vms_lost",
        "energy_kwh",
    ),
    further_metrics=(
        "cloudlets_finished",
        "vms_failed",
        "migrations",
        "cost",
        "decisions",
        "refusals",
    ),
    minor_metrics=(
        "cloudlets_finished",
        "vms_failed",
        "migrations",
        "cost",
        "decisions",
        "refusals",
        "decision_ms",
    ),
    baselines=("as_written",),
    file_suffix=".java",
)
