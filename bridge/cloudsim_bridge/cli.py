"""The `cloudsim-bridge` command."""

import argparse
import atexit
import gc
import os
import re
import signal
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from cloudsim_bridge.config import as_yaml, choices, compose
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.notebook import report
from cloudsim_bridge.overrides import search_path
from cloudsim_bridge.problem import Problem, make_problem, with_split
from cloudsim_bridge.runs.console import printable, summary_table
from cloudsim_bridge.runs.episode import run
from cloudsim_bridge.runs.repeat import repeat
from cloudsim_bridge.runs.server import serve
from cloudsim_bridge.runs.stored import StoredRun
from cloudsim_bridge.runs.sweep import deaf_to_weights, ignored_weights, sweep
from cloudsim_bridge.runs.training import train
from cloudsim_bridge.runs.tuning import as_overrides, tune
from cloudsim_bridge.settings import target_of
from cloudsim_bridge.wire.jvm import LIBRARY, shared_jvm, start_shared_jvm, stop_shared_jvm

_MOST_PRINTED_TABLES = 6


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Hydra and Numba make many lasting objects; collecting garbage among them is a fifth of a run.
    gc.set_threshold(100_000)
    # Skip the garbage collection at exit too, unless torch is loaded: it would report leaks.
    atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
    try:
        arguments = _parser().parse_intermixed_args()
        command, words = arguments.command, arguments.words
        if arguments.config_dir:
            if not arguments.config_dir.expanduser().is_dir():
                raise BridgeError(f"--config-dir {arguments.config_dir} is not a folder")
            words.append(search_path([arguments.config_dir.expanduser()]))
        if arguments.cfg:
            print(as_yaml(words, arguments.cfg, arguments.resolve), end="")
        elif arguments.multirun or _has(words, "experiment"):
            _sweep(command, words)
        else:
            _COMMANDS[command](words)
    except (BridgeError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        stop_shared_jvm()  # before py4j tells it of dropped objects, which waits if it hangs
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


def _run(words: list[str]) -> None:
    """Simulate one episode, and keep its results."""
    config, problem = _load(words, starts_jvm=True)
    print(summary_table(problem, *run(config, problem, progress=True)), flush=True)
    if not problem.connect:
        shared_jvm().classes.make()


def _train(words: list[str]) -> None:
    """Train a learned agent, or go on with one that was stopped."""
    config, problem = _load(words, "train")
    print(summary_table(problem, *train(config, problem)))


def _tune(words: list[str]) -> None:
    """Find an agent's best parameters on the training split."""
    config, problem = _load(words, "train")
    print("Best:", as_overrides(config, tune(config, problem, report=print)))


def _serve(words: list[str]) -> None:
    """Wait for simulators or models that you start yourself."""
    serve(*_load(words))


def _report(words: list[str]) -> None:
    """report DIR [baseline= x= metrics= agents= labels=]: write tables and figures."""
    keys = ("baseline", "x", "metrics", "agents", "labels", "figures")
    options: dict[str, Any] = dict(w.split("=", 1) for w in words if _has([w], *keys))
    options["figures"] = options.get("figures", "").lower() != "false"
    if "labels" in options:  # a label may hold a comma, if no colon follows before the next
        pairs = [each.partition(":") for each in re.split(r",(?=[^,:]+:)", options["labels"])]
        if not all(label for *_, label in pairs):
            raise BridgeError("labels must be pairs, such as labels=a2drl:Ours,lr_mmt:LR-MMT")
        options["labels"] = {name.strip(): label.strip() for name, _, label in pairs}
    written = report(_one_folder([w for w in words if not _has([w], *keys)]), **options)
    _print_tables(written.rankings)
    findings = written.findings[:_MOST_PRINTED_TABLES]
    print(*map(printable, findings), *written.notes, f"The report is {written.page}", sep="\n")


def _view(words: list[str]) -> None:
    """view RUN [RUN]: write a page that replays a run, or two side by side."""
    from cloudsim_bridge.reports.replay import view  # its libraries are slow to import

    print(f"The page is {view([Path(word).expanduser() for word in words])}")


def _repeat(words: list[str]) -> None:
    """repeat DIR: simulate a stored run again, and check that its results are the same."""
    changes = repeat(_one_folder(words))
    print(
        "The results and the logs are the same"
        + (f", though {', '.join(changes)}." if changes else ".")
    )


def _check(words: list[str]) -> None:
    """Hold a scenario's environment to the protocol."""
    from cloudsim_bridge.compliance import check

    check(words, report=lambda name: print(f"ok: {name}", flush=True))


def _jar(words: list[str]) -> None:
    """Print the path of the Java library that a model depends on."""
    print(LIBRARY)


def _sweep(command: str, words: list[str]) -> None:
    from cloudsim_bridge.reports.ranking import rankings
    from cloudsim_bridge.reports.study import studies

    if command not in ("run", "train"):
        raise BridgeError("-m and experiment= are for run and train")
    deaf = deaf_to_weights(words) if command == "run" else {}
    for note in deaf.values():
        print(note, file=sys.stderr, flush=True)
    out, jobs = sweep(command, words)
    runs = [StoredRun.read(path) for path in dict.fromkeys(p for job in jobs for p in job.runs)]
    if runs and _has(words, "experiment"):
        _report([str(out)])
    else:
        trainings = [StoredRun.read(job.training) for job in jobs if job.training]
        failures = [job.failure for job in jobs if job.failure]
        _print_tables(rankings(studies(runs, failures, trainings), None))
    for name in (each for each in ignored_weights(runs) if each not in deaf):
        print(
            f"{name} ignores the reward's weights: its schedules were the same under all of them."
        )
    unseen = {path: job.unseen for job in jobs for path in job.runs if job.unseen}
    reasons = {
        each.config["agent"]["name"]: unseen[each.path] for each in runs if each.path in unseen
    }
    for name, reason in reasons.items():
        print(f"{name} {reason}, so what it reads is not known, and no sweep skips its jobs.")
    failed, skipped = [job for job in jobs if job.error], sum(job.skipped for job in jobs)
    print(f"{len(jobs) - len(failed)} of {len(jobs)} jobs are finished ({skipped} before) in {out}")
    if failed:
        raise BridgeError(
            "".join(["these jobs failed:", *(f"\n  {j.overrides}: {j.error}" for j in failed)])
        )


def _print_tables(rankings: list) -> None:
    from cloudsim_bridge.reports.formats import terminal
    from cloudsim_bridge.reports.weightings import tables_of

    studies = list(dict.fromkeys(ranking.study for ranking in rankings))
    for study in studies[:_MOST_PRINTED_TABLES]:
        for table in tables_of([each for each in rankings if each.study is study]):
            if table.name != "differences":
                print(terminal(table), end="\n\n")
    for study in studies[_MOST_PRINTED_TABLES:]:
        print(*(f"{study.label}. {note}\n" for note in study.notes), sep="", end="")
    if len(studies) > _MOST_PRINTED_TABLES:
        print(f"The report has all {len(studies)} settings: cloudsim-bridge report DIR")


def _load(
    overrides: list[str], split: str | None = None, starts_jvm: bool = False
) -> tuple[DictConfig, Problem]:
    """`split` replaces the trace's usual one, where the overrides state none."""
    if _has(overrides, "launcher"):
        raise BridgeError("launcher= is for sweeps; add -m")
    config = with_split(compose(overrides), split) if split else compose(overrides)
    if starts_jvm and not getattr(target_of(config.scenario, "scenario"), "has_own_jvm", False):
        start_shared_jvm()  # while the trace is read
    problem = make_problem(config)
    for note in problem.notes:
        print(f"trace: {note}", file=sys.stderr)
    return config, problem


def _has(words: list[str], *keys: str) -> bool:
    return any(word.lstrip("+").startswith(f"{key}=") for word in words for key in keys)


def _one_folder(words: list[str]) -> Path:
    if len(words) != 1:
        raise BridgeError(f"expected one folder, and got {' '.join(words) or 'none'}")
    return Path(words[0]).expanduser()


_COMMANDS: dict[str, Callable[[list[str]], None]] = {
    command.__name__[1:]: command
    for command in (_run, _train, _tune, _serve, _report, _view, _repeat, _check, _jar)
}


def _parser() -> argparse.ArgumentParser:
    groups = {"commands": {name: command.__doc__ or "" for name, command in _COMMANDS.items()}}
    groups |= {
        f"{group}=": choices(group) for group in ("experiment", "scenario", "trace", "agent")
    }
    listing = "\n\n".join(
        "\n".join([title, *(f"  {name:<18}{line}" for name, line in options.items())])
        for title, options in groups.items()
    )
    parser = argparse.ArgumentParser(
        prog="cloudsim-bridge",
        description="Write cloud schedulers in Python and judge them in CloudSim Plus.",
        epilog=f"{listing}\n\nYour own: agent or reward=FILE.py, scenario or experiment=FILE.yaml",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=_COMMANDS)
    parser.add_argument("words", nargs="*", metavar="key=value", help="such as seed=3")
    parser.add_argument(
        "-m", "--multirun", action="store_true", help="sweep over lists: seed=0,1,2"
    )
    parser.add_argument("-c", "--cfg", choices=("job", "hydra", "all"), help="print the settings")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in ${…}")
    parser.add_argument("-cd", "--config-dir", type=Path, help="a further folder of groups")
    parser.add_argument("--version", action="version", version=metadata.version("cloudsim-bridge"))
    return parser
