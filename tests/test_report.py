import html
import json
import re
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.colors import to_hex
from pytest import approx
from scipy import stats

import cloudsim_bridge as cb
from cloudsim_bridge import BridgeError, compose, make_problem, run
from cloudsim_bridge.reports.axes import against_settings
from cloudsim_bridge.reports.build import report
from cloudsim_bridge.reports.charts import Looks
from cloudsim_bridge.reports.ranking import rankings
from cloudsim_bridge.reports.selection import Selection
from cloudsim_bridge.reports.study import studies
from cloudsim_bridge.reports.weightings import tables_of
from cloudsim_bridge.runs.stored import find_runs
from cloudsim_bridge.runs.sweep import sweep
from rig import browser_page, cli, program, results_csv, write

HOSTILE = ["<b>a&b_1%", "=1+1", r"$\x{^~#中"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")

    def runs(seeds, *overrides, name=None):
        config = compose(overrides)
        config.agent.name, base = name or config.agent.name, make_problem(config)
        for seed in seeds:
            config.seed, config.out = seed, str(out / str(len(list(out.iterdir()))))
            run(config, base)

    short = "scenario.intervals=12", "log_hosts=true", "bound=true"
    runs(range(4), *short, "agent=first_fit")
    runs(range(1, 5), *short, "agent=random", name=HOSTILE[0])
    runs([0], *short, "agent=random", name=HOSTILE[1])
    runs([0], *short, "agent=random", name=HOSTILE[2])
    runs([0, 1], *short, "agent=first_fit", "reward.alpha=2")
    for vms in (8, 11):
        runs([0, 1], "scenario=lars", "scenario.jobs=20", f"scenario.vms={vms}")
    line = {"job": 0, "vm": 1, "prompt": "p", "text": "<script>alert(1)</script>"}
    (out / "12/reasoning.jsonl").write_text(json.dumps(line))
    (out / "cut").mkdir()
    shutil.copy(out / "0/config.yaml", out / "cut")
    report(out, baseline="first_fit")
    return out


def test_intervals_are_over_the_same_seeds_paired_and_what_their_names_say(folder):
    energy = [
        json.loads((folder / f"{i}/summary.json").read_text())["energy_kwh"] for i in range(8)
    ]
    table = results_csv(folder, "energy_kwh")
    row = table.filter(agent=HOSTILE[0]).row(0, named=True)
    assert row["mean"] + row["ci95"] == approx(
        stats.ttest_1samp(energy[4:7], 0).confidence_interval().high
    )
    paired = stats.ttest_rel(energy[4:7], energy[1:4])
    assert (row["pairs"], row["difference"]) == (
        3,
        approx(np.mean(energy[4:7]) - np.mean(energy[1:4])),
    )
    for column, level in (("difference_ci95", 0.95), ("difference_table_ci95", 1 - 0.05 / 6)):
        assert row["difference"] - row[column] == approx(paired.confidence_interval(level).low)
    assert results_csv(folder, "slatah")["difference_table_ci95"].is_null().all()
    assert table.filter(agent="'=1+1").select("seeds", "ci95").row(0) == (1, None)


def test_unlike_settings_are_never_pooled(folder):
    table = pl.read_csv(folder / "results.csv").filter(
        pl.col("metric") == "reward", pl.col("agent") == pl.col("baseline")
    )
    assert table.select("setting", "seeds").rows() == [
        ("Scenario a2drl on trace synthetic, split all, reward.alpha=1", 3),
        ("Scenario a2drl on trace synthetic, split all, reward.alpha=1, on seed 0", 1),
        ("Scenario a2drl on trace synthetic, split all, reward.alpha=2", 2),
        ("Scenario lars (scenario.vms=8)", 2),
        ("Scenario lars (scenario.vms=11)", 2),
    ]
    with pytest.raises(BridgeError, match='baseline is "nobody"'):
        report(folder, "nobody")


def test_a_second_report_reads_the_folder_anew():
    def latex(agent, name):
        shutil.rmtree(name, ignore_errors=True)
        run(compose([f"agent={agent}", "scenario.intervals=6", f"out={name}/run"]))
        cb.report(name, figures=False)
        return Path(name, "results.tex").read_text()

    latex("random", "used")
    assert latex("first_fit", "used") == latex("first_fit", "fresh")


def test_the_page_works_offline_and_names_stay_text(folder):
    with browser_page(folder / "report.html") as page:
        text = page.inner_text("body")
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
    assert all(name in text for name in (*HOSTILE, "<script>alert(1)", "unfinished: cut"))
    assert len(widths) == len(list((folder / "figures").glob("*.pdf"))) >= 8 and all(widths)


def test_the_latex_compiles_whole_and_in_fragments(folder):
    inputs = "".join(rf"\input{{{each}}}\clearpage" for each in (folder / "tables").iterdir())
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs}\begin{document}"
    write("paper.tex", rf"{preamble}Text.{inputs}\end{{document}}")
    for file in (folder / "results.tex", "paper.tex"):
        command = [program("pdflatex"), "-halt-on-error", "-interaction=batchmode", file]
        assert subprocess.run(command, timeout=60).returncode == 0
    assert inputs and Path("paper.pdf").exists()
    assert r"\textless{}b\textgreater{}a\&b\_1\%" in (folder / "results.tex").read_text()


