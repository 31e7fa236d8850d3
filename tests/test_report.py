import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats

from cloudsim_bridge import BridgeError, compose, make_problem, run
from cloudsim_bridge.report.build import report
from rig import cli, results_csv, write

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
        ("a2drl on synthetic, split all, reward.alpha=1", 3),
        ("a2drl on synthetic, split all, reward.alpha=1, on seed 0", 1),
        ("a2drl on synthetic, split all, reward.alpha=2", 2),
        ("lars (scenario.vms=8)", 2),
        ("lars (scenario.vms=11)", 2),
    ]
    with pytest.raises(BridgeError, match='baseline is "nobody"'):
        report(folder, "nobody")


def test_a_second_report_reads_the_folder_anew():
    def latex(agent, name):
        shutil.rmtree(name, ignore_errors=True)
        run(compose([f"agent={agent}", "scenario.intervals=6", f"out={name}/run"]))
        report(Path(name))
        return Path(name, "results.tex").read_text()

    latex("random", "used")
    assert latex("first_fit", "used") == latex("first_fit", "fresh")


def program(name):
    if not shutil.which(name):
        assert not os.environ.get("CI"), f"CI must install {name}"
        pytest.skip(f"needs {name}")
    return shutil.which(name)


def test_the_page_works_offline_and_names_stay_text(folder):
    from playwright.sync_api import sync_playwright

    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=quiet)
        page = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}).new_page()
        trouble, requests = [], []
        for event in ("console", "pageerror", "dialog", "requestfailed"):
            page.on(event, lambda happening: trouble.append(happening))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        text = page.inner_text("body")
        widths = page.eval_on_selector_all("img", "images => images.map(i => i.naturalWidth)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280
    assert not trouble and all(url.startswith(("data:", "file:")) for url in requests)
    assert all(name in text for name in (*HOSTILE, "<script>alert(1)", "unfinished: cut"))
    assert len(widths) == len(list((folder / "figures").glob("*.pdf"))) >= 8 and all(widths)


def test_the_latex_compiles(folder):
    command = [
        program("pdflatex"),
        "-halt-on-error",
        "-interaction=batchmode",
        folder / "results.tex",
    ]
    assert subprocess.run(command, timeout=60).returncode == 0 and Path("results.pdf").exists()
    assert r"\textless{}b\textgreater{}a\&b\_1\%" in (folder / "results.tex").read_text()


def short_runs(*agents):
    for agent in agents:
        run(compose([f"agent={agent}", "scenario.intervals=6", f"out=o/{agent}"]))


def test_every_figure_has_every_agent_in_one_colour(monkeypatch):
    agents = ["first_fit", "random", "thr_mmt", "lr_mmt", "mad_mmt"]
    short_runs(*agents)
    legends = []

    def legend(figure, handles):
        legends.append(
            {name: each.get_color() for name, each in handles.items() if name != "Pareto front"}
        )

    monkeypatch.setattr("cloudsim_bridge.report.charts.legend", legend)
    report(Path("o"))
    assert len(legends) == 4 and all(each == legends[0] for each in legends)
    assert set(legends[0]) == set(agents) and len(set(legends[0].values())) == 5


def test_only_files_that_a_report_wrote_are_replaced():
    short_runs("first_fit")
    mine = [write(f"o/{name}", "mine") for name in ("results.csv", "figures/1_pareto.pdf")]
    for _ in range(2):
        report(Path("o"))
    mine.append(write("o/results.tex", "mine"))  # a report's, and then edited
    done = cli("report", "o")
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
