"""Where an agent came from: its settings, its code, and what it has read."""

import contextlib
import importlib
import os
import pickle
import sys
import weakref
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from cloudsim_bridge.agent import Agent
from cloudsim_bridge.identity import sources
from cloudsim_bridge.identity.checksums import checksum, loaded_code_checksum, path_checksum
from cloudsim_bridge.identity.inputs import SWEEP
from cloudsim_bridge.identity.own_modules import OwnModules
from cloudsim_bridge.identity.watch import Watch

# These open files through Python, where a `Watch` sees it. Another library may not.
_TRANSPARENT = {"numpy", "scipy", "numba", "torch", "yaml", "pydantic", "omegaconf", "tqdm"}
_PLAIN = (bool, int, float, str, type(None))

_origins: dict[int, "Origin"] = {}


class Origin:
    def __init__(self, settings: dict[str, Any], file: Path | None, watched: bool) -> None:
        self.settings = settings
        self.sweep: str | None = None
        """A name for the sweep that runs the agent, which no other sweep has."""
        self._modules = OwnModules(file.parent) if file else None
        self._watch = Watch() if watched else None
        self._found: dict[str, str] = {}
        self._library: str | None = None
        self._as_left: dict[str, Any] = {}

    @classmethod
    def of(cls, agent: Agent) -> "Origin":
        """An agent that was not built from a config is known by its class and its attributes."""
        if id(agent) not in _origins:
            cls({"name": type(agent).__name__}, None, watched=True).adopt(agent)
        return _origins[id(agent)]

    def adopt(self, agent: Agent) -> None:
        _origins[id(agent)] = self
        weakref.finalize(agent, _origins.pop, id(agent), None)
        self.survey(agent)
        if self._is_built:
            self.note_as_left(agent)

    def installed(self) -> AbstractContextManager[None]:
        """Within it, the agent's imports find the modules beside its file."""
        return self._modules.installed() if self._modules else nullcontext()

    def watching(self) -> AbstractContextManager[None]:
        return self._watch or nullcontext()

    def unseen(self, agent: Agent) -> str | None:
        """Why the agent may depend on something that its inputs leave out, if it may."""
        doubt = self._watch and agent.checksum is None and (self._watch.unseen or self._library)
        return agent.provenance().unseen or doubt or None

    def inputs(self, agent: Agent) -> dict[str, str]:
        inputs = self._found | (self._watch.files if self._watch else {})
        inputs |= {"agent": str(agent.checksum)} if agent.checksum else {}
        inputs |= {SWEEP: self.sweep} if self.sweep and self.unseen(agent) else {}
        return inputs | self.versions(agent)

    def versions(self, agent: Agent) -> dict[str, str]:
        found = {name: value for name, value in self._found.items() if name in sys.modules}
        if "torch" in found:
            found["device"] = "cuda" if sys.modules["torch"].cuda.is_initialized() else "cpu"
        return found | dict(agent.provenance().versions)

    def note_as_left(self, agent: Agent) -> None:
        """What the agent's own code did to its attributes is no change of its settings."""
        self._as_left = self._state(agent)

    def note_edits(self, agent: Agent) -> None:
        """Takes in what the caller has set on the agent since its code last ran."""
        for name, value in self._state(agent).items():
            if name not in self._as_left or repr(self._as_left[name]) != repr(value):
                if isinstance(value, bytes) or name.startswith("_") or name == "name":
                    self._found[f"attribute {name}"] = checksum(value)
                else:
                    self.settings = self.settings | {name: value}
        self.note_as_left(agent)

    def survey(self, agent: Agent) -> None:
        """Follows the imports of the agent's code, and the files and variables that it names."""
        modules = [kind.__module__ for kind in type(agent).__mro__[:-1]]
        waiting = {name.partition(".")[0] for name in modules}
        roots, done, texts = waiting.copy(), set(), set(_strings(self.settings.values()))
        while waiting:
            done.add(name := waiting.pop())
            for source in self._survey_package(name, name in roots):
                found = sources.mentions(source)
                waiting |= found.imports - done
                texts |= found.strings
                self._name_files(found.strings, source.parent)
        if self._watch:
            self._name_files(texts, Path())
            variables = sorted((name, os.environ[name]) for name in texts & os.environ.keys())
            self._found["environment variables"] = checksum(variables)

    @property
    def _is_built(self) -> bool:
        return "_target_" in self.settings

    def _survey_package(self, name: str, defines_agent: bool) -> list[Path]:
        """Notes a top-level module, and returns those of its sources that are the user's."""
        module = sys.modules.get(name)
        if name in sys.stdlib_module_names or module is sys.modules["cloudsim_bridge"]:
            return []
        if sources.declares_inputs(module):
            self._found[f"package {name}"] = package_checksum(name)
            return []
        family = [m for n, m in sys.modules.copy().items() if n.partition(".")[0] == name]
        files = {Path(sources.source_of(m)).absolute() for m in family if sources.source_of(m)}
        if self._watch and (defines_agent or sources.is_own(module)):
            for file in files:
                self._watch.read(file)
            return sorted(file for file in files if file.suffix == ".py")
        if version := getattr(module, "__dict__", {}).get("__version__"):
            self._found[name] = str(version)
        if module and name not in _TRANSPARENT:
            self._library = self._library or f"imports {name}"
        return []

    def _name_files(self, texts: Iterable[str], folder: Path) -> None:
        """A library may open them unseen. What an object had loaded is in its attributes."""
        for file in sources.named_files(texts, folder) if self._is_built else ():
            self._found.setdefault(str(file), path_checksum(file))

    def _state(self, agent: Agent) -> dict[str, Any]:
        """Plain values as they are. The others, where no config tells of them, as digests."""
        values = dict(vars(agent)) if self._is_built else _class_state(type(agent)) | vars(agent)
        state = {name: value for name, value in values.items() if type(value) in _PLAIN}
        for name in () if self._is_built else values.keys() - state.keys():
            state[name] = type(values[name]).__name__.encode()
            with contextlib.suppress(Exception):  # whatever a value's own pickling raises
                state[name] = checksum(pickle.dumps(values[name])).encode()
        return state


def package_checksum(module: str) -> str:
    """Of the whole package, or the one file, that a dotted name belongs to."""
    source = Path(sources.source_of(importlib.import_module(module.partition(".")[0])))
    return (
        loaded_code_checksum(source.parent) if source.stem == "__init__" else path_checksum(source)
    )


def _class_state(kind: type) -> dict[str, Any]:
    """The code and the constants of a class, which in a notebook has no file."""
    state: dict[str, Any] = {}
    for owner in reversed(kind.__mro__[: kind.__mro__.index(Agent)]):
        for name, member in vars(owner).items():
            if code := getattr(member, "__code__", None):
                scope = getattr(member, "__globals__", {})
                constants = [each for each in code.co_consts if type(each) in _PLAIN]
                state[name] = (code.co_code, code.co_names, constants)
                used = [n for n in code.co_names if n in scope and type(scope[n]) in _PLAIN]
                state |= {f"_{n}": scope[n] for n in used}
            elif not name.startswith("__"):
                state[f"_{name}"] = member
    return state


def _strings(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            yield from _strings(value.values() if isinstance(value, dict) else value)