def test_runs_csv_has_a_row_a_run_and_the_settings_that_vary(folder):
    runs = pl.read_csv(folder / "runs.csv", infer_schema_length=None)
    assert len(runs) == 16 and {"reward.alpha", "scenario.vms", "energy_kwh"} <= {*runs.columns}
    assert "reward.beta" not in runs and "'=1+1" in runs["agent"]
    assert "=1+1" in cb.load(folder).runs["agent"]


class Counting(cb.Agent):
    action = "hosts"

    def act(self, observation):
        return [0] * len(observation["state"])

    def finish(self):
        return {"own_figure": 7}


def test_it_opens_with_the_finding_and_shows_what_the_user_chooses():
    for seed in range(3):
        for agent in ("first_fit", "random", None):
            config = compose(["scenario.intervals=4", f"agent={agent or 'random'}", f"seed={seed}"])
            run(config, agent=None if agent else Counting())
    rewards = cb.load("runs").runs.sort("seed").pivot("agent", index="seed", values="reward")
    labels = {"first_fit": "First fit", "energy_kwh": "E"}
    chosen = {"agents": ["random", "first_fit"], "metrics": ["reward", "energy_kwh"]}
    written = cb.report("runs", "random", labels=labels, **chosen)
    test = stats.ttest_rel(rewards["first_fit"], rewards["random"])
    percent = 100 * (rewards["first_fit"].mean() / rewards["random"].mean() - 1)
    (finding,) = written.findings
    said = re.search(r"First fit has the best reward. It leads random.* by ([\d.]+) ± ", finding)
    assert float(said[1]) == approx(-percent, abs=0.5) and "on 3 of 3 seeds" in finding
    assert ("p < 0.001" if test.pvalue < 0.001 else f"p = {test.pvalue:.2g}") in finding
    table = written.tables["1_means"]
    assert table.header[2:] == ["reward", "E"]
    assert [row[0] for row in table.rows] == ["random", "First fit"]
    assert "<svg" in written.figures["1_difference_reward"]._repr_svg_()
    assert finding in html.unescape(html.unescape(written._repr_html_()))
    assert "own figure" in rankings(studies(find_runs(Path("runs"))[0]), None)[0].tables()[0].header
    with pytest.raises(BridgeError, match='no metric "energy"; did you mean energy_kwh'):
        cb.report("runs", metrics="energy")


def test_swept_settings_become_axes_and_weights_one_table():
    overrides = "agent=thr_mmt,first_fit", "reward.lambda=1,4,9", "scenario.hosts=20,40"
    sweep(
        "run", [*overrides, "scenario=beloglazov", "trace.vms=10", "scenario.intervals=3", "out=o"]
    )
    done = cli("report", "o", "x=scenario.hosts", "metrics=energy_kwh", "labels=thr_mmt:THR, tuned")
    assert done.returncode == 0 and "THR, tuned" in done.stdout, done.stderr
    assert [each.name for each in Path("o/figures").glob("*_by_scenario*")] == [
        "3_energy_kwh_by_scenario_hosts.pdf"
    ]
    found = rankings(studies(find_runs(Path("o"))[0]), None)
    (table,) = tables_of(found[:3])
    assert len(table.rows) == 6 and {"SLATAH (%)", "PDM (%)"} <= set(table.header)
    drawn = {each.name: each.figure for each in against_settings(found, Looks([]), Selection())}
    lines = drawn["energy_kwh_by_reward.lambda"].axes[0].containers
    assert [list(line[0].get_xdata()) for line in lines] == [[1, 4, 9]] * 4


def short_runs(*agents):
    for agent in agents:
        run(compose([f"agent={agent}", "scenario.intervals=6", f"out=o/{agent}"]))


def test_an_agent_has_one_colour_and_its_whole_name_in_every_figure():
    short_runs("first_fit", "random", "thr_mmt", "lr_mmt", "mad_mmt")
    long = "a very long name " * 5
    colours = defaultdict(set)
    for figure in cb.report("o", labels={"random": long}).figures.values():
        for legend in figure.legends:
            box = legend.get_window_extent()
            assert box.x0 >= 0 and box.x1 <= figure.bbox.x1
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True):
                colours[text.get_text().replace("\n", " ")].add(to_hex(handle.get_color()))
    assert long.strip() in colours and [len(each) for each in colours.values()] == [1] * 5
    assert len(set.union(*colours.values())) == 5


def test_only_files_that_a_report_wrote_are_replaced():
    short_runs("first_fit")
    mine = [write(f"o/{name}", "mine") for name in ("results.csv", "figures/1_pareto.pdf")]
    report(Path("o"))
    cb.report("o", figures=False)
    mine.append(write("o/results.tex", "mine"))  # a report's, and then edited
    done = cli("report", "o", "figures=false")
    assert [Path(name).read_text() for name in mine] == ["mine"] * 3
    assert (
        "results.csv is not a report's, and is left alone; the report's is results_2.csv"
        in done.stdout
    )
    assert sorted(path.name for path in Path("o").glob("re*")) == [
        *("report.html", "results.csv", "results.tex", "results_2.csv", "results_2.tex")
    ]


@pytest.mark.parametrize("kept", [0, 30, 400])
def test_a_damaged_log_is_named(kept):
    short_runs("first_fit")
    log = Path("o/first_fit/intervals.csv")
    log.write_bytes(log.read_bytes()[:kept])
    with pytest.raises(BridgeError, match=r"first_fit/intervals\.csv is damaged"):
        report(Path("o"))
