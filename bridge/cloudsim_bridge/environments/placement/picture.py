"""The CPU and the RAM of the hosts that are on."""

import numpy as np
from matplotlib.axes import Axes

from cloudsim_bridge.gym.picture import BLUE, ORANGE, Picture
from cloudsim_bridge.wire.simulator import Observation


def _hosts(axes: Axes, observation: Observation) -> None:
    hosts = observation["hosts"]
    on = np.flatnonzero(hosts["on"])
    shown, places = hosts[on], np.arange(len(on))
    axes.bar(places - 0.2, shown["demand_mips"] / shown["mips"], 0.4, color=BLUE, label="CPU")
    axes.bar(
        places + 0.2, 1 - shown["free_ram_mb"] / shown["ram_mb"], 0.4, color=ORANGE, label="RAM"
    )
    axes.axhline(1, color="grey", linewidth=0.8)
    every = len(on) // 20 + 1
    axes.set_xticks(places[::every], on[::every])
    title = f"{len(on)} of {len(hosts)} hosts on, {hosts['power_w'].sum():,.0f} W"
    axes.set(title=title, xlabel="host", ylabel="share of capacity asked for", ylim=(0, 1.3))


PICTURE = Picture(("hosts",), _hosts)
