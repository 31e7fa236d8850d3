import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cloudsim_bridge import BridgeError, compose, make_agent, run
from cloudsim_bridge.runs.sweep import sweep
from rig import COMMAND, ROOT, agent_file, cli, problem, write

QUICK = "agent=random", "scenario.intervals=3"


def test_a_run_fills_its_folder_and_does_not_import_torch():
    command = [
        sys.executable,
        "-X",
        "importtime",
        COMMAND,
        "run",
        "agent=lr_mmt",
        "out=a b",
        "log_hosts=true",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0 and "energy_kwh" in done.stdout
    assert "numpy" in done.stderr and " torch" not in done.stderr
    names = "intervals", "migrations", "tasks", "refusals", "placements", "overloads", "hosts"
    logs = {f"{name}.csv" for name in (*names, "fleet")}
    assert {path.name for path in Path("a b").iterdir()} == logs | {
        "config.yaml",
        "run.json",
        "summary.json",
    }
    assert len(Path("a b/intervals.csv").read_text().splitlines()) == 289
    record = json.loads(Path("a b/run.json").read_text())
    assert (record["format_version"], len(record["trace_checksum"])) == (1, 64)
    assert (
        f'cloudsimplus:{record["versions"]["cloudsim_plus"]}"'
        in (ROOT / "gradle/libs.versions.toml").read_text()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            lambda: [agent_file("return np.zeros(3)")],
            "the action has shape (3,); expected (100, 100)",
        ),
        (lambda: [agent_file("return np.full((100, 100), np.nan)")], "NaN at slot 0, host 0"),
        (lambda: [agent_file("return 1 / 0")], "mine.py, line 7: ZeroDivisionError"),
        (
            lambda: ["scenario.hots=5"],
            "scenario.hots is not a setting; did you mean scenario.hosts?",
        ),
        (lambda: ["trace=bitbrains", "trace.path=nowhere"], "nowhere does not exist"),
    ],
)
def test_a_failure_is_one_message_and_frees_the_folder(arguments, message):
    done = cli("run", *arguments(), "out=run")
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert run(compose([*QUICK, "out=run"]))[1]["tasks_arrived"] > 0


def test_a_missing_java_is_named():
    done = cli("run", *QUICK, env={"PATH": ""})
    assert (done.returncode, done.stderr) == (
        1,
        "error: there is no java on PATH; install Java 17 or later\n",
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("reward.alpha=-1", r"reward\.alpha is -1"),
        ("reward.lambda=.nan", r"reward\.lambda is"),
        (
            "scenario.host_types.dell_r820.power_w=[1]",
            r"scenario\.host_types\.dell_r820\.power_w",
        ),
        ("scenario.vm_types.xlarge.cores=65", r"scenario\.vm_types\.xlarge needs 65 cores"),
        ("scenario.hosts=1000000000", r"scenario\.hosts is 1000000000"),
        ("scenario=lars scenario.jobs=1000000000", r"scenario\.jobs is"),
        ("scenario=beloglazov trace.intervals=10", r"scenario\.intervals is 288"),
        ("+scenario.hots=5", r"scenario\.hots is not a setting"),
        ("+sed=5", "sed is not a setting"),
        ("seed=-1", "seed is -1"),
        ("agent=lr_mt", 'there is no agent "lr_mt"'),
        ("trace=bitbrains", r"trace\.path is not set"),
        ("trace.split=tset", r"trace\.split is 'tset'"),
        ("trace=swf trace.path=x", "holds jobs"),
        ("seed", "expected key=value"),
    ],
)
def test_impossible_settings_are_refused_by_key(overrides, message):
    with pytest.raises(BridgeError, match=message):
        problem(*overrides.split())


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("scenario=lars agent=thr_mmt", "is for placement"),
        ("agent=thr_mmt agent.detector=x", r"agent\.detector is 'x'"),
        ("agent=thr_mmt +agent.treshold=1", r"agent\.treshold is not a setting"),
        ("agent=absent.py", "does not exist"),
    ],
)
def test_an_agent_that_cannot_run_is_refused(overrides, message):
    with pytest.raises(BridgeError, match=message):
        run(compose(overrides.split()))


def test_another_run_is_never_overwritten():
    path, _ = run(compose([*QUICK, "out=run"]))
    before = {file: file.read_bytes() for file in path.iterdir()}
    for other in ("seed=0", "seed=1"):
        with pytest.raises(BridgeError, match="holds another run"):
            run(compose([*QUICK, other, "out=run"]))
    assert {file: file.read_bytes() for file in path.iterdir()} == before
    Path("config.yaml").write_text("someone's own")
    with pytest.raises(BridgeError, match="holds another run"):
        run(compose([*QUICK, "out=."]))
    assert run(compose(QUICK))[0] != run(compose(QUICK))[0]


def test_help_lists_the_choices():
    text = cli("--help").stdout
    assert all(f"  {name} " in text for name in ("lars_bursty", "planetlab", "mad_mc", "serve"))


def test_decision_time_leaves_out_the_first_decision():
    body = "time.sleep(0.01 if observation['state'][:, :100].any() else 1); return np.eye(100)"
    assert 10 <= run(compose([agent_file(body), "scenario.intervals=4"]))[1]["decision_ms"] < 200


@pytest.mark.parametrize("name", ["1e3", "007", "true", "données (2) [a=b], it's", "a,b"])
def test_a_path_works_as_the_shell_passes_it(name):
    write(f"in/{name}/{name}", "vm,time,cpu\na,0,50\n")
    agent_file("return np.ones((100, 100))")
    shutil.move("mine.py", f"in/{name}/{name}.py")
    overrides = ["trace=table", f"trace.path=in/{name}/{name}", "scenario.intervals=2"]
    path, _ = run(compose([f"agent=in/{name}/{name}.py", *overrides, f"out={name}"]))
    assert path == Path(name)
    out, jobs = sweep("run", [f"agent=random,in/{name}/{name}.py", *overrides, f"out=swept/{name}"])
    assert out == Path("swept", name).absolute() and [job.error for job in jobs] == [None, None]


def test_the_answer_of_tune_can_be_pasted_into_run():
    agent = f"agent={ROOT}/examples/my_agent.py", "scenario.intervals=3"
    done = cli("tune", *agent, "+agent.tune.headroom=[0.1,0.3]", "tune.episodes=1")
    answer = shlex.split(done.stdout.splitlines()[-1].removeprefix("Best:"))
    assert make_agent(compose([*agent, *answer])).headroom in (0.1, 0.3)


@pytest.mark.parametrize("options", ["-XX:+UseG1GC", "-Xmx40m -XX:MaxHeapFreeRatio=60 -verbose:gc"])
def test_the_users_own_java_options_hold(options):
    done = cli("run", *QUICK, env=os.environ | {"JAVA_TOOL_OPTIONS": options})
    assert done.returncode == 0, done.stderr


def test_the_package_needs_no_symbolic_link():
    assert not [
        path
        for part in ("bridge", "agents")
        for path in (ROOT / part).rglob("*")
        if path.is_symlink()
    ]
