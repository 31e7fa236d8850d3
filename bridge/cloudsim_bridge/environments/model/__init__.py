"""A user's own CloudSim Plus model, which has called `Bridge.attach`."""

from cloudsim_bridge.environment import Environment, Metric

_TITLES = {
    "makespan_s": Metric("makespan (s)"),
    "mean_response_s": Metric("response time (s)"),
    "cloudlets_finished": Metric("cloudlets finished", higher_is_better=True),
    "cloudlets_unfinished": Metric("cloudlets unfinished"),
    "vms_failed": Metric("VMs failed"),
    "vms_lost": Metric("VMs lost"),
    "migrations": Metric("migrations"),
    "energy_kwh": Metric("energy (kWh)"),
    "cost": Metric("cost"),
    "decisions": Metric("decisions"),
    "refusals": Metric("refusals"),
}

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
    titles=_TITLES,
    replay=f"{__name__}.replay.replay",
    baselines=("as_written",),
    file_suffix=".java",
)
