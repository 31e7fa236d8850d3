import gzip
import os
import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import BridgeError
from cloudsim_bridge.traces.bitbrains import Bitbrains
from cloudsim_bridge.traces.job_trace import JobLoad
from cloudsim_bridge.traces.planetlab import PlanetLab
from cloudsim_bridge.traces.swf import Swf
from cloudsim_bridge.traces.synthetic import Synthetic
from cloudsim_bridge.traces.table import Table
from rig import BITBRAINS, problem, real_trace

LOAD = JobLoad(20, 200, 1000)
CLEAN = "vm,time,cpu,memory\na,0,10.5,50\na,300,20,50\nb,300,30,25\nb,600,40,25\n"
EXPECTED = [[0.105, 0.2, np.nan], [np.nan, 0.3, 0.4]]
JOBS = "arrival_s,type,length,deadline_s\n0.5,cpu,200,0.25\n1.25,io,100,0.5\n"
SWF = "; a comment\n" + "".join(
    f"{job} {submit} -1 {run} 1 -1 -1 -1 -1 -1 -1 7 1 {program} -1 -1 -1 -1\n"
    for job, submit, run, program in [
        (1, 100, 10, 2),
        (2, 200, -1, 2),
        (3, 400, 30, 3),
        (4, 200, 20, -1),
    ]
)


def table(text, name="t.csv", **options):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return Table(
        name="table", path=name, split="all", **{"unit": None, "time_format": None} | options
    )


def dated(*times):
    rows = zip("aabb", (times[0], times[1], times[1], times[2]), (10.5, 20, 30, 40), strict=True)
    return "vm,time,cpu\n" + "".join(f'{vm},"{time}",{cpu}\n' for vm, time, cpu in rows)


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "case and spaces": CLEAN.replace("vm,time,cpu", "VM, Time ,CPU (%)").replace(",3", ", 3"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "title": 'Load of "the" VMs, March\n\n' + CLEAN,
    "unsorted": "\n".join([CLEAN.split()[0], *CLEAN.split()[:0:-1]]),
    "percent signs": CLEAN.replace("10.5", "10.5%"),
    "jitter": CLEAN.replace("b,300", "b,299"),
    "ISO": dated("2024-01-31 23:55:00", "2024-02-01", "2024-02-01T00:05"),
    "zones": dated("2024-01-01T10:00:00Z", "2024-01-01T11:05:00+01:00", "2024-01-01T10:10:00Z"),
    "commas padded with tabs": CLEAN.replace(",", ",\t"),
    "day first": dated("31/01/2024 23:55", "01/02/2024 00:00", "01/02/2024 00:05"),
    "month first": dated("1/31/2024 11:55 PM", "2/1/2024 12:00 AM", "2/1/2024 12:05 AM"),
    "dots": dated("01.02.2024 10:00", "01.02.2024 10:05", "01.02.2024 10:10"),
    "either way alike": dated("01/02/2024 10:00", "01/02/2024 10:05", "01/02/2024 10:10"),
    "month names": dated("1 Feb 2024 10:00", "1 Feb 2024 10:05", "1 Feb 2024 10:10"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_tables_as_people_save_them_read_alike(text):
    np.testing.assert_allclose(table(text).vm_traces(300).cpu, EXPECTED, rtol=1e-6)


def test_gzip_and_parquet_read_alike():
    pl.read_csv(CLEAN.encode()).write_parquet("p")
    others = (
        table(gzip.compress(CLEAN.encode()), "t.csv.gz"),
        table(Path("p").read_bytes(), "t.parquet"),
    )
    assert {each.vm_traces(300).checksum for each in others} == {
        table(CLEAN).vm_traces(300).checksum
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace(",20,", ",high,"), 'line 3: cpu is "high"; expected a percentage'),
        ("Title\n\n" + CLEAN.replace("\n", "\n\n").replace(",20,", ",-5,"), 'line 7: cpu is "-5"'),
        (CLEAN.replace("10.5", "10,5"), "line 2: the row has more cells"),
        ("vm,time,cpu\na,0,0.1\na,300,0.9\n", "trace.unit=fraction"),
        ("vm,time,cpu\na,0,2400\n", "percent of the whole VM"),
        ("vm,time,cpu\na,1700000000000,20\n", "not milliseconds"),
        ('vm,time,cpu\na,900,20\na,"1,200",20\n', "thousands or decimals"),
        (
            dated("01/02/2024 23:55", "02/02/2024 00:00", "02/02/2024 00:05"),
            "set trace.time_format to",
        ),
        (dated("2024-01-01 10:00", "soon", "2024-01-01 10:10"), 'line 3: time is "soon"'),
        (CLEAN.replace("a,300", ",300"), "line 3: vm is empty"),
        ("vm,when,cpu\n", "needs a header with the columns vm, time, cpu"),
        ("vm,time,cpu,CPU\n", "2 columns for cpu"),
        ("vm;time;cpu\na;900;2,5\na;1.200;20\n", "no thousands marks"),
        ("vm,time,cpu\na,45364.41,20\na,45364.42,20\n", "day numbers"),
        (CLEAN.replace("a,300", "A,300"), "the VMs 'A' and 'a'"),
        ("vm,time,cpu\n", "no row"),
        (CLEAN.encode("utf-16-le"), "is not text"),
    ],
)
def test_what_cannot_be_read_for_sure_is_named(text, message):
    with pytest.raises(BridgeError, match=message):
        table(text).vm_traces(300)


