"""VM placement with migration, energy and SLA."""

from cloudsim_bridge.environment import Environment

ENVIRONMENT = Environment(
    scenario="a2drl",
    metrics=("reward", "energy_kwh", "unserved_share", "migrations", "cost", "sla_violation_rate"),
    further_metrics=(
        "energy_bound_kwh",
        "slatah",
        "tasks_finished",
        "mean_response_s",
        "queue_wait_s",
    ),
    baselines=("lr_mmt", "thr_mmt"),
    options={"bound": False, "log_hosts": False},
    picture=f"{__name__}.picture.PICTURE",
    sections=f"{__name__}.report.sections",
    moved={
        "cloudsim_bridge.scenarios.placement.PlacementScenario": (
            f"{__name__}.settings.PlacementScenario"
        )
    },
)
