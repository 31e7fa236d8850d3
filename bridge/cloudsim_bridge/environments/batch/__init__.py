"""Batches of tasks and workflows, mapped to VMs for their makespan."""

from cloudsim_bridge.environment import Environment, Metric
from cloudsim_bridge.storage import CONVERGENCE_LOG

_TITLES = {
    "makespan_s": Metric("makespan (s)"),
    "makespan_bound_s": Metric("bound on makespan (s)"),
    "makespan_gap": Metric("gap to the bound (%)", 100),
    "mean_response_s": Metric("response time (s)"),
    "imbalance": Metric("imbalance"),
    "cost": Metric("cost ($)"),
    "energy_kwh": Metric("energy (kWh)"),
    "tasks": Metric("tasks"),
    "tasks_late": Metric("tasks late"),
}

ENVIRONMENT = Environment(
    scenario="batch",
    metrics=("reward", "makespan_s", "makespan_gap", "cost", "energy_kwh", "mean_response_s"),
    further_metrics=("makespan_bound_s", "imbalance", "tasks", "tasks_late"),
    titles=_TITLES,
    baselines=("heft", "max_min", "earliest_finish"),
    picture=f"{__name__}.picture.PICTURE",
    sections=f"{__name__}.report.sections",
    replay=f"{__name__}.replay.replay",
    scorer="cloudsim_agents.batch.score.Scorer",
    agent_files=(CONVERGENCE_LOG,),
)
