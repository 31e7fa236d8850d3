"""VM placement with migration, energy and SLA."""

from cloudsim_bridge.environment import Environment, Metric

_TITLES = {
    "energy_kwh": Metric("energy (kWh)"),
    "energy_bound_kwh": Metric("energy bound (kWh)"),
    "carbon_kg": Metric("carbon (kg)"),
    "carbon_bound_kg": Metric("carbon bound (kg)"),
    "electricity_cost": Metric("electricity bill"),
    "tasks_evicted": Metric("tasks evicted"),
    "cost": Metric("cost ($)"),
    "migrations": Metric("migrations"),
    "migration_time_s": Metric("migration time (s)"),
    "unserved_share": Metric("unserved demand (%)", 100),
    "sla_violation_rate": Metric("late tasks (%)", 100),
    "slatah": Metric("SLATAH (%)", 100),
    "pdm": Metric("PDM (%)", 100),
    "slav": Metric("SLAV (1/1000)", 1000),
    "esv": Metric("ESV (kWh)"),
    "overload_time_share": Metric("time overloaded (%)", 100),
    "pdm_pooled": Metric("pooled PDM (%)", 100),
    "esv_pooled": Metric("pooled ESV (kWh)"),
    "makespan_s": Metric("makespan (s)"),
    "normalized_makespan": Metric("normalised makespan"),
    "load_variance": Metric("load variance"),
    "mean_response_s": Metric("response time (s)"),
    "queue_wait_s": Metric("wait in the queue (s)"),
    "tasks_queued": Metric("tasks queued"),
    "tasks_arrived": Metric("tasks arrived"),
    "tasks_finished": Metric("tasks finished", higher_is_better=True),
    "tasks_unfinished": Metric("tasks unfinished"),
    "tasks_running": Metric("tasks running"),
    "tasks_waiting": Metric("tasks waiting"),
    "tasks_rejected": Metric("tasks rejected"),
    "hosts_on_mean": Metric("hosts on"),
    "refusals": Metric("refusals"),
    "second_choices": Metric("second choices"),
}

ENVIRONMENT = Environment(
    scenario="a2drl",
    metrics=("reward", "energy_kwh", "unserved_share", "migrations", "cost", "sla_violation_rate"),
    metrics_if_any=("carbon_kg", "electricity_cost", "tasks_evicted", "tasks_rejected"),
    further_metrics=(
        "energy_bound_kwh",
        "slatah",
        "tasks_finished",
        "mean_response_s",
        "queue_wait_s",
    ),
    baselines=("lr_mmt", "thr_mmt", "best_fit"),
    metrics_by_scenario={
        "beloglazov": ("reward", "energy_kwh", "migrations", "slatah", "pdm", "slav", "esv"),
        "replay": (
            "reward",
            "energy_kwh",
            "hosts_on_mean",
            "unserved_share",
            "migrations",
            "queue_wait_s",
        ),
    },
    titles=_TITLES,
    options={"bound": False, "log_hosts": False, "log_vms": False},
    replaced_whole=("host_types", "vm_types", "sites"),
    replay=f"{__name__}.replay.replay",
    scorer="cloudsim_agents.placement.planner.score.Scorer",
    gymnasium={"CloudSim/PlaceOne-v0": f"{__name__}.place_one:PlaceOneEnv"},
    picture=f"{__name__}.picture.PICTURE",
    sections=f"{__name__}.report.sections",
    moved={
        "cloudsim_bridge.scenarios.placement.PlacementScenario": (
            f"{__name__}.settings.PlacementScenario"
        )
    },
)
