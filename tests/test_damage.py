"""Whatever happens to the bytes of a stored file, it is read soundly or refused with a message."""

import gzip
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from cloudsim_agents.dispatch.dqn.networks import SharedQ
from cloudsim_agents.dispatch.lars import dataset
from cloudsim_agents.dispatch.lars.prompts import Prompt
from cloudsim_agents.learning import checkpoint
from cloudsim_bridge import BridgeError, compose, run
from cloudsim_bridge.reports.ranking import rankings
from cloudsim_bridge.reports.study import studies
from cloudsim_bridge.runs.stored import find_runs
from cloudsim_bridge.traces.bitbrains import Bitbrains
from cloudsim_bridge.traces.planetlab import PlanetLab
from cloudsim_bridge.traces.table import Table
from rig import BITBRAINS

ROWS = "".join(f"{300 * i};\t1;\t2.0;\t{i}.5;\t4.0E3;\t9.0\n" for i in range(4))


def fuzz(path, read, examples=150):
    """Overwrites a few bytes of a sound file, or cuts it short."""
    sound = Path(path).read_bytes()
    read()
    places = st.randoms(use_true_random=False).map(lambda rng: rng.randrange(len(sound)))
    edits = st.tuples(places, st.sampled_from(b'\0\1\xff\x80 09-e"[{;\n'))

    @settings(max_examples=examples)
    @given(st.lists(edits, max_size=3), st.none() | st.none() | places)
    def check(changes, cut):
        data = bytearray(sound)
        for at, byte in changes:
            data[at] = byte
        Path(path).write_bytes(data[:cut])
        with suppress(BridgeError):
            read()

    check()


def shares(trace):
    def read():
        cpu = trace.vm_traces(300).cpu
        assert 0 <= np.nanmin(cpu) <= np.nanmax(cpu) <= 1

    return read


@pytest.fixture(autouse=True)
def small_limit(monkeypatch):
    """A damaged time may stretch a trace to the real limit, which takes seconds to fill."""
    monkeypatch.setattr("cloudsim_bridge.traces.align.MAX_SAMPLES", 10_000)


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "zip", "gztar", "xztar"])
def test_bitbrains(kind):
    Path("bb").mkdir()
    data = f"{BITBRAINS}{ROWS}".encode()
    path = f"bb/1.{kind}" if "csv" in kind else "bb/1.csv"
    Path(path).write_bytes(gzip.compress(data, mtime=0) if kind == "csv.gz" else data)
    path = path if "csv" in kind else shutil.make_archive("all", kind, "bb", "1.csv")
    fuzz(path, shares(Bitbrains(name="", path=path, split="all")))


def test_planetlab():
    Path("day").mkdir()
    Path("day/vm").write_text("10\n20\n100\n")
    fuzz("day/vm", shares(PlanetLab(name="", path="day", split="all", day=None)))


def test_a_parquet_file_that_is_damaged_or_cut_short():
    pl.DataFrame({"vm": ["a", "b"], "time": [0, 300], "cpu": [10.5, 20]}).write_parquet("t")
    read = shares(Table(name="", path="t", split="all", unit=None, time_format=None))
    fuzz("t", read, examples=12)
    Path("t").write_bytes(b"PAR1" + bytes(50))
    with pytest.raises(BridgeError, match="a damaged Parquet file"):
        read()


def test_a_zip_with_a_password():
    with zipfile.ZipFile("locked.zip", "w") as archive:
        archive.writestr("1.csv", ROWS)
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(BridgeError, match="password required"):
        Bitbrains(name="", path="locked.zip", split="all").vm_traces(300)


def test_a_checkpoint():
    checkpoint.save(Path("c"), SharedQ(1))

    def read():
        assert checkpoint.load("c", SharedQ)(torch.ones(1, 2, 11)).shape == (1, 2)

    fuzz("c", read)


def test_a_dataset():
    dataset.write(Path("d"), [dataset.Sample(Prompt("a", "b", ("A", "B")), "c", 1)], {})

    def read():
        assert all(each.prompt.names[each.vm] for each in dataset.read(Path("d"))[0])

    fuzz("d", read)


@pytest.mark.parametrize("name", ["config.yaml", "run.json", "summary.json"])
def test_a_run(name):
    run(compose(["scenario=lars", "scenario.jobs=2", "out=runs/one"]))

    def read():
        assert rankings(studies(find_runs(Path("runs"))[0]), None)[0].tables()

    fuzz(f"runs/one/{name}", read)
