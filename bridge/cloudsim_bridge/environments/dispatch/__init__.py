"""Single-job dispatch to FCFS queues."""

from cloudsim_bridge.environment import Environment, Metric
from cloudsim_bridge.storage import REASONING_LOG, TRAINING_FLEETS

_TITLES = {
    "mean_response_s": Metric("response time (s)"),
    "p99_response_s": Metric("99th percentile (s)"),
    "max_response_s": Metric("longest response (s)"),
    "makespan_s": Metric("makespan (s)"),
    "success_rate": Metric("deadlines met (%)", 100, higher_is_better=True),
    "mean_cost": Metric("cost of a job"),
    "jobs": Metric("jobs"),
    "invalid_rate": Metric("invalid answers (%)", 100),
    "true_explanation_rate": Metric("true explanations (%)", 100, higher_is_better=True),
    "false_explanation_rate": Metric("false explanations (%)", 100),
    "prompt_tokens": Metric("prompt tokens"),
    "completion_tokens": Metric("completion tokens"),
}

ENVIRONMENT = Environment(
    scenario="lars",
    metrics=(
        "reward",
        "mean_response_s",
        "success_rate",
        "mean_cost",
        "p99_response_s",
        "invalid_rate",
        "false_explanation_rate",
    ),
    further_metrics=("jobs", "makespan_s"),
    baselines=("greedy_reward", "cheapest_on_time", "earliest"),
    picture=f"{__name__}.picture.PICTURE",
    sections=f"{__name__}.report.sections",
    titles=_TITLES,
    axis_notes={"scenario.vms": "as in Figure 6 of the LarS paper (Pei et al., 2025)"},
    replay=f"{__name__}.replay.replay",
    scorer="cloudsim_agents.dispatch.offers.scorer",
    agent_files=(REASONING_LOG, TRAINING_FLEETS),
    moved={
        "cloudsim_bridge.scenarios.dispatch.DispatchScenario": (
            f"{__name__}.settings.DispatchScenario"
        )
    },
)
