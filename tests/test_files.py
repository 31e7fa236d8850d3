"""Files as they are published and saved, through the settings that a user gives."""

import bz2
import gzip
import lzma
import shutil
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import BridgeError, compose, run
from rig import BITBRAINS, problem, real_trace, summaries, write

STATIC = "scenario=beloglazov", "scenario.hosts=10", "agent=first_fit"
LONG = "vm,time,cpu\nwéb,0,10.5\nwéb,300,20\nwéb,600,29.5\n"
MATERNA = (
    '"Timestamp";"CPU cores";"CPU usage [%]";'
    '"Memory capacity provisioned [KB]";"Memory usage [KB]"\n'
    '"06.03.2017 23:50:00";"2";"10,5";"2000";"500"\n'
    '"06.03.2017 23:55:00";"2";"20";"2000";"500"\n'
    '"07.03.2017 00:00:00";"2";"29,5";"2000";"500"\n'
)


def month(percent):
    return BITBRAINS + "".join(f"{300 * i};\t1;\t0;\t{percent};\t10;\t5\n" for i in range(3))


def swf(*jobs):
    """Each is (number, submit time, run time, status)."""
    return "".join(
        f"{n} {at} 0 {s} 1 -1 -1 1 -1 -1 {status} 1 1 2 1 1 -1 -1\n" for n, at, s, status in jobs
    )


def demanded_mi(trace, path, *overrides):
    config = compose(
        [*STATIC, "scenario.intervals=3", f"trace={trace}", f"trace.path={path}", *overrides]
    )
    return pl.read_csv(run(config)[0] / "intervals.csv")["demanded_mi"].sum()


def shares(trace, path, *overrides):
    base = problem(
        *STATIC, "scenario.intervals=1", f"trace={trace}", f"trace.path={path}", *overrides
    )
    return base.constants["cpu"].tolist()


def jobs(trace, path, *overrides):
    return problem("scenario=lars", f"trace={trace}", f"trace.path={path}", *overrides).workload(0)


@pytest.mark.parametrize(
    ("trace", "text"),
    [
        ("bitbrains", MATERNA),
        ("planetlab", "10.5 30.25\n20.0 31.5\n29.5 40.0\n"),
        ("planetlab", "cpu,memory\n10.5,30\n20,31\n29.5,40\n"),
        ("planetlab", "# percent\n10,5\n\n20\n29,5 # the last\n"),
        ("table", LONG.encode("cp1252")),
        ("table", LONG.replace(",", "\t").encode("utf-16")),
        (
            "table",
            "# made up, by vm, time\n" + LONG.replace("\nwéb,300", "\n# a, b, c, d, e\nwéb,300"),
        ),
        (
            "table",
            '"Time","web:9100"\n2024-03-14 10:00:00,10.5%\n'
            "2024-03-14 10:05:00,20%\n2024-03-14 10:10:00,29.5%",
        ),
        ("table", "time,7\n1,10.5\n2,20\n3,29.5\n"),
    ],
)
def test_a_vm_demands_the_same_in_every_form(trace, text):
    write("in/01.csv", text)
    assert demanded_mi(trace, "in" if trace != "table" else "in/01.csv") == approx(450_000)


def test_a_workbook_is_read():
    times = [datetime(2024, 3, 14, 10, minute) for minute in (0, 5, 10)]
    pl.DataFrame({"vm": ["a"] * 3, "time": times, "cpu": [10.5, 20, 29.5]}).write_excel(
        "t.xlsx", position="B3"
    )
    assert demanded_mi("table", "t.xlsx") == approx(450_000)


def test_a_line_of_cpu_and_memory_sets_the_vms_ram():
    write("g/vm_1_1", "10.5 30.25\n20.0 31.5\n29.5 40.0\n")
    base = problem(*STATIC, "scenario.intervals=3", "trace=planetlab", "trace.path=g")
    assert base.workload(0)["ram_mb"].tolist() == [348]


