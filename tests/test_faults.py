"""Kills, full disks and stuck agents, with real processes."""

import contextlib
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from cloudsim_agents.learning import checkpoint
from cloudsim_bridge import BridgeError, Simulator, compose, run, train
from rig import COMMAND, agent_file, gone, problem, until

QUICK = "agent=random", "scenario.intervals=3"
DROPPED = "error: the simulator has ended or dropped its connection\n"


@pytest.fixture
def running(request):
    pause_s = getattr(request, "param", 0.05)
    agent = agent_file(f"open('began', 'w'); time.sleep({pause_s}); return np.ones((100, 100))")
    with subprocess.Popen(
        [COMMAND, "run", agent, "out=run"], stderr=subprocess.PIPE, text=True
    ) as process:
        until(Path("began").exists)
        java = psutil.Process(process.pid).children()[0]
        yield process, java
        process.kill()
        with contextlib.suppress(psutil.NoSuchProcess):
            java.kill()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_no_jvm_outlives_python(running, how):
    python, java = running
    with pytest.raises(BridgeError, match="another run is writing"):
        run(compose([*QUICK, "out=run"]))
    python.send_signal(how)
    assert python.wait(5) != 0 and until(lambda: gone(java), 5)
    assert python.stderr.read() == ("Stopped.\n" if how == signal.SIGINT else "")
    assert not list(Path("run").glob("*.csv")) and not Path("run/summary.json").exists()


@pytest.mark.parametrize("running", [0.05, 600], indirect=True, ids=["stepping", "thinking"])
def test_a_dead_jvm_is_reported(running):
    python, java = running
    java.kill()
    assert (python.wait(5), python.stderr.read()) == (1, DROPPED)


def test_a_jvm_that_dies_in_mid_step_is_reported(running):
    python, java = running
    java.suspend()
    time.sleep(0.5)  # Python now waits for the answer
    java.kill()
    assert (python.wait(5), python.stderr.read()) == (1, DROPPED)


def test_ctrl_c_stops_a_step_that_never_ends(running):
    python, java = running
    java.suspend()
    time.sleep(0.5)
    python.send_signal(signal.SIGINT)
    assert python.wait(5) == 130 and until(lambda: gone(java), 5)


def test_a_deadline_ends_a_stuck_agent():
    with pytest.raises(BridgeError, match=r"took over timeout_s=0\.3"):
        run(compose([agent_file("time.sleep(60)"), "timeout_s=0.3"]))
    slow = agent_file("time.sleep(0.3); return np.ones((100, 100))")
    assert run(compose([slow, "timeout_s=2", "scenario.intervals=8"]))[1]["decision_ms"] >= 300


def test_a_run_leaves_the_callers_alarm_alone():
    rung = []
    before = signal.signal(signal.SIGALRM, lambda *frame: rung.append(True))
    ringing = "import signal; signal.raise_signal(signal.SIGALRM); return np.eye(100)"
    try:
        run(compose([agent_file(ringing), "timeout_s=60", "scenario.intervals=2"]))
    finally:
        signal.signal(signal.SIGALRM, before)
    assert len(rung) == 2


def test_workloads_past_the_message_limit_are_refused_at_the_first():
    with (
        Simulator(problem("scenario=lars", "scenario.jobs=1000000"), envs=4096) as simulator,
        pytest.raises(BridgeError, match="4,096 workloads would take 102,400,000,000 bytes"),
    ):
        simulator.reset(range(4096))


DQN = (
    "scenario=lars agent=dqn scenario.jobs=50 train.rounds=2 train.validations=2 trace.split=train"
)
DATASET = (
    "scenario=lars agent=lars train.fleets=[[2,2]] train.dqn.rounds=6 train.dqn.validations=1 "
    "train.dqn.validation_episodes=1 train.teacher.steps=400 trace.split=train"
)
# For each kind of file: a command, the size at which it is struck, and the file that gets so large.
WRITES = {
    "log": ("run agent=random", 200_000, "out/migrations.csv*"),
    "cache": ("run agent=random trace=table trace.path=t.csv", 40_000, "cache/traces/*"),
    "checkpoint": (f"train {DQN}", 250_000, "out/resume.safetensors*"),
    "dataset": (f"train {DATASET} train.stages=[dataset]", 40_000, "out/dataset/*"),
}


