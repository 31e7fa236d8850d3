"""The wait at each VM."""

import numpy as np
from matplotlib.axes import Axes

from cloudsim_bridge.gym.picture import BLUE, ORANGE, Picture
from cloudsim_bridge.wire.simulator import Observation


def _queues(axes: Axes, observation: Observation) -> None:
    job, vms = observation["job"], observation["vms"]
    for io, colour, label in ((0, BLUE, "CPU VM"), (1, ORANGE, "I/O VM")):
        places = np.flatnonzero(vms["io"] == io)
        axes.bar(places, vms["wait_s"][places], color=colour, label=label)
    axes.axhline(float(job["deadline_s"]), color="grey", linestyle="--", label="deadline")
    kind = "I/O" if job["io"] else "CPU"
    title = f"job {job['id']:.0f}: {kind}, length {job['length']:.0f}" if job["id"] >= 0 else "done"
    top = 1.3 * max(vms["wait_s"].max(), float(job["deadline_s"]), 0.01)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(title=title, xlabel="VM", ylabel="wait (s)", ylim=(0, top))


PICTURE = Picture(("job", "vms"), _queues)