def test_the_earliest_month_is_read_unless_another_is_chosen():
    for name, percent in (("2013-10", 40), ("2013-9", 20)):
        write(f"rnd/{name}/1.csv", month(percent))
    archive = shutil.make_archive("rnd", "zip", ".", "rnd")
    assert demanded_mi("bitbrains", archive) == approx(450_000)
    assert demanded_mi("bitbrains", archive, "trace.month=2013-10") == approx(900_000)
    with pytest.raises(BridgeError, match="has 2013-9, 2013-10"):
        shares("bitbrains", archive, "trace.month=2014-1")


@pytest.mark.parametrize("interval_s", [60, 100, 225, 300, 450, 900])
def test_a_sample_is_a_span(interval_s):
    write("in/a", "10\n20\n30\n")
    grid = f"scenario.interval_s={interval_s}", f"scenario.intervals={900 // interval_s}"
    assert demanded_mi("planetlab", "in", *grid) == approx(450_000)
    assert demanded_mi("table", write("t.csv", LONG), *grid) == approx(450_000)


READERS = {
    "bitbrains": ("1.csv", month(20), shares),
    "planetlab": ("vm", "10\n20\n", shares),
    "table": ("t.csv", LONG, shares),
    "swf": ("log.swf", swf((1, 0, 50, 1), (2, 9, 70, 1)), lambda *a: jobs(*a)["length"].tolist()),
}


@pytest.mark.parametrize("trace", READERS)
@pytest.mark.parametrize("form", ["gz", "xz", "bz2", "zip", "gztar", "xztar"])
def test_every_reader_takes_every_archive_and_passes_over_comments(trace, form):
    name, text, read = READERS[trace]
    first, _, rest = text.partition("\n")
    commented = f"# one\n{first}\n# two; three, four\n{rest}".encode()
    if compress := {"gz": gzip.compress, "xz": lzma.compress, "bz2": bz2.compress}.get(form):
        path = write(f"{name}.{form}", compress(commented))
    else:
        write(f"in/{name}", commented), write("in/README.md", "Made up.")
        path = shutil.make_archive("all", form, "in")
    assert read(trace, path) == read(trace, write(f"plain/{name}", text))


def test_one_of_an_archives_tables_is_chosen_by_name():
    write("in/a.txt", "100\n"), write("in/b.txt", "200\n")
    archive = shutil.make_archive("all", "zip", "in")
    with pytest.raises(BridgeError, match=r"choose one with trace\.member"):
        jobs("table", archive)
    assert jobs("table", archive, "trace.member=b.txt")["length"].tolist() == [200]


@pytest.mark.parametrize(
    "text", ["20000\n50000\n30000\n", "# MI\n20000\n\n50000\n30000", "length\n2e4\n5e4\n3e4\n"]
)
def test_a_list_of_lengths_is_a_batch_at_time_0(text):
    path, summary = run(
        compose(
            ["scenario=lars", "scenario.vms=1", "trace=table", f"trace.path={write('l.txt', text)}"]
        )
    )
    assert pl.read_csv(path / "jobs.csv")["finish_s"].to_list() == approx([20, 70, 100])
    assert summary["makespan_s"] == approx(100)


def test_columns_are_mapped_by_name_and_listed_without():
    write("jobs.csv", "job_id,arrival_time,mi,allocated_cores\n0,1,2000,1\n1,2,3000,1\n")
    with pytest.raises(
        BridgeError, match=r"job_id, arrival_time, mi, allocated_cores.*trace\.columns\.length"
    ):
        jobs("table", "jobs.csv")
    work = jobs("table", "jobs.csv", "trace.columns.length=mi")
    assert (work["arrival_s"].tolist(), work["length"].tolist()) == ([1, 2], [2000, 3000])
    write("prom.csv", "instance,timestamp,value\nweb,1710410400,12.5\nweb,1710410700,13\n")
    with pytest.raises(BridgeError, match="it has instance, timestamp, value"):
        shares("table", "prom.csv")
    assert shares(
        "table", "prom.csv", "trace.columns.vm=instance", "trace.columns.cpu=value"
    ) == approx([0.125, 0.13])


