"""Single-job dispatch to FCFS queues."""

from cloudsim_bridge.environment import Environment
from cloudsim_bridge.storage import REASONING_LOG, TRAINING_FLEETS

ENVIRONMENT = Environment(
    scenario="lars",
    metrics=(
        "reward",
        "mean_response_s",
        "p99_response_s",
        "success_rate",
        "invalid_rate",
        "false_explanation_rate",
        "mean_cost",
    ),
    further_metrics=("jobs", "makespan_s"),
    baselines=("greedy_reward", "cheapest_on_time", "earliest"),
    picture=f"{__name__}.picture.PICTURE",
    sections=f"{__name__}.report.sections",
    overview=f"{__name__}.report.across_fleets",
    agent_files=(REASONING_LOG, TRAINING_FLEETS),
    moved={
        "cloudsim_bridge.scenarios.dispatch.DispatchScenario": (
            f"{__name__}.settings.DispatchScenario"
        )
    },
)
