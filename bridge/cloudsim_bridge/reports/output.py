"""Writes a report's files. It replaces only those that a report wrote and nobody edited."""

import contextlib
import itertools
import json
import re
from pathlib import Path

from cloudsim_bridge.atomic import atomic_write, write_json
from cloudsim_bridge.identity.checksums import checksum, path_checksum

_MANIFEST = ".report.json"
# How the files of release 0.1.0, which kept no manifest, begin.
_OPENINGS = {
    "results.csv": b"setting,agent,metric,mean,ci95,seeds,"
    b"baseline,difference,difference_ci95,pairs\r",
    "results.tex": b"\\documentclass{article}\n\\usepackage{booktabs}\n"
    b"\\usepackage[landscape,margin=15mm]",
}


class Output:
    """Collects the files, and writes none until `save`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._earlier = _earlier_files(folder)
        self._files: dict[str, bytes] = {}
        self.notes: list[str] = []

    def add(self, wanted: str, data: bytes) -> str:
        """The name that the file gets: the wanted one, unless somebody else's file has it."""
        stem, _, suffix = wanted.rpartition(".")
        names = itertools.chain([wanted], (f"{stem}_{n}.{suffix}" for n in itertools.count(2)))
        name = next(n for n in names if n in self._earlier or not (self._folder / n).exists())
        if name != wanted:
            self.notes.append(
                f"{wanted} is not a report's, and is left alone; the report's is {name}."
            )
        self._files[name] = data
        return name

    def save(self) -> None:
        # Both states are listed first, so that a report that is cut short still knows its files.
        new = {name: [checksum(data)] for name, data in self._files.items()}
        both = {n: [path_checksum(self._folder / n), *new.get(n, ())] for n in self._earlier}
        write_json(self._folder / _MANIFEST, new | both)
        for name, data in self._files.items():
            (self._folder / name).parent.mkdir(exist_ok=True)
            with atomic_write(self._folder / name) as file:
                file.write(data)
        for name in self._earlier - self._files.keys():
            (self._folder / name).unlink(missing_ok=True)


def _earlier_files(folder: Path) -> set[str]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        if (folder / _MANIFEST).exists():
            listed = dict(json.loads((folder / _MANIFEST).read_bytes()))
            inside = (name for name in listed if re.fullmatch(r"(figures/|tables/)?\w+\.\w+", name))
            return {name for name in inside if path_checksum(folder / name) in listed[name]}
        page = (folder / "report.html").read_text("utf-8")
        if "trainings. Every metric is in results.csv." in page:
            written_s = (folder / "report.html").stat().st_mtime + 2
            unedited = {
                name
                for name, opening in _OPENINGS.items()
                if (path := folder / name).is_file()
                and path.stat().st_mtime <= written_s
                and path.read_bytes().startswith(opening)
            }
            return {"report.html", *unedited, *re.findall(r"For print: (figures/\w+\.pdf)", page)}
    return set()
