"""What the single and the vector environment share: the simulator, its spaces and its seeds."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from hydra.utils import get_object

from cloudsim_bridge.config import compose
from cloudsim_bridge.environment import find_environment, gymnasium_id
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.gym.picture import Picture
from cloudsim_bridge.problem import make_problem, usual_split, with_split
from cloudsim_bridge.wire.simulator import Simulator

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}

# The state has no natural bounds, and Gymnasium's checker objects to infinite ones.
_STATE_BOUND = 1e12


def open_simulator(
    environment: str,
    overrides: Sequence[str],
    action: str,
    info: Sequence[str],
    render_mode: str | None,
    envs: int,
    state: Sequence[str] = ("state",),
) -> tuple[Simulator, int | None]:
    """The simulator, and the seed of its first episode if the overrides give one."""
    if render_mode not in (None, "rgb_array"):
        raise BridgeError(f'render_mode is "{render_mode}"; expected "rgb_array" or None')
    drawn = picture(environment) if render_mode else None
    if render_mode and not drawn:
        raise BridgeError(f"{gymnasium_id(environment)} has no picture to render")
    default = f"scenario={find_environment(environment).scenario}"
    config = compose(overrides if isinstance(overrides, str) else [default, *overrides])
    # An environment is for training, so it keeps off a half that is held out for tests.
    problem = make_problem(with_split(config, "train") if usual_split(config) == "test" else config)
    if problem.environment != environment:
        raise BridgeError(
            f"scenario {config.scenario.name} is for {gymnasium_id(problem.environment)}"
        )
    observe = (*state, *info, *(drawn.observes if drawn else ()))
    seeded = any(override.startswith("seed=") for override in overrides)
    return Simulator(problem, observe, action, envs), config.seed if seeded else None


def picture(environment: str) -> Picture | None:
    name = find_environment(environment).picture
    return get_object(name) if name else None


def metadata(environment: str) -> dict[str, Any]:
    return METADATA | ({} if find_environment(environment).picture else {"render_modes": []})


def rendered(
    simulator: Simulator, observation: dict[str, np.ndarray] | None, env: int
) -> np.ndarray:
    drawn = picture(simulator.problem.environment)
    assert drawn
    latest(observation, drawn.observes[0])
    assert observation
    return drawn.rgb(observation, env)


def observation_space(simulator: Simulator) -> spaces.Box:
    return spaces.Box(-_STATE_BOUND, _STATE_BOUND, simulator.observations["state"].shape)


def episode_seed(seed: int | None, rng: np.random.Generator) -> int:
    """A given seed is the workload's, as on the command line; later ones follow from it."""
    return int(rng.integers(2**63)) if seed is None else seed


def latest(observation: dict[str, np.ndarray] | None, name: str) -> np.ndarray:
    if observation is None:
        raise BridgeError("call reset() first")
    if name not in observation:
        raise BridgeError(f'make the environment with "{name}" in its info argument')
    return observation[name]


def action_masks(simulator: Simulator, observation: dict[str, np.ndarray] | None) -> np.ndarray:
    masks = latest(observation, "action_mask").copy()  # [envs, ..., choices]
    if simulator.action.choices:
        masks[~masks.any(axis=-1)] = True  # a choice that will be ignored must still exist
    return masks


def handed_over(state: np.ndarray) -> np.ndarray:
    """For a learner to change at will. One from shared memory is a copy already."""
    try:
        state.flags.writeable = True
    except ValueError:
        return state.copy()
    return state
