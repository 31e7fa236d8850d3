"""The environment's baseline."""

from cloudsim_bridge import Agent, Context, Observation


class Proportional(Agent):
    """A VM for every few of the last interval's requests."""

    environment = "autoscaling"

    def __init__(self, requests_per_vm: float) -> None:
        self.requests_per_vm = requests_per_vm

    def start(self, context: Context) -> None:
        self._column = context.observations["state"].columns.index("last_requests")
        self._max_vms = context.action.choices

    def act(self, observation: Observation) -> int:
        vms = round(observation["state"][self._column] / self.requests_per_vm)
        return min(max(vms, 1), self._max_vms) - 1
