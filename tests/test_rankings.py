"""A table compares agents on the same cases, and hides no failure."""

import html
from pathlib import Path

import numpy as np
from pytest import approx
from scipy import stats

from cloudsim_bridge import report
from cloudsim_bridge.runs.stored import find_runs
from cloudsim_bridge.runs.sweep import sweep
from rig import agent_file, cli, results_csv, write

FLAKY = """from cloudsim_agents.placement.first_fit import FirstFit
class Flaky(FirstFit):
    observes = (*FirstFit.observes, "vms")
    def act(self, observation):
        assert observation["vms"]["live"].sum() < 88
        return super().act(observation)
"""


def shown(folder):
    return html.unescape(Path(folder, "report.html").read_text())


def test_an_agent_that_fails_on_hard_seeds_does_not_win_by_it():
    agents = f"agent={write('flaky.py', FLAKY)},first_fit"
    done = cli("run", "-m", agents, "scenario.intervals=12", "seed=range(8)", "out=o")
    report("o", figures=False)
    table = results_csv("o").select("agent", "seeds", "failed", "mean").rows()
    assert [row[:3] for row in table] == [("first_fit", 8, 0), ("first_fit", 3, 0), ("flaky", 3, 5)]
    assert table[1][3] == table[2][3]
    for text in (done.stdout, shown("o"), Path("o/results.tex").read_text()):
        assert "flaky failed on seeds" in text
    assert "agent=flaky.py" in done.stderr and "file_" not in done.stderr

    write("flaky.py", FLAKY.replace("88", "999"))
    sweep("run", [agents, "scenario.intervals=12", "seed=range(8)", "out=o"])
    report("o", figures=False)
    assert "failed" not in shown("o") and results_csv("o")["seeds"].to_list() == [8, 8]


def test_an_agent_that_exits_fails_alone():
    quits = agent_file("raise SystemExit")
    done = cli("run", "-m", f"{quits},first_fit", "scenario.intervals=2", "out=o")
    assert done.returncode == 1 and "mine.py, line 7: SystemExit" in done.stderr
    assert [each.config["agent"]["name"] for each in find_runs(Path("o"))[0]] == ["first_fit"]
    report("o", figures=False)
    assert "mine failed on seed 0" in shown("o")


def test_identical_runs_give_no_interval_and_days_give_a_real_one():
    rng = np.random.default_rng(0)
    for day in (1, 2, 3):
        for vm in range(12):
            write(f"pl/{day}/vm{vm}", "\n".join(map(str, [*rng.integers(100, size=5), 101])))
    static = "scenario=beloglazov scenario.hosts=10 scenario.intervals=6 agent=first_fit,thr_mmt"
    trace = "trace=planetlab trace.path=pl trace.day=1,2,3 seed=0,1 out=o"
    done = cli("run", "-m", *static.split(), *trace.split())
    report("o", figures=False)
    over_days, *days = results_csv("o").filter(agent="first_fit").rows(named=True)
    assert [(day["ci95"], day["difference_ci95"]) for day in days] == [(None, None)] * 3
    interval = stats.ttest_1samp([day["difference"] for day in days], 0).confidence_interval()
    assert over_days["difference"] + over_days["difference_ci95"] == approx(interval.high)
    for text in (done.stdout, shown("o")):
        assert "over 3 traces" in text and "the runs are identical on all seeds" in text
        assert "12 rows repaired: CPU over 100%" in text
