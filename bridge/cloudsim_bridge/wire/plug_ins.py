"""Finds the simulator of a problem, with the Java of its environment."""

from pathlib import Path

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.problem import Problem
from cloudsim_bridge.wire import jvm
from cloudsim_bridge.wire.javac import compiled


def connect(problem: Problem, recorded: bool = False) -> jvm.Link:
    """`recorded` says that a run's folder will keep the result."""
    return (
        problem.connect(recorded)
        if problem.connect
        else jvm.connect(class_path(problem.environment))
    )


def class_path(environment: str) -> list[Path]:
    """What it adds to the simulator's."""
    given = find_environment(environment).java
    jars = [path for path in given if not path.is_dir()]
    built = [
        compiled(sources, folder, [jvm.LIBRARY, jvm.JARS / "cloudsimplus.jar", *jars])
        for folder in given
        if (sources := sorted(folder.rglob("*.java")))
    ]
    return [*built, *given]
