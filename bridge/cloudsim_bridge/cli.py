"""The `cloudsim-bridge` command."""

import argparse
import os
import signal
import sys
from collections.abc import Callable
from importlib import metadata

from omegaconf import DictConfig

from cloudsim_bridge.config import choices, compose
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.runs.console import summary_table
from cloudsim_bridge.runs.episode import run
from cloudsim_bridge.runs.server import serve
from cloudsim_bridge.runs.training import train
from cloudsim_bridge.scenarios.problem import Problem, make_problem


def main() -> None:
    arguments = _parser().parse_intermixed_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Unless told otherwise, nothing is fitted to the test split.
        split = ["trace.split=train"] if arguments.command in ("train", "tune") else []
        _COMMANDS[arguments.command](compose([*split, *arguments.overrides]))
    except (BridgeError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


def _run(config: DictConfig) -> None:
    """simulate one episode and keep its results"""
    print(summary_table(*run(config, _problem(config), progress=True)))


def _train(config: DictConfig) -> None:
    """train a learned agent, or go on with one that was stopped"""
    print(summary_table(*train(config, _problem(config))))


def _serve(config: DictConfig) -> None:
    """wait for simulators started with ./gradlew run"""
    serve(config, _problem(config))


def _problem(config: DictConfig) -> Problem:
    problem = make_problem(config)
    for note in problem.notes:
        print(f"trace: {note}", file=sys.stderr)
    return problem


_COMMANDS: dict[str, Callable[[DictConfig], None]] = {"run": _run, "serve": _serve, "train": _train}


def _parser() -> argparse.ArgumentParser:
    groups = {"commands": {name: command.__doc__ or "" for name, command in _COMMANDS.items()}}
    groups |= {f"{group}=": choices(group) for group in ("scenario", "trace", "agent")}
    listing = "\n\n".join(
        "\n".join([title, *(f"  {name:<18}{line}" for name, line in options.items())])
        for title, options in groups.items()
    )
    parser = argparse.ArgumentParser(
        prog="cloudsim-bridge",
        description="Write cloud schedulers in Python and judge them in CloudSim Plus.",
        epilog=f"{listing}\n  {'FILE.py':<18}Your own agent.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=_COMMANDS)
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="such as agent=lr_mmt")
    parser.add_argument("--version", action="version", version=metadata.version("cloudsim-bridge"))
    return parser
