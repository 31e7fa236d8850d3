"""The readers of tasks."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudsim_bridge import BridgeError
from rig import problem, real_trace, write

DAX = """<?xml version="1.0"?><adag xmlns="http://pegasus.isi.edu/schema/DAX">
<job id="a" runtime="2"><uses file="f" link="output" size="3000000"/></job>
<job id="b"><profile namespace="pegasus" key="runtime">5</profile>
  <uses name="f" link="input" size="3000000"/><uses name="g" link="input" size="9"/></job>
<child ref="b"><parent ref="a"/></child></adag>"""
TASKS = [{"id": "a", "children": ["b"], "outputFiles": ["f"]}, {"id": "b", "inputFiles": ["f"]}]
WFFORMAT = json.dumps(
    {
        "workflow": {
            "specification": {"tasks": TASKS, "files": [{"id": "f", "sizeInBytes": 3e6}]},
            "execution": {
                "tasks": [{"id": "b", "runtimeInSeconds": 5}, {"id": "a", "runtimeInSeconds": 2}]
            },
        }
    }
)
OLDER = [
    {"name": "a", "runtime": 2, "files": [{"name": "f", "link": "output", "size": 3000}]},
    {
        "name": "b",
        "runtime": 5,
        "parents": ["a"],
        "files": [{"name": "f", "link": "input", "size": 3000}],
    },
]


def load(text, *more, trace="workflow"):
    return problem(
        "scenario=workflow", f"trace={trace}", f"trace.path={write('w.txt', text)}", *more
    )


@pytest.mark.parametrize(
    "text", [DAX, DAX.encode("utf-16"), WFFORMAT, json.dumps({"workflow": {"jobs": OLDER}})]
)
def test_each_format_gives_the_same_workflow(text):
    workload = load(text).workload(0)
    found = [workload[name].tolist() for name in ("length", "parent", "child", "data_mb")]
    assert found == [[2000, 5000], [0], [1], [3]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "</adag>",
            '<child ref="a"><parent ref="b"/></child></adag>',
            "[ab] → [ab] → [ab] form a cycle; remove",
        ),
        ('parent ref="a"', 'parent ref="z"', "task b waits for z, which is no task; add it"),
        ('child ref="b"', 'child ref="z"', "a link leads to z, which is no task"),
        ('runtime="2"', 'runtime="-2"', "task a has a negative run time.*trace.clip_negative=true"),
        ('runtime="2"', "", "task a needs a number as its runtime"),
        ('runtime="2"', 'runtime="nan"', "task a needs a finite run time"),
        ("</adag>", '<job id="a" runtime="1"/></adag>', "two tasks named a"),
    ],
)
def test_a_broken_workflow_names_its_task(old, new, message):
    with pytest.raises(BridgeError, match=message):
        load(DAX.replace(old, new))


def test_a_negative_time_in_a_table_names_its_task():
    with pytest.raises(BridgeError, match=r'line 3 \(task y\): the time on b is "-4"'):
        load("task,a,b\nx,1,2\ny,3,-4\n", trace="runtimes")


def test_the_real_workflow_with_negative_times_runs_once_they_are_clipped():
    trace = [f"trace.path={real_trace('workflows.tar.xz')}", "trace.member=Epigenomics_997.xml"]
    base = problem("scenario=workflow", "trace=workflow", *trace, "trace.clip_negative=true")
    assert base.message.tasks == 997 and "count as 0" in base.notes[0]


def test_job_tables_and_swf_keep_their_own_times():
    table = load("arrival_s,length,deadline_s\n5,100,2\n0,300,9\n", trace="table").workload(0)
    assert (table["release_s"].tolist(), table["deadline_s"].tolist()) == ([0, 5], [9, 7])
    rows = "".join(f"{n} {10 * n} 0 {n + 1} 1 -1 -1 1 -1 -1 1 1 1 1 1 1 -1 -1\n" for n in range(3))
    swf = load(rows, "scenario.tasks=2", trace="swf").workload(0)
    assert (swf["release_s"].tolist(), swf["length"].tolist()) == ([0, 10], [1000, 2000])


@given(st.sampled_from([DAX, WFFORMAT]), st.data())
def test_a_damaged_workflow_is_read_or_refused(text, data):
    cut, junk = data.draw(st.integers(0, len(text))), data.draw(st.text('01-"<>[]{},a', max_size=3))
    try:
        base = load(text[:cut] + junk + text[cut + data.draw(st.integers(0, 4)) :])
    except BridgeError as error:
        assert "w.txt" in str(error)
    else:
        assert (base.workload(0)["length"] >= 0).all()
