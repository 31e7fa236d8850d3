"""Reads a fleet from OpenDC's topology or from Alibaba's node list."""

import json
import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pydantic

from cloudsim_bridge.environments.placement.catalogue import CATALOGUE, Server
from cloudsim_bridge.environments.placement.fleet import Fleet, host_type
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.identity.checksums import checksum
from cloudsim_bridge.traces.files import File, existing, single
from cloudsim_bridge.traces.requests import MB_PER_GB
from cloudsim_bridge.v1.agent_pb2 import LIMIT_HOSTS

Hosts = list[tuple[Server, int]]

_MHZ = {"": 1, "hz": 1e-6, "khz": 1e-3, "mhz": 1, "ghz": 1e3}
_MIB = {"": 1, "kib": 2**-10, "mib": 1, "gib": 2**10, "tib": 2**20}
_MIB |= {f"{prefix}b": 1000**power / 2**20 for power, prefix in enumerate(["", *"kmgt"])}
_WATTS = {"": 1, "w": 1, "watts": 1, "kw": 1e3}
_DEFAULT_POWER: Any = {"modelType": "linear", "idlePower": 200, "maxPower": 400}
# The share of the way from idle to most power, at a load and with the model's own settings.
_SHAPES: dict[str, Callable[[np.ndarray, Mapping[str, Any]], np.ndarray]] = {
    "sqrt": lambda load, model: load**0.5,
    "square": lambda load, model: load**2,
    "cubic": lambda load, model: load**3,
    "mse": lambda load, model: 2 * load - load ** model.get("calibrationFactor", 1),
    "asymptotic": lambda load, model: _asymptotic(
        load ** (3 if model.get("dvfs", 1) else 1), model
    ),
    "linear": lambda load, model: load,
    "constant": lambda load, model: load,
}


def read_fleet(path: str) -> Fleet:
    file = single(existing(path, "scenario.fleet"), None, usual="node_list")
    hosts, notes = (_topology if file.text().lstrip().startswith("{") else _nodes)(file)
    counts: Counter[Server] = Counter()
    for server, count in hosts:
        counts[server] += count
    if not 1 <= counts.total() <= LIMIT_HOSTS:
        raise BridgeError(f"{path} has {counts.total():,} hosts; expected 1 to {LIMIT_HOSTS:,}")
    try:
        types = [host_type(server, count) for server, count in counts.items()]
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise BridgeError(f"{path}: a host's {first['loc'][0]}: {first['msg']}") from error
    numbers = {server: number for number, server in enumerate(counts)}
    listed = np.repeat([numbers[server] for server, _ in hosts], [count for _, count in hosts])
    return Fleet(types, listed, notes, {"scenario.fleet": checksum(hosts)})


def _topology(file: File) -> tuple[Hosts, tuple[str, ...]]:
    hosts: Hosts = []
    others: set[str] = set()
    try:
        for cluster in json.loads(file.text())["clusters"]:
            for host in cluster["hosts"]:
                count = _count(cluster) * _count(host)
                hosts += [(_server(host), count)] * bool(count)
                others |= {"gpu", "battery", "powerSource"} & {*cluster, *host}
    except KeyError as error:
        raise BridgeError(f"{file.name} is no OpenDC topology: it lacks {error}") from error
    except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
        raise BridgeError(f"cannot read the topology {file.name}: {error}") from error
    return hosts, (f"not simulated: the fleet's {', '.join(sorted(others))}",) * bool(others)


def _count(part: Mapping[str, Any]) -> int:
    if not isinstance(count := part.get("count", 1), int) or count < 0:
        raise ValueError(f"a count is {count!r}; expected a whole number")
    return count


def _server(host: Mapping[str, Any]) -> Server:
    cpu, model = host["cpu"], host.get("cpuPowerModel") or host.get("powerModel") or _DEFAULT_POWER
    if (shape := model["modelType"].lower()) not in _SHAPES:
        raise ValueError(f"there is no power model {shape}; there are {', '.join(_SHAPES)}")
    ends = [model.get("power", 400)] * 2 if shape == "constant" else None
    idle_w, most_w = (
        _amount(each, _WATTS) for each in ends or (model["idlePower"], model["maxPower"])
    )
    loads = np.linspace(0, 1, 2 if shape in ("linear", "constant") else 1001)
    return Server(
        _count(cpu) * int(cpu["coreCount"]),
        round(_amount(cpu["coreSpeed"], _MHZ)),
        _amount(host["memory"]["memorySize"], _MIB) / MB_PER_GB,
        tuple((idle_w + (most_w - idle_w) * _SHAPES[shape](loads, model)).tolist()),
    )


def _asymptotic(load: np.ndarray, model: Mapping[str, Any]) -> np.ndarray:
    return (1 + load - np.exp(-load / (model.get("asymUtil") or 1e-300))) / 2


def _amount(value: float | str, units: Mapping[str, float]) -> float:
    found = re.fullmatch(r"\s*([\d.e+-]+)\s*([a-z]*)\s*", str(value).lower())
    if not found or found[2] not in units:
        raise ValueError(f"{value!r} needs to be a number in {', '.join(filter(None, units))}")
    return float(found[1]) * units[found[2]]


def _nodes(file: File) -> tuple[Hosts, tuple[str, ...]]:
    from cloudsim_bridge.traces.columns import Column, Named
    from cloudsim_bridge.traces.request_table import positive, unread
    from cloudsim_bridge.traces.table_file import read_table

    columns = {"cpu_milli": Column("cpumilli"), "memory_mib": Column("memorymib")}
    sheet = read_table(file, Named(columns | {"sn": Column("sn", "^$", is_text=True)}))
    if "sn" in sheet:
        sheet.names("sn")
    cores, ram_mb = positive(sheet, "cpu_milli") / 1000, positive(sheet, "memory_mib")
    sheet.require("cpu_milli", cores % 1 == 0, "whole cores")
    hosts = [(_like_catalogue(int(n), mb), 1) for n, mb in zip(cores, ram_mb, strict=True)]
    note = "the node list has no power, so each node has that of the catalogue's nearest, by core"
    return hosts, (note, *unread(sheet))


def _like_catalogue(cores: int, ram_mb: float) -> Server:
    near = min(CATALOGUE.values(), key=lambda server: abs(server.cores - cores))
    power_w = tuple(watts * cores / near.cores for watts in near.power_w)
    return Server(cores, near.mhz, float(ram_mb) / MB_PER_GB, power_w)
