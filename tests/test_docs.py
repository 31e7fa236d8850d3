"""Runs the code of the README, the manual and the examples."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from cloudsim_bridge import Simulator
from cloudsim_bridge.config import CONF, choices
from rig import COMMAND, ROOT, cli, mean, problem

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_a_pages_code_runs_and_its_links_lead_somewhere(page):
    """Blocks marked `text` need files, hours or two terminals, and `make` would call itself."""
    text = page.read_text()
    Path("examples").symlink_to(ROOT / "examples")
    for language, code in re.findall(r"```(python|sh|yaml)\n(.*?)```", text, re.DOTALL):
        if named := re.match(r"# (\w+\.(?:py|yaml))\n", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            python("-c", code)
        elif language == "sh" and not code.startswith("make"):
            path = os.pathsep.join([str(Path(COMMAND).parent), os.environ["PATH"]])
            subprocess.run(["sh", "-ec", code], env=os.environ | {"PATH": path}, check=True)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_placement_page_names_every_column_and_metric():
    tensors = ["state", "vms", "hosts", "reward_terms", "totals"]
    with Simulator(problem("scenario.intervals=1", "bound=true"), tensors, "hosts") as simulator:
        simulator.reset([0])
        names = [*simulator.step_one([0] * 100).summaries[0]]
    names += [name for spec in simulator.observations.values() for name in spec.columns]
    page = (ROOT / "docs/placement.md").read_text()
    assert [name for name in names if f"`{re.sub(r'_[0-9]+$', '', name)}" not in page] == []


def test_the_example_agent_beats_first_fit():
    done = cli("run", f"agent={ROOT}/examples/my_agent.py", "+agent.headroom=0.3", "out=o")
    assert done.returncode == 0, done.stderr
    assert json.loads(Path("o/summary.json").read_text())["reward"] > mean(
        "reward", "agent=first_fit"
    )


def test_the_inspection_example_shows_the_hosts():
    assert re.match(
        r"clock 900.0 s, \d+ hosts on\nHost \d+", python(ROOT / "examples/inspect_cloudsim.py")
    )


@pytest.mark.slow
def test_the_stable_baselines_example_learns():
    before, after = map(
        float,
        re.findall(r"success \w+: (.*)", python(ROOT / "examples/stable_baselines.py", "100000")),
    )
    assert after > before + 0.3


def test_the_named_experiments_compose():
    for name in choices("experiment"):
        swept = yaml.safe_load((CONF / f"experiment/{name}.yaml").read_text())["hydra"]["sweeper"][
            "params"
        ]
        assert set(swept["agent"].split(",")) <= set(choices("agent"))
    done = cli(
        "run",
        "experiment=quickstart",
        "agent=planner,lr_mmt",
        "seed=0",
        "scenario.intervals=6",
        "out=o",
    )
    assert (
        done.returncode == 0
        and "planner" in done.stdout
        and Path("o/figures/1_host_load.pdf").exists()
    )
