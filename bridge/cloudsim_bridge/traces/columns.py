"""Finds the columns that a reader wants in a table's header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from cloudsim_bridge.errors import BridgeError

Renames = Mapping[str, str | Literal[False] | None]
"""`trace.columns`: for each column, its header in the file, or False to do without it."""


# pandas saves its row numbers in a column with no name.
_ASIDE = re.compile(r"|unnamed0|(remark|note|comment)s?")


class Column(NamedTuple):
    spellings: str
    """Its usual headers, as `key` writes them. Those after a slash are the second choice."""
    akin: str | None = None
    """Makes it optional: a pattern for the headers that may mean it, and so must not be ignored."""
    is_text: bool = False


class Layout(Protocol):
    def match(self, header: Sequence[str]) -> dict[str, int] | None:
        """Where each column stands, or None if this is not the header."""

    def is_text(self, name: str) -> bool: ...

    def is_complete(self, found: Mapping[str, int]) -> bool:
        """Whether no other line could be a better header."""

    def missing(self, source: str, header: Sequence[str]) -> BridgeError:
        """What to say of a file in which no line matches."""


@dataclass(frozen=True)
class Named:
    """A layout in which each column has a meaning of its own."""

    columns: Mapping[str, Column]
    renames: Renames = field(default_factory=dict)

    def match(self, header: Sequence[str]) -> dict[str, int] | None:
        keys = [key(cell) for cell in header]
        places = {name: self._places(name, header, keys) for name in self.columns}
        if not all(places[name] for name in self.required):
            return None
        for name, found in places.items():
            if len(found) > 1:
                raise BridgeError(
                    f"the table has {len(found)} columns for {name}; keep one, or choose it with "
                    f"trace.columns.{name}=HEADER"
                )
        return {name: found[0] for name, found in places.items() if found}

    def is_text(self, name: str) -> bool:
        return self.columns[name].is_text

    def is_complete(self, found: Mapping[str, int]) -> bool:
        return len(found) == len(self.columns)

    @property
    def required(self) -> list[str]:
        return [n for n, each in self.columns.items() if not each.akin or self.renames.get(n)]

    def require_none_overlooked(self, source: str, found: Sequence[str], unused: list[str]) -> None:
        """Refuses to go without an optional column that the table may have under another name."""
        for name, column in self.columns.items():
            if name in found or not column.akin or self.renames.get(name) is False:
                continue
            if akin := [cell for cell in unused if re.search(column.akin, key(cell))]:
                raise BridgeError(
                    f'{source} has no column {name}, but it has "{akin[0]}"; read that with '
                    f"trace.columns.{name}={akin[0]!r}, or go without with "
                    f"trace.columns.{name}=false"
                )

    def missing(self, source: str, header: Sequence[str]) -> BridgeError:
        keys = [key(cell) for cell in header]
        absent = [name for name in self.required if not self._places(name, header, keys)]
        wanted = ", ".join(str(self.renames.get(name) or name) for name in self.required)
        shown = ", ".join(f"{cell.strip():.40}" for cell in header[:20]) + ", …" * (
            len(header) > 20
        )
        cure = " ".join(f"trace.columns.{name}=HEADER" for name in absent)
        found = f"it has {shown}. Name them with {cure}" if header else "it is empty"
        return BridgeError(f"{source} needs a header with the columns {wanted}; {found}")

    def _places(self, name: str, header: Sequence[str], keys: list[str]) -> list[int]:
        given = self.renames.get(name)
        if given is False and self.columns[name].akin:
            return []
        if given:
            exact = [at for at, cell in enumerate(header) if cell.strip() == given]
            return exact or [at for at, each in enumerate(keys) if each == key(given)]
        taken = [key(other) for other in self.renames.values() if other]
        for spellings in self.columns[name].spellings.split("/"):
            usual = set(spellings.split()).difference(taken)
            if found := [at for at, each in enumerate(keys) if each in usual]:
                return found
        return []


@dataclass(frozen=True)
class Wide:
    """A layout with the `named` columns, and beside them one for each thing that was measured."""

    named: Named
    prefix: str
    not_names: str | None
    """A pattern for the headers that show that the other columns are not all of one kind."""

    def match(self, header: Sequence[str]) -> dict[str, int] | None:
        if (found := self.named.match(header)) is None:
            return None
        others = [
            (cell.strip(), at)
            for at, cell in enumerate(header)
            if at not in found.values() and not _ASIDE.fullmatch(key(cell))
        ]
        if not others or any(
            self.not_names and re.search(self.not_names, key(c)) for c, _ in others
        ):
            return None
        names = {f"{self.prefix}{cell}": at for cell, at in others}
        if len(names) < len(others):
            raise BridgeError("the table has two columns with one name; tell them apart")
        return found | names

    def is_text(self, name: str) -> bool:
        return name in self.named.columns and self.named.is_text(name)

    def is_complete(self, found: Mapping[str, int]) -> bool:
        return False

    def missing(self, source: str, header: Sequence[str]) -> BridgeError:
        wanted = ", ".join(self.named.required)
        return BridgeError(f"{source} needs a header with {wanted}, and further columns beside it")


@dataclass(frozen=True)
class Headless:
    """A layout with no header: each column is known by its place. One with no name is not read."""

    names: Sequence[str]
    text: Sequence[str]

    def match(self, header: Sequence[str]) -> dict[str, int] | None:
        """It is the first row that matches."""
        found = {name: at for at, name in enumerate(self.names) if name}
        numbers = (header[at] for name, at in found.items() if name not in self.text)
        is_whole = len(header) >= len(self.names) and not any(header[len(self.names) :])
        return found if is_whole and any(cell[:1].isdigit() for cell in numbers) else None

    def is_text(self, name: str) -> bool:
        return name in self.text

    def is_complete(self, found: Mapping[str, int]) -> bool:
        return True

    def missing(self, source: str, header: Sequence[str]) -> BridgeError:
        return BridgeError(f"{source} needs rows of {len(self.names)} cells; it has {len(header)}")


def key(header: str) -> str:
    return re.sub(r"[^\w%]|_", "", header.casefold())