def test_options_settle_what_is_ambiguous():
    assert table("vm,time,cpu\na,0,0.5\n", unit="fraction").vm_traces(300).cpu == [[0.5]]
    text = dated("01/02/2024 23:55", "02/02/2024 00:00", "02/02/2024 00:05")
    assert table(text, time_format="%d/%m/%Y %H:%M").vm_traces(300).cpu.shape == (2, 3)


def test_finer_samples_are_averaged_within_their_interval():
    text = "vm,time,cpu\n" + "".join(f"a,{60 * minute},{minute}\n" for minute in range(10))
    assert table(text).vm_traces(300).cpu[0] == approx([0.02, 0.07])


def bitbrains_folder():
    Path("bb").mkdir()
    rows = [
        (0, 1, 10, 1e3),
        (300, 1, 20, 1e3),
        (301, 1, 40, 1e3),
        (900, 1, 150, 3e3),
        (1200, 0, 5, 0),
    ]
    for name, kept in (("1", rows), ("2", rows[3:])):
        lines = (
            f"{1376314846 + t};\t{cores};\t0;\t{cpu};\t2.0E3;\t{used}\n"
            for t, cores, cpu, used in kept
        )
        Path(f"bb/{name}.csv").write_text(BITBRAINS + "".join(lines))
    for stray in (".DS_Store", "._1.csv", "notes.txt"):
        Path("bb", stray).write_bytes(b"\x00\xff")


def bitbrains(path):
    return Bitbrains(name="bitbrains", path=str(path), split="all").vm_traces(300)


def test_bitbrains_is_aligned_and_its_repairs_are_counted():
    bitbrains_folder()
    traces = bitbrains("bb")
    np.testing.assert_allclose(
        traces.cpu, [[0.1, 0.3, 0.3, 1, 0], [np.nan] * 3 + [1, 0]], rtol=1e-6
    )
    assert traces.memory[0].tolist() == [0.5, 0.5, 0.5, 1, 0]
    assert [note.partition(":")[0] for note in traces.notes] == [
        "1 intervals filled",
        "1 rows merged",
        *["2 rows repaired"] * 3,
    ]


@pytest.mark.parametrize("kind", ["zip", "xztar"])
def test_an_archive_reads_as_its_folder_does(kind):
    bitbrains_folder()
    assert (
        bitbrains(shutil.make_archive("all", kind, ".", "bb")).checksum == bitbrains("bb").checksum
    )


def test_bitbrains_timestamps_may_be_milliseconds():
    bitbrains_folder()
    before = bitbrains("bb").checksum
    Path("bb/1.csv").write_text(re.sub(r"(?m)^\d+", r"\g<0>000", Path("bb/1.csv").read_text()))
    assert bitbrains("bb").checksum == before


def test_an_archive_is_never_unpacked():
    bitbrains_folder()
    Path("deep").mkdir()
    with tarfile.open("deep/odd.tar", "w") as archive:
        archive.add("bb/1.csv", "../escaped.csv")
    assert bitbrains("deep/odd.tar").names.tolist() == ["escaped"]
    assert not list(Path().absolute().parent.glob("**/escaped.csv"))


def test_the_cache_is_used_and_notices_a_change_or_damage(monkeypatch):
    bitbrains_folder()
    before = bitbrains("bb")
    with monkeypatch.context() as patch:
        patch.setattr("cloudsim_bridge.traces.bitbrains.members", None)
        assert (bitbrains("bb").checksum, bitbrains("bb").notes) == (before.checksum, before.notes)
    (entry,) = Path(os.environ["CLOUDSIM_BRIDGE_CACHE"]).rglob("*.npz")
    entry.write_bytes(entry.read_bytes()[:200])
    assert bitbrains("bb").checksum == before.checksum
    Path("bb/1.csv").write_text(Path("bb/1.csv").read_text().replace("\t10;", "\t90;"))
    assert bitbrains("bb").cpu[0, 0] == approx(0.9)


def test_planetlab_takes_one_day_and_a_static_scenario_needs_it_whole():
    for day, percent in (("20110306", 60), ("20110303", 30)):
        Path("pl", day).mkdir(parents=True)
        for name in ("b host", "a"):
            Path("pl", day, name).write_text(f"{percent}\r\n" * 4 + "\n")
    days = [
        PlanetLab(name="", path="pl", split="all", day=day).vm_traces(300)
        for day in (None, 20110306)
    ]
    assert [each.cpu[0, 0] for each in days] == approx([0.3, 0.6])
    assert days[0].names.tolist() == ["a", "b host"]
    with pytest.raises(
        BridgeError, match=r"covers intervals 0 to 3, but scenario\.intervals is 288"
    ):
        problem("scenario=beloglazov", "trace=planetlab", "trace.path=pl")


