"""How long each VM is still taken."""

import numpy as np
from matplotlib.axes import Axes

from cloudsim_bridge.gym.picture import BLUE, Picture
from cloudsim_bridge.wire.simulator import Observation


def _vms(axes: Axes, observation: Observation) -> None:
    clock_s, free_at_s = float(observation["task"]["clock_s"]), observation["vms"]["free_at_s"]
    axes.bar(np.arange(len(free_at_s)), free_at_s - clock_s, color=BLUE, label="expected")
    axes.set(title=f"at {clock_s:,.1f} s", xlabel="VM", ylabel="until it is free (s)")


PICTURE = Picture(("task", "vms"), _vms)
