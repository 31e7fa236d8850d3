"""Draws the present state of a simulation as an RGB array."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from cloudsim_bridge.gym.episodes import latest
from cloudsim_bridge.scenarios.problem import Problem

_BLUE, _ORANGE = "#0072b2", "#e69f00"


def draw(problem: Problem, observation: dict[str, np.ndarray] | None, env: int) -> np.ndarray:
    figure = Figure(figsize=(6.4, 3.6), dpi=100, layout="constrained")
    axes = figure.add_subplot()
    if problem.environment == "placement":
        _hosts(axes, latest(observation, "hosts")[env])
    else:
        _queues(axes, latest(observation, "job")[env], latest(observation, "vms")[env])
    axes.legend(loc="upper right", ncols=3, frameon=False)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _hosts(axes: Axes, hosts: np.ndarray) -> None:
    on = np.flatnonzero(hosts["on"])
    shown, places = hosts[on], np.arange(len(on))
    axes.bar(places - 0.2, shown["demand_mips"] / shown["mips"], 0.4, color=_BLUE, label="CPU")
    axes.bar(
        places + 0.2, 1 - shown["free_ram_mb"] / shown["ram_mb"], 0.4, color=_ORANGE, label="RAM"
    )
    axes.axhline(1, color="grey", linewidth=0.8)
    every = len(on) // 20 + 1
    axes.set_xticks(places[::every], on[::every])
    title = f"{len(on)} of {len(hosts)} hosts on, {hosts['power_w'].sum():,.0f} W"
    axes.set(title=title, xlabel="host", ylabel="share of capacity asked for", ylim=(0, 1.3))


def _queues(axes: Axes, job: np.ndarray, vms: np.ndarray) -> None:
    for io, colour, label in ((0, _BLUE, "CPU VM"), (1, _ORANGE, "I/O VM")):
        places = np.flatnonzero(vms["io"] == io)
        axes.bar(places, vms["wait_s"][places], color=colour, label=label)
    axes.axhline(float(job["deadline_s"]), color="grey", linestyle="--", label="deadline")
    kind = "I/O" if job["io"] else "CPU"
    title = f"job {job['id']:.0f}: {kind}, length {job['length']:.0f}" if job["id"] >= 0 else "done"
    top = 1.3 * max(vms["wait_s"].max(), float(job["deadline_s"]), 0.01)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(title=title, xlabel="VM", ylabel="wait (s)", ylim=(0, top))