def test_synthetic_load_has_the_statistics_of_bitbrains():
    traces = Synthetic(name="", split="all", vms=600, intervals=1152, seed=0).vm_traces(300)
    cpu = traces.cpu
    assert (cpu.mean(), cpu.std()) == approx((0.31, 0.37), abs=0.015)
    assert np.quantile(cpu, [0.1, 0.25, 0.5, 0.75, 0.9]) == approx(
        [0.004, 0.015, 0.1, 0.56, 1], rel=0.1, abs=0.003
    )
    lagged = [
        np.corrcoef(cpu[:, :-lag].ravel(), cpu[:, lag:].ravel())[0, 1] for lag in (1, 12, 72, 288)
    ]
    assert lagged == approx([0.94, 0.78, 0.51, 0.31], abs=0.025)
    assert np.mean(np.abs(np.diff(cpu)) > 0.25) == approx(0.053, abs=0.005)
    assert np.quantile(traces.memory, [0.5, 0.9, 0.99]) == approx([0.07, 0.28, 0.7], rel=0.08)


def test_splits_are_disjoint_and_do_not_depend_on_the_other_vms():
    def names(split, vms):
        return set(
            Synthetic(name="", split=split, vms=vms, intervals=9, seed=0).vm_traces(300).names
        )

    assert names("train", 60) | names("test", 60) == names("all", 60)
    assert not names("train", 60) & names("test", 90)


def test_a_vm_reserves_its_peak_memory():
    table(
        "vm,time,cpu,memory\n"
        + "".join(f"a,{300 * i},50,{m}\n" for i, m in enumerate([1, 1, 1, 40]))
    )
    short = "scenario.arrivals.duration_mean_s=600", "scenario.arrivals.duration_std_s=0"
    work = problem("trace=table", "trace.path=t.csv", *short).workload(0)
    shares = work["ram_mb"] / np.array([4000, 8000, 16000, 32000])[work["vm_type"]]
    assert shares == approx(np.where(work["trace_offset"] >= 2, 0.4, 0.02))


def test_job_tables_are_taken_as_they_stand():
    saved = "Jobs\n" + JOBS.upper().replace(",", ";").replace(".", ",").replace("IO", "I/O")
    for text in (JOBS, saved):
        table(text)
        work = problem("scenario=lars", "trace=table", "trace.path=t.csv").workload(0)
        assert [each.tolist() for each in work.values()] == [
            [0.5, 1.25],
            [200, 100],
            [False, True],
            [0.25, 0.5],
        ]
    with pytest.raises(BridgeError, match='line 3: type is "gpu"'):
        table(JOBS.replace("io", "gpu")).job_trace(LOAD)


def test_day_numbers_in_a_job_table_do_not_pass_for_seconds():
    text = "arrival,length\n45364.5,200\n45364.5000115741,100\n45365.5,100\n"
    with pytest.raises(BridgeError, match=r"runs from 45364\.5 to 45365\.5.*day numbers"):
        table(text).job_trace(LOAD)
    assert table(text, time_format="days").job_trace(LOAD).arrival_s.tolist() == [0, 1, 86_400]
    assert table(text, time_format="seconds").job_trace(LOAD).arrival_s[0] == 45364.5


def swf(data, name="t.swf"):
    Path(name).write_bytes(data)
    return Swf(name="swf", path=name, split="all", deadline_factor=1.25).job_trace(LOAD)


def test_swf_is_scaled_to_the_scenarios_load():
    jobs = swf(gzip.compress(SWF.encode()), "t.swf.gz")
    assert jobs.arrival_s == approx([0, 0.1 / 3, 0.1])
    assert (jobs.length.tolist(), jobs.io.tolist()) == ([100, 200, 300], [False, True, True])
    assert jobs.deadline_s == approx([0.25, 0.25, 0.375])
    assert jobs.notes[0].startswith("1 rows dropped")


def mangled(text):
    edits = st.tuples(
        st.integers(0, len(text)),
        st.sampled_from([*'\n\r,;".-e9 \0%/', "", "nan", "1e999", "é"]),
        st.integers(0, 6),
    )

    def apply(changes):
        result = text
        for at, piece, cut in changes:
            result = result[:at] + piece + result[at + cut :]
        return result.encode()

    return st.lists(edits, max_size=4).map(apply)


@settings(max_examples=200)
@given(mangled(CLEAN) | mangled(SAVED["ISO"]), mangled(JOBS), mangled(SWF))
def test_mangled_files_give_sound_values_or_a_message(load, jobs, workload):
    readers = (
        lambda: table(load).vm_traces(300).cpu,
        lambda: table(jobs).job_trace(LOAD).length,
        lambda: swf(workload).arrival_s,
    )
    for read in readers:
        try:
            values = read()
        except BridgeError:
            continue
        assert 0 <= np.nanmin(values) <= np.nanmax(values) < np.inf


def test_the_real_traces_load():
    assert bitbrains(real_trace("bitbrains.tar.xz")).cpu.shape == (598, 1152)
    assert swf(
        real_trace("NASA-iPSC-1993-3.1-cln.swf.gz").read_bytes(), "n.gz"
    ).length.mean() == approx(200)