def test_a_memory_column_is_read_or_named():
    def ram_mb(header, *overrides):
        write("t.csv", f"vm,time,cpu,{header}\na,0,50,40\n")
        base = problem(
            *STATIC, "scenario.intervals=1", "trace=table", "trace.path=t.csv", *overrides
        )
        return base.workload(0)["ram_mb"][0]

    assert ram_mb("memory_pct") == ram_mb("memory") == 348
    with pytest.raises(BridgeError, match=r'but it has "RAM used \(%\)"'):
        ram_mb("RAM used (%)")
    assert ram_mb("RAM used (%)", "trace.columns.memory=RAM used (%)") == 348
    assert ram_mb("RAM used (%)", "trace.columns.memory=false") == 870


@pytest.mark.parametrize(
    ("trace", "text", "message"),
    [
        ("table", "vm,time,cpu\na,0,0.79\na,300,1.08\na,600,0.5\n", "trace.unit"),
        ("planetlab", "0.5\n" * 20 + "3\n", "trace.unit"),
        ("planetlab", "10,30\n20,45\n", "may mark decimals or part two numbers"),
        ("planetlab", "10 30\n20\n", "line 2"),
        ("planetlab", "n/a\n20\n", "line 1"),
        ("planetlab", "10\n#DIV/0!\n", "line 2"),
        ("table", "cpu,vm,time\n20,a,0\n#REF!,a,300\n", "line 3"),
        ("planetlab", "2400\n", "percent of the whole VM"),
        ("table", "vm,time,cpu\na,1,10\na,2,20\n", "trace.time_format=steps"),
        ("table", "box,time,busy\n1,0,10\n2,0,20\n1,300,10\n2,300,20\n", "it has .*box, busy"),
        ("table", "time,cpu,memory\n0,10,20\n", "trace.columns.vm"),
        ("table", "time,a_cpu,a_mem\n0,10,20\n", "trace.columns.vm"),
    ],
)
def test_what_has_two_readings_is_refused(trace, text, message):
    with pytest.raises(BridgeError, match=message):
        shares(trace, write("t.csv", text))


@pytest.mark.parametrize("summed_up", [True, False])
def test_an_swf_job_counts_once_however_it_ran(summed_up):
    parts = (1, 0, 60, 2), (1, -1, 40, 3), (2, 10, 50, 1), (3, 20, 0, 1), (4, 30, 0, 5)
    length = jobs("swf", write("log.swf", swf(*[(1, 0, 100, 1)] * summed_up, *parts)))["length"]
    assert length * 100 / length[0] == approx([100, 50, 0.25])


@pytest.mark.parametrize("weights", [(40, 30, 20, 10), (4, 3, 2, 1), (0.4, 0.3, 0.2, 0.1)])
def test_types_follow_their_weights_at_any_scale(weights):
    def weighted(scenario, kinds):
        names = compose([f"scenario={scenario}"]).scenario[kinds]
        return [
            f"scenario.{kinds}.{name}.weight={w}" for name, w in zip(names, weights, strict=True)
        ]

    static = problem(*STATIC, "scenario.vms=10", *weighted("beloglazov", "vm_types"))
    assert np.bincount(static.workload(0)["vm_type"]).tolist() == [4, 3, 2, 1]
    hosts = problem("scenario.hosts=10", *weighted("a2drl", "host_types")).message.hosts
    assert np.bincount(hosts).tolist() == [4, 3, 2, 1]


@given(st.integers(1, 500), st.lists(st.integers(0, 50), min_size=1, max_size=6).filter(any))
def test_each_type_is_within_one_of_its_share(total, weights):
    from cloudsim_bridge.environments.placement.shares import in_cycles

    counts = np.bincount(in_cycles(total, weights), minlength=len(weights))
    assert (
        counts.sum() == total and (abs(counts - total * np.array(weights) / sum(weights)) < 1).all()
    )


@pytest.mark.parametrize(
    ("trace", "name", "vms", "intervals"),
    [("planetlab", "google-vms.tar.xz", 418, 288), ("table", "azure-cpu-wide.csv.xz", 100, 2016)],
)
def test_real_traces_run_as_they_are(trace, name, vms, intervals):
    overrides = (
        f"trace={trace}",
        f"trace.path={real_trace(name)}",
        f"scenario.intervals={intervals}",
    )
    assert summaries("scenario=beloglazov", *overrides)[0]["tasks_arrived"] == vms
