"""The two formats of workflows: Pegasus's DAX, and WfCommons's WfFormat."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from xml.etree import ElementTree

from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.traces.files import File
from cloudsim_bridge.traces.task_graph import Task


def read_tasks(file: File) -> list[Task]:
    text = file.text().lstrip()
    if not text.startswith(("<", "{")):
        raise BridgeError(f"{file.name} is neither a DAX (XML) nor in WfFormat (JSON)")
    try:
        tasks = (
            _dax(ElementTree.fromstring(text)) if text[0] == "<" else _wfformat(json.loads(text))
        )
    except KeyError as error:
        raise BridgeError(f"cannot read the workflow {file.name}: it lacks {error}") from error
    except (ElementTree.ParseError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BridgeError(f"cannot read the workflow {file.name}: {error}") from error
    if not tasks:
        raise BridgeError(f"the workflow {file.name} has no tasks")
    return tasks


def _dax(root: ElementTree.Element) -> list[Task]:
    parents: dict[str, list[str]] = defaultdict(list)
    for child in root.iterfind("{*}child"):
        parents[child.attrib["ref"]] += [each.attrib["ref"] for each in child.iterfind("{*}parent")]
    tasks = []
    for job in root.iterfind("{*}job"):
        name = job.attrib["id"]
        run_s = job.get("runtime") or job.findtext("{*}profile[@key='runtime']")
        inputs, outputs = {}, []
        for use in job.iterfind("{*}uses"):
            file, link = use.get("file") or use.attrib["name"], use.get("link", "").lower()
            if link in ("input", "inout"):
                inputs[file] = _number(name, "size", use.get("size", 0))
            outputs += [file] * (link in ("output", "inout"))
        tasks.append(Task(name, _number(name, "runtime", run_s), parents[name], inputs, outputs))
    _require_known(parents, (task.name for task in tasks))
    return tasks


def _wfformat(document: Mapping[str, Any]) -> list[Task]:
    workflow = document["workflow"]
    if "specification" not in workflow:  # before version 1.5
        return [_older_task(each) for each in workflow.get("tasks") or workflow["jobs"]]
    listed = workflow["specification"]["tasks"]
    sizes = {each["id"]: each["sizeInBytes"] for each in workflow["specification"].get("files", ())}
    times_s = {each["id"]: each.get("runtimeInSeconds") for each in workflow["execution"]["tasks"]}
    parents = defaultdict(list, {each["id"]: list(each.get("parents", ())) for each in listed})
    for each in listed:
        for child in each.get("children", ()):
            parents[child].append(each["id"])
    _require_known(parents, (each["id"] for each in listed))
    return [
        Task(
            name := each["id"],
            _number(name, "runtimeInSeconds", times_s.get(name)),
            parents[name],
            {f: _number(name, f"size of {f}", sizes.get(f)) for f in each.get("inputFiles", ())},
            list(map(str, each.get("outputFiles", ()))),
        )
        for each in listed
    ]


def _older_task(task: Mapping[str, Any]) -> Task:
    name, files = task["name"], task.get("files", ())
    inputs = {
        each["name"]: _number(name, "size", each.get("sizeInBytes", each.get("size")))
        * (1 if "sizeInBytes" in each else 1000)
        for each in files
        if each["link"] == "input"
    }
    run_s = _number(name, "runtime", task.get("runtimeInSeconds", task.get("runtime")))
    outputs = [str(each["name"]) for each in files if each["link"] == "output"]
    return Task(str(name), run_s, list(map(str, task.get("parents", ()))), inputs, outputs)


def _number(task: str, what: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        found = "none" if value is None else repr(value)
        raise ValueError(f"task {task} needs a number as its {what}; it has {found}") from None


def _require_known(linked: Iterable[str], tasks: Iterable[str]) -> None:
    if unknown := set(linked).difference(tasks):
        raise ValueError(
            f"a link leads to {min(unknown)}, which is no task; add it, or remove that link"
        )
