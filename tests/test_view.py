"""The logs of where VMs ran, and the page that replays them, in a real browser."""

from pathlib import Path

import polars as pl
import pytest

import cloudsim_bridge as cb
from cloudsim_bridge.reports.replay import view
from rig import browser_page, cli

BUSY = "scenario.hosts=12", "scenario.vms=60", "scenario.intervals=10", "log_vms=true"
NAME = "</script><b>a&b"


def run(out, *overrides, name=None):
    config = cb.compose([*overrides, f"out={out}"])
    config.agent.name = name or config.agent.name
    return cb.run(config)


def test_the_logs_say_where_each_vm_ran_what_it_demanded_and_what_the_agent_asked():
    _, summary = run("o", *BUSY, "agent=random", "log_hosts=true")
    logs = cb.load("o").logs
    stays = logs["placements"].sort("vm", "start_s")
    whole = stays.group_by("vm").agg(first=pl.min("start_s"), last=pl.max("end_s"), stays=pl.len())
    tasks = logs["tasks"].join(whole, on="vm")
    assert len(tasks) == logs["tasks"]["start_s"].count() > 20
    assert (tasks["first"] == tasks["start_s"]).all()
    assert (tasks["last"] == tasks["finish_s"].fill_null(3000)).all()
    assert stays.select((pl.col("start_s") == pl.col("end_s").shift().over("vm")).all()).item()
    arrived = (
        logs["migrations"].filter(outcome="arrived").select("vm", host="target", start_s="end_s")
    )
    assert len(arrived.join(stays, on=arrived.columns)) == len(arrived) == len(stays) - len(tasks)
    vms = logs["vms"].with_columns(time_s=pl.col("interval") * 300.0)
    assert 300 * vms["demand_mips"].sum() >= logs["intervals"]["demanded_mi"].sum() > 0
    refused = vms.join(logs["refusals"], on=["vm", "time_s"])
    assert (refused["action"] == refused["wanted_host"]).all()
    assert len(refused) == summary["refusals"] + summary["second_choices"] > 0
    assert logs["overloads"]["overload_s"].sum() == pytest.approx(logs["hosts"]["overload_s"].sum())


def test_two_runs_are_replayed_side_by_side_and_a_click_tells_a_vms_history():
    run("a", *BUSY, "agent=random", name=NAME)
    run("b", *BUSY, "agent=first_fit")
    assert "a/replay.html" in cli("view", "a", "b").stdout
    logs = cb.load("a").logs
    with browser_page(Path("a/replay.html")) as page:
        page.fill("#time", "4")
        assert page.inner_text("#clock") == "00:20:00" and NAME in page.inner_text("h2 >> nth=0")
        present = logs["placements"].filter(pl.col("start_s") <= 1200, pl.col("end_s") > 1200)
        moving = logs["migrations"].filter(pl.col("start_s") < 1500, pl.col("end_s") > 1200)
        mine, theirs = page.locator(".counts").all_inner_texts()
        assert mine.startswith(f"{len(present)} VMs on {present['host'].n_unique()} of 12 hosts")
        assert f"migrations {len(moving)} " in mine and "migrations 0 " in theirs
        block = page.evaluate("panels[0].blocks.reduce((a, b) => a.height > b.height ? a : b)")
        middle = {"x": block["x"] + block["width"] / 2, "y": block["y"] + block["height"] / 2}
        page.click("canvas >> nth=0", position=middle)
        assert page.locator(".chosen").all_inner_texts() == [f"VM {block['guest']}"] * 2
        history = page.inner_text(".history >> nth=0")
        hosts = logs["placements"].filter(vm=block["guest"])["host"]
        assert all(f"on host {host} until" in history for host in hosts) and "demand" in history
        page.select_option("#fill", "CPU demand")
        page.click("#play")
        page.wait_for_function("slider.value > 4")


def test_a_dispatch_run_is_replayed_and_an_old_run_says_what_it_lacks():
    run("o", "scenario=lars", "scenario.jobs=200", "agent=random")
    with browser_page(view([Path("o")])) as page:
        page.fill("#guest", "7")
        assert "on VM" in page.inner_text(".history")
    with pytest.raises(cb.BridgeError, match=r"no fleet\.csv; run it again"):
        view([Path(__file__).with_name("release_1") / "runs/placement_0"])
