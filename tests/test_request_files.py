"""The readers of requests and of fleets."""

import gzip
import json
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from cloudsim_bridge import BridgeError
from cloudsim_bridge.traces import files
from rig import problem, real_trace, write

HEADER = "vm,batch,created_s,deleted_s,cores,memory_gb\n"
CLEAN = HEADER + "1,a,0,600,2,3.5\n2,b,300,,1,0.75\n3,a,0,86400,8,14\n"
VMTABLE = "x,s,d,300,900,9,50,9,Unknown,2,4\ny,s,d,300,90000,9,25,9,Unknown,>24,>64\n"
PODS = "name,cpu_milli,memory_mib,num_gpu,creation_time,deletion_time\np,3152,0,1,5,65\n"


def load(trace, path, *more):
    return problem("scenario=replay", f"trace={trace}", f"trace.path={path}", *more)


def columns(base, *names):
    return [base.workload(0)[name].tolist() for name in names]


def test_a_table_is_read_in_order_of_arrival():
    base = load("requests", write("r.csv", CLEAN))
    expected = [[1, 3, 2], [0, 0, 1], [600, 86400, np.inf], [3584, 14336, 768]]
    assert columns(base, "id", "batch", "duration_s", "ram_mb") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Requests\n\n" + CLEAN.upper().replace(",", ";").replace(".", ",") + ";;;;;\n",
        HEADER + "1,a,2023-03-01,2023-03-01 00:10,2,3.5\n2,b,2023-03-01 00:05,NA,1,0.75\n"
        "3,a,2023-03-01,2023-03-02,8,14\n",
    ],
)
def test_another_spelling_is_the_same_trace(text):
    sums = [
        load("requests", write(f"{n}.csv", each)).trace_checksum
        for n, each in enumerate([CLEAN, text])
    ]
    assert sums[0] == sums[1]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("7,a,500,400,1,1", 'line 5: deleted_s is "400"; expected no time before VM 7 is created'),
        ("2,a,0,400,1,1", 'line 5: vm is "2"; expected a name that no earlier row has'),
        ("7,a,,400,1,1", "line 5: created_s is empty"),
        ("7,a,0,400,0,1", 'line 5: cores is "0"'),
        ("7,a,0,soon,1,1", 'line 5: created_s or deleted_s is "soon"'),
    ],
)
def test_a_bad_request_is_refused_by_name(row, message):
    with pytest.raises(BridgeError, match=message):
        load("requests", write("r.csv", f"{CLEAN}{row}\n"))


def test_azures_files_give_each_vm_its_readings_and_are_left_once_past_the_days(monkeypatch):
    monkeypatch.setattr(files, "_LINES_BYTES", 20)
    write("a/vmtable.csv.gz", gzip.compress(VMTABLE.encode()))
    readings = "300,x,0,99,10\n300,other,0,99,70\n600,x,0,99,30\n" + "86400,y,0,99,5\n" * 4
    write("a/vm_cpu_readings-file-1-of-2.csv", readings + "never read\n" * 5)
    base = load("azure", "a", "trace.days=1")
    assert columns(base, "cores", "ram_mb", "batch") == [[2, 30], [4096, 70 * 1024], [0, 0]]
    assert columns(base, "mean_share") == [approx([0.2, 0.25])]
    assert (base.constants["until_s"].tolist(), base.message.replay.end_s) == ([300, 600], 86_100)
    with pytest.raises(BridgeError, match="line 8"):
        load("azure", "a")
    assert columns(load("azure", "a/vmtable.csv.gz"), "mean_share") == [[0.5, 0.25]]


