"""Autoscaling: at each interval, the agent says how many VMs are to serve the next requests."""

from pathlib import Path

from cloudsim_bridge import Environment, Metric

ENVIRONMENT = Environment(
    scenario="autoscaling",
    metrics=("reward", "mean_response_s", "mean_vms"),
    titles={"mean_response_s": Metric("response time (s)"), "mean_vms": Metric("VMs")},
    baselines=("proportional",),
    conf=Path(__file__).with_name("conf"),
    java=[Path(__file__).with_name("java")],
)
