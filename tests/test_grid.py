"""Carbon, prices and sites."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import BridgeError, Simulator, compose, run
from rig import Logged, browser_page, cli, problem, real_trace, summaries, with_vms, write

DEPO, LARGE = 2, 2
HALF_W = 112  # a DEPO with a LARGE VM at half of its load


def hourly(name, header, values, first="2023-03-01"):
    times = (datetime.fromisoformat(first) + timedelta(hours=n) for n in range(len(values)))
    rows = "".join(f"{time},{value}\n" for time, value in zip(times, values, strict=True))
    return write(name, f"{header}\n{rows}")


def signal(quantity, setting, *more):
    workload = problem(f"scenario.{quantity}={setting}", *more).workload(0)
    return workload["signal_s"].tolist(), workload[
        quantity.replace("price", "electricity_price")
    ].tolist()


def test_carbon_and_the_bill_are_integrated_exactly_across_a_change_within_an_interval():
    carbon = hourly("c.csv", "time,carbon", [100, 500, 0])
    price = hourly("p.csv", "time,price", [-20, 80, 0])
    grid = (f"scenario.carbon={carbon}", f"scenario.price={price}", "scenario.pue=1.5")
    sizes = ("scenario.hosts=4", "scenario.vms=1", "scenario.intervals=1", "scenario.switch_on_s=0")
    more = ("scenario.start=2023-03-01T00:58:20", "reward.carbon=2", "reward.bill=3", "bound=true")
    base = problem(*grid, *sizes, *more)
    with Simulator(with_vms(base, (0, 250, LARGE, 1000, [0.5])), (), "hosts") as simulator:
        simulator.reset([0])
        summary = simulator.step_one([DEPO]).summaries[0]
    kw = 1.5 * HALF_W / 1000
    carbon_kg, bill = kw * (100 * 0.1 + 150 * 0.5) / 3600, kw * (100 * -0.02 + 150 * 0.08) / 3600
    assert [summary["carbon_kg"], summary["electricity_cost"]] == approx(
        [carbon_kg, bill], rel=1e-9
    )
    assert 0 < summary["carbon_bound_kg"] <= carbon_kg
    as_kwh = summary["energy_kwh"] + 2 * carbon_kg / 0.4 + 3 * bill / 0.1
    others = 1 + 0.1 * 0.227 * 250 / 300 / 0.25
    assert summary["reward"] == approx(-as_kwh * 3.6e6 / 300 / 12 - others, rel=1e-9)


def test_a_move_between_sites_is_slower_and_costs_money_and_energy():
    sites = "scenario.sites={a:{carbon:100},b:{carbon:300}}"
    sizes = ("scenario.hosts=8", "scenario.vms=1", "scenario.intervals=2", "scenario.switch_on_s=0")
    free = [f"scenario.host_types.depo_x340h.{key}" for key in ("price_per_h=0", "power_w=[0,0]")]
    base = with_vms(problem(sites, *sizes, *free), (0, 900, LARGE, 2048, [0.5]))
    with Logged(base, (), "hosts") as simulator:
        simulator.reset([0])
        simulator.step_one([DEPO])
        summary = simulator.step_one([4 + DEPO]).summaries[0]
    names = ("migration_time_s", "cost", "energy_kwh", "carbon_kg")
    kwh = 10.5 * 2048 / 3.6e6
    assert [summary[n] for n in names] == approx([2048 * 8 / 500, 0.04, kwh, kwh / 10], rel=1e-9)


def test_an_agent_sees_the_past_as_it_was_and_the_future_with_an_error():
    carbon = hourly("c.csv", "time,carbon", range(300, 400))

    def outlook(error):
        more = ("scenario.start=2023-03-02", f"scenario.forecast_error={error}")
        with Simulator(
            problem(f"scenario.carbon={carbon}", *more), ["outlook", "hosts"], "hosts"
        ) as s:
            s.reset([0])
            seen = [s.step_one([-1] * 100).observation for _ in range(12)][-1]
        assert seen["hosts"]["carbon"][0, 0] == 325
        return seen["outlook"][0, 0, 0] - np.arange(302, 350)

    assert not outlook(0).any() and not (errors := outlook(0.2))[:24].any()
    assert errors[24:].all() and 20 < errors[36:].std() < 130


@pytest.mark.parametrize(
    ("day", "hours", "start"),
    [
        ("27.03.2022", [0, 1, None, 3, 4], "2022-03-26T23:00"),
        ("30.10.2022", [0, 1, 2, 2], "2022-10-29T22:00"),
    ],
)
def test_an_entsoe_export_has_its_missing_and_its_doubled_hour(day, hours, start):
    prices, text = (
        iter([5, -1.5, 7, 9]),
        '"MTU (CET/CEST)","Day-ahead Price [EUR/MWh]","Currency"\n',
    )
    for hour in hours:
        at, price = (2, "") if hour is None else (hour, next(prices))
        text += f'"{day} {at:02}:00 - {day} {at + 1:02}:00","{price}","EUR"\n'
    found = signal(
        "price", write("e.csv", text), f"scenario.start={start}", "scenario.intervals=48"
    )
    assert found == ([0, 3600, 7200, 10_800], [5, -1.5, 7, 9])


@pytest.mark.parametrize(
    "text",
    [
        "Datetime (UTC),Zone,Carbon Intensity (direct),Carbon Intensity gCO₂eq/kWh (LCA)\n"
        "2023-03-01 00:00:00,DE,1,200\n2023-03-01 01:00:00,DE,2,350.5\n",
        "Grid\n\nTIME;kg CO2/kWh\n2023-03-01T02:00+01:00;0,3505\n2023-03-01T01:00+01:00;0,2\n",
        "timestamp,x\n1677628800000,200\n1677632400000,350.5\n",
    ],
)
def test_a_signal_in_another_form_is_the_same(text):
    times_s, values = signal(
        "carbon", write("c.csv", text), "scenario.start=2023-03-01", "scenario.intervals=24"
    )
    assert (times_s, values) == ([0, 3600], approx([200, 350.5]))


def test_local_times_need_their_zone():
    path = hourly("p.csv", "Datetime (Local),Price", [1, 2, 3])
    with pytest.raises(BridgeError, match="is in local time"):
        signal("price", path)
    zoned, more = (
        f"{{path:{path},time_zone:Europe/Paris}}",
        ("scenario.start=2023-03-01", "scenario.intervals=1"),
    )
    assert signal("price", zoned, *more)[1] == [2]


def test_a_short_gap_is_bridged_and_what_is_not_covered_is_refused_with_both_spans():
    path = hourly("c.csv", "time,carbon", [1, 2, "", "", *range(5, 31), *[""] * 10, *range(20)])
    assert signal("carbon", path, "scenario.start=2023-03-01")[1][:3] == [1, 2, 5]
    spans = r"covers 2023-03-01 00:00 to 2023-03-03 12:00 \(but not 2023-03-02 06:00 .* from"
    for start in ("2023-03-01T12:00", "2023-03-03", "2022-01-01"):
        with pytest.raises(BridgeError, match=f"{spans} {start[:10]}"):
            signal("carbon", path, f"scenario.start={start}")


def test_the_seed_picks_a_day_of_its_split_and_leaves_the_vms_as_they_were():
    path = hourly("c.csv", "time,carbon", np.arange(24 * 120) // 24, "2023-01-01")
    for split, months in (("train", {1, 3}), ("test", {2, 4})):
        base = problem(
            f"scenario.carbon={path}", f"trace.split={split}", "scenario.failures.mtbf_h=9"
        )
        days = [base.workload(seed)["carbon"][0] for seed in range(20)]
        assert {(datetime(2023, 1, 1, tzinfo=UTC) + timedelta(day)).month for day in days} == months
    plain = problem("trace.split=test").workload(3)
    assert all(np.array_equal(base.workload(3)[name], values) for name, values in plain.items())


def test_a_weight_needs_its_signal():
    with pytest.raises(BridgeError, match=r"reward\.carbon needs a signal"):
        problem("reward.carbon=1")


@given(st.data())
def test_a_damaged_signal_is_read_or_refused(data):
    text = Path(hourly("c.csv", "time,price", [3, -4, 5, 6])).read_text()
    cut, junk = data.draw(st.integers(0, len(text))), data.draw(st.text('019-:,."\n', max_size=4))
    path = write("c.csv", text[:cut] + junk + text[cut + data.draw(st.integers(0, 6)) :])
    try:
        times_s, values = signal("price", path, "scenario.intervals=3")
    except BridgeError as error:
        assert "c.csv" in str(error) or "scenario.price" in str(error)
    else:
        assert np.isfinite(values).all() and times_s[0] == 0


def test_the_planner_answers_to_the_carbon_weight_and_emits_less_than_the_rules():
    day = ("scenario=sites", "scenario.intervals=72", "bound=true")
    agents = (
        ["agent=planner", "reward.carbon=2"],
        ["agent=planner"],
        ["agent=greenest"],
        ["agent=thr_mmt"],
    )
    weighted, blind, greenest, rule = (summaries(*day, *each)[0] for each in agents)
    assert weighted["carbon_bound_kg"] < weighted["carbon_kg"] < 0.97 * blind["carbon_kg"]
    assert weighted["carbon_kg"] < greenest["carbon_kg"] < rule["carbon_kg"]


def test_the_surf_week_takes_the_energy_and_carbon_that_opendc_gives():
    host = {
        "count": 277,
        "cpu": {"coreCount": 16, "coreSpeed": "2.1 GHz"},
        "memory": {"memorySize": 1e5},
    }
    host["powerModel"] = {"modelType": "linear", "idlePower": "32 W", "maxPower": 180}
    write("surf.json", json.dumps({"clusters": [{"hosts": [host]}]}))
    trace = [
        "trace=opendc",
        f"trace.path={real_trace('opendc.tar.xz')}",
        "trace.workload=surf_week",
    ]
    fleet = ["scenario=replay", "scenario.fleet=surf.json", "scenario.switch_off=false"]
    carbon = f"scenario.carbon={{path:{real_trace('grid.tar.xz')},member:NL_2021-2024.parquet}}"
    (summary,) = summaries(*fleet, *trace, carbon, "agent=first_fit")
    assert [summary["energy_kwh"], summary["carbon_kg"]] == approx([3353.85, 1233.3], abs=0.05)


def test_the_report_and_the_replay_show_sites_signals_and_failures():
    outage = write("f.csv", "site,start_s,duration_s\nnorth,300,600\n")
    day = ["scenario=sites", "scenario.intervals=6", f"scenario.failures.path={outage}"]
    for agent in ("greenest", "first_fit"):
        run(compose([*day, f"agent={agent}", f"out=o/{agent}"]))
    for command in (["report", "o"], ["view", "o/first_fit"]):
        assert (done := cli(*command)).returncode == 0, done.stderr
    names = " ".join(path.name for path in Path("o/figures").iterdir())
    assert all(
        each in names for each in ("carbon_and_bill", "site_power", "site_carbon", "failures")
    )
    assert "tasks evicted" in Path("o/report.html").read_text()
    with browser_page(Path("o/first_fit/replay.html")) as page:
        page.fill("#time", "1")
        assert "failures 8" in page.inner_text(".counts")
        assert "north: 0.0 kW" in page.get_attribute("canvas", "aria-label")