@pytest.fixture(params=WRITES)
def write(request, monkeypatch):
    """The command, the size, and a function that lists the files in question."""
    command, size, pattern = WRITES[request.param]
    monkeypatch.setenv("CLOUDSIM_BRIDGE_CACHE", str(Path("cache").absolute()))
    rows = (f"{row % 20},{row // 20 * 300},{row % 97}\n" for row in range(20_000))
    Path("t.csv").write_text("vm,time,cpu\n" + "".join(rows))
    if request.param == "dataset":
        train(compose([*DATASET.split(), "train.stages=[dqn]", "out=out"]))
    return [*command.split(), "out=out"], size, lambda: sorted(Path().glob(pattern))


def within(size, arguments, fate):
    """Runs the command where no file may pass `size`. The system kills it, or fails the write."""
    script = f"""
import resource, signal
from cloudsim_bridge.cli import main
signal.signal(signal.SIGXFSZ, signal.{fate})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
main()
"""
    command = [sys.executable, "-B", "-c", script, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=200)


@pytest.mark.slow
def test_a_kill_in_mid_write_leaves_nothing_that_passes_for_whole(write):
    arguments, size, files = write
    assert within(size, arguments, "SIG_DFL").returncode == -signal.SIGXFSZ
    assert [(file.suffix, file.stat().st_size) for file in files()] == [(".partial", size)]
    assert not Path("out/summary.json").exists()
    for finished in Path().rglob("best.safetensors"):
        assert checkpoint.read(finished)[0]

    command, *overrides = arguments
    {"run": run, "train": train}[command](compose(overrides))
    (whole,) = files()
    assert whole.stat().st_size > size and not list(Path().rglob("*.partial"))


@pytest.mark.parametrize("write", ["log", "checkpoint"], indirect=True)
def test_a_full_disk_is_an_error_that_names_the_file(write):
    arguments, size, files = write
    done = within(size, arguments, "SIG_IGN")
    assert done.returncode == 1 and "error: [Errno 27] File too large: 'out/" in done.stderr
    assert not files() and not Path("out/summary.json").exists()


@pytest.mark.parametrize("write", ["cache"], indirect=True)
def test_a_cache_that_cannot_be_written_costs_only_time(write):
    arguments, size, files = write
    assert within(size, [*arguments, "scenario.intervals=3"], "SIG_IGN").returncode == 0
    assert not files() and json.loads(Path("out/summary.json").read_text())["tasks_arrived"]


@pytest.mark.parametrize(
    ("scenario", "victim"),
    [
        (["scenario=replay", "scenario.failures.mtbf_h=50"], "java"),
        (["scenario=workflow", "scenario.tasks=50000"], "java"),
        (["scenario=sites", "scenario.intervals=50000"], "python"),
    ],
)
@pytest.mark.slow
def test_a_kill_leaves_no_process_and_no_run_in_any_scenario(start, scenario, victim):
    agent = agent_file("open('began', 'w'); return self.zeros")
    text = Path("mine.py").read_text() + "    def start(self, context):\n"
    Path("mine.py").write_text(text + "        self.zeros = np.zeros(context.action.shape, int)\n")
    python = start(COMMAND, "run", agent, *scenario, "out=run")
    until(Path("began").exists)
    java = psutil.Process(python.pid).children()[0]
    {"java": java, "python": python}[victim].kill()
    assert python.wait(5) != 0 and until(lambda: gone(java), 5)
    assert python.stdout.read() == DROPPED * (victim == "java")
    assert not Path("run/summary.json").exists()