def test_opendcs_older_schemas_are_the_same_trace():
    start = datetime(2022, 10, 6)
    sizes = {"cpu_count": [2], "cpu_capacity": [4000.0], "mem_capacity": [2_000_000]}
    parts = {"duration": [30_000, 60_000, 15_000], "cpu_usage": [1000.0, 0.0, 3000.0]}
    ends = {"timestamp": [start + timedelta(seconds=s) for s in (105, 30)], "id": ["7"] * 2}
    tables = {
        "new/tasks": {
            "id": [7],
            "submission_time": [1_665_014_400_000],
            "duration": [105_000],
            **sizes,
        },
        "new/fragments": {"id": [7] * 3, **parts},
        "old/tasks": {"id": ["7"], "submission_time": [start], "duration": [105_000], **sizes},
        "old/fragments": {"id": ["7"] * 3, "cpu_count": [2] * 3, **parts},
        "oldest/meta": {
            "id": ["7"],
            "start_time": [start],
            "stop_time": ends["timestamp"][:1],
            **sizes,
        },
        "oldest/trace": ends | {"duration": [15_000, 30_000], "cpu_usage": [3000.0, 1000.0]},
    }
    for name, table in tables.items():
        Path(name).parent.mkdir(exist_ok=True)
        pl.DataFrame(table).write_parquet(f"{name}.parquet")
    new, *others = (load("opendc", name) for name in ("new", "old", "oldest"))
    assert [each.trace_checksum for each in others] == [new.trace_checksum] * 2
    assert columns(new, "ram_mb", "duration_s") == [[2000], [105]]
    assert new.constants["cpu"].tolist() == [0.25, 0, 0.75]


def test_alibabas_lists_say_what_is_not_simulated():
    nodes = write(
        "nodes.csv", "sn,cpu_milli,memory_mib,gpu\na,32000,1000,0\nb,8000,500,2\nc,32000,1000,0\n"
    )
    base = load("alibaba", write("pods.csv", PODS), f"scenario.fleet={nodes}")
    assert columns(base, "cores") == [[approx(3.152)]] and base.message.hosts == [0, 1, 0]
    assert {"1 pods ask for GPUs, which are not simulated", "not simulated: gpu"} < set(base.notes)


def test_the_real_alibaba_archive_gives_both_its_pods_and_its_nodes():
    archive = real_trace("alibaba.tar.xz")
    base = load("alibaba", archive, f"scenario.fleet={archive}")
    assert (len(base.workload(0)["id"]), len(base.message.hosts)) == (8152, 1523)


def test_a_topology_has_its_counts_units_and_power_model():
    host = {"count": 2, "cpu": {"count": 2, "coreCount": 8, "coreSpeed": "3 GHz"}, "gpu": {}}
    host |= {"memory": {"memorySize": "64 GiB"}}
    host |= {"cpuPowerModel": {"modelType": "sqrt", "idlePower": 100, "maxPower": "0.3 kW"}}
    fleet = write("t.json", json.dumps({"clusters": [{"count": 3, "hosts": [host]}]}))
    base = problem("scenario=replay", f"scenario.fleet={fleet}")
    (kind,) = base.message.host_types
    assert (len(base.message.hosts), kind.cores, kind.core_mips, kind.ram_mb) == (
        6,
        16,
        3000,
        65536,
    )
    assert (kind.power_w[250], base.notes) == (200, ("not simulated: the fleet's gpu",))


def test_servers_are_chosen_by_name_in_any_scenario():
    assert [
        k.cores
        for k in problem("scenario.fleet=[dell_r630_2015,hpe_dl380_2021]").message.host_types
    ] == [36, 80]
    with pytest.raises(BridgeError, match="there is no server dell; there are dell_r630_2015"):
        problem("scenario.fleet=[dell]")


@given(st.sampled_from([("requests", CLEAN), ("azure", VMTABLE), ("alibaba", PODS)]), st.data())
def test_a_damaged_file_is_read_or_refused(sample, data):
    (trace, text), cut = sample, data.draw(st.integers(0, len(sample[1])))
    junk = data.draw(st.text('0123456789,.;-e"\n x', max_size=6))
    try:
        base = load(
            trace, write("f.csv", text[:cut] + junk + text[cut + data.draw(st.integers(0, 9)) :])
        )
    except BridgeError as error:
        assert str(error)
    else:
        assert (base.workload(0)["duration_s"] >= 0).all()
