"""Plays one episode of a problem with an agent."""

import copy
import shutil
import threading
from collections.abc import Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import DictConfig
from tqdm import tqdm

from cloudsim_bridge.agent import Agent, Context
from cloudsim_bridge.atomic import atomic_write
from cloudsim_bridge.environment import environments, find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.origin import Origin
from cloudsim_bridge.identity.result import Identity
from cloudsim_bridge.problem import Problem, make_problem
from cloudsim_bridge.runs.agents import blame_agent, make_agent, require_fit
from cloudsim_bridge.runs.folder import RunFolder, out_folder
from cloudsim_bridge.runs.watchdog import Watchdog
from cloudsim_bridge.storage import OUTPUT_LOG
from cloudsim_bridge.wire.jvm import Link
from cloudsim_bridge.wire.plug_ins import connect
from cloudsim_bridge.wire.simulator import Simulator

Summary = dict[str, Any]


def run(
    config: DictConfig,
    problem: Problem | None = None,
    progress: bool = False,
    agent: Agent | None = None,
) -> tuple[Path, Summary]:
    """Does what `cloudsim-bridge run` does, and returns the run's folder and its summary.

    A `problem` or an `agent` replaces the config's, and the folder says what they were.
    """
    problem = problem or make_problem(config)
    # The JVM starts while the agent's libraries load.
    link = _connect_in_background(problem)
    try:
        agent = make_agent(config) if agent is None else agent
        require_fit(agent, problem)
        ready = link.result()
        path = out_folder(config, Origin.of(agent).settings["name"])
        return path, record(config, problem, agent, path, ready, progress)
    finally:
        if link.exception() is None:
            link.result().stream.close()


def record(
    config: DictConfig, problem: Problem, agent: Agent, path: Path, link: Link, progress: bool
) -> Summary:
    """Plays an episode into a run's folder."""
    Origin.of(agent).note_edits(agent)
    settings = Identity.of_run(config, problem, agent).settings
    files = [*find_environment(problem.environment).agent_files, *[OUTPUT_LOG] * bool(link.output)]
    with (
        RunFolder(path, settings, problem.logs, files) as folder,
        _simulator(problem, agent, logs=problem.logs, on_log=folder.append, link=link) as simulator,
    ):
        summary = play(simulator, agent, config.seed, path, progress, config.timeout_s)
        if link.output:
            link.output.seek(0)
            with atomic_write(path / OUTPUT_LOG) as file:
                shutil.copyfileobj(link.output, file)
        # Now with what the agent and the simulator have read since.
        identity = Identity.of_run(config, problem, agent, link.served, simulator.files_read[0])
        folder.finish(summary, identity.record(simulator.versions, simulator.model_version))
    return summary


def evaluate(problem: Problem, agent: Agent, seeds: Iterable[int]) -> list[Summary]:
    """One summary for each seed. It writes no files."""
    require_fit(agent, problem)
    with _simulator(problem, agent) as simulator:
        return [play(simulator, agent, seed) for seed in seeds]


def play(
    simulator: Simulator,
    agent: Agent,
    seed: int,
    out: Path | None = None,
    progress: bool = False,
    timeout_s: float | None = None,
) -> Summary:
    """Plays one episode on a simulator of one environment."""
    problem, origin = simulator.problem, Origin.of(agent)
    require_fit(agent, problem)
    origin.note_edits(agent)
    rng = np.random.default_rng([seed, 1])
    outcome = simulator.reset([seed])
    decision = environments().get(agent.environment or problem.environment)
    scenario, scorer = copy.copy(simulator.scenarios[0]), decision.scorer if decision else None
    context = Context(scenario, simulator.observations, simulator.action, rng, out, scorer)
    watching = origin.watching()
    with origin.installed():
        with blame_agent(), watching:
            agent.start(context)
        with (
            tqdm(
                total=problem.steps or None, unit="step", leave=False, disable=not progress or None
            ) as bar,
            Watchdog(simulator, timeout_s) as watchdog,
        ):
            while not outcome.summaries:
                observation = {name: batch[0] for name, batch in outcome.observation.items()}
                with blame_agent(), watching:
                    action = agent.act(observation)
                outcome = simulator.step_one(action)
                watchdog.fed()
                bar.update()
        with blame_agent(), watching:
            summary = dict(outcome.summaries[0], **_json_values(agent, outcome.summaries[0]))
        origin.survey(agent)
    origin.note_as_left(agent)
    return summary


def _simulator(problem: Problem, agent: Agent, **options: Any) -> Simulator:
    decision = agent.environment or ""
    return Simulator(
        problem, agent.observes, agent.action, decision=decision, needs=agent.needs, **options
    )


def _json_values(agent: Agent, summary: Summary) -> Summary:
    """The agent's own metrics, as JSON can hold them."""
    values = {name: np.asarray(value).tolist() for name, value in agent.finish().items()}
    if clash := values.keys() & summary.keys():
        raise BridgeError(f"the agent's finish() may not replace {', '.join(sorted(clash))}")
    return {name: None if value != value else value for name, value in values.items()}


def _connect_in_background(problem: Problem) -> Future[Link]:
    link: Future[Link] = Future()

    def work() -> None:
        try:
            link.set_result(connect(problem, recorded=True))
        except Exception as error:
            link.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return link
