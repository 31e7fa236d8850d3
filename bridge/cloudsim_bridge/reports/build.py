"""Writes the report of a folder of runs: a page, spreadsheets, LaTeX tables and figures."""

import base64
import html
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib
from hydra.utils import get_object

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.reports import axes, bars, charts, formats, frames, learning, pages, weightings
from cloudsim_bridge.reports.charts import Chart, Plot
from cloudsim_bridge.reports.finding import finding
from cloudsim_bridge.reports.output import Output
from cloudsim_bridge.reports.ranking import Ranking, rankings
from cloudsim_bridge.reports.selection import Selection
from cloudsim_bridge.reports.study import Study, studies
from cloudsim_bridge.reports.tables import Table
from cloudsim_bridge.runs.stored import find_failures, find_runs

_MOST_DRAWN_STUDIES = 4
_MOST_FINDINGS = 8


@dataclass(frozen=True)
class Report:
    page: Path
    findings: list[str]
    notes: list[str]
    """What was left out, and which files could not have their usual names."""
    figures: dict[str, Plot] = field(repr=False)
    """By the names of their files."""
    tables: dict[str, Table] = field(repr=False)
    rankings: list[Ranking] = field(repr=False)

    def _repr_html_(self) -> str:
        page = html.escape(self.page.read_text("utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:800px;border:0"></iframe>'


def report(folder: Path, baseline: str | None = None, selection: Selection | None = None) -> Report:
    (stored, broken), selection = find_runs(folder), selection or Selection()
    if not stored:
        raise BridgeError(f"{folder} holds no finished runs")
    runs = [run for run in stored if run.record["command"] == "run"]
    trainings = [run for run in stored if run.record["command"] != "run"]
    failures = find_failures(folder)
    found = selection.of(studies(runs, failures, trainings))
    ranked, output = rankings(found, baseline, selection), Output(folder)
    notes = []
    if broken:
        notes.append(
            f"Left out as unfinished: {', '.join(str(p.relative_to(folder)) for p in broken)}."
        )
    if failures:
        names = dict.fromkeys(str(each.config["agent"]["name"]) for each in failures)
        notes.append(f"Jobs that failed: {len(failures)}, of {', '.join(names)}.")
    if selection.figures and len(found) > _MOST_DRAWN_STUDIES:
        notes.append(
            f"The first {_MOST_DRAWN_STUDIES} settings have figures; report a subfolder for others."
        )

    drawn = _MOST_DRAWN_STUDIES * selection.figures
    looks = charts.Looks(each.label for ranking in ranked for each in ranking.entrants)
    with matplotlib.rc_context(charts.STYLE):
        sections = {
            study.label: list(_section(study, ranked, looks, number < drawn))
            for number, study in enumerate(found)
        }
        if selection.figures:
            sections["Across settings"] = list(axes.against_settings(ranked, looks, selection))
            sections["Learning"] = list(learning.curves(trainings, looks))
        named = {
            heading: _named(number, items)
            for number, (heading, items) in enumerate(sections.items(), 1)
        }
        shown = {heading: list(_shown(output, items)) for heading, items in named.items() if items}
    items = {name: item for each in named.values() for name, item in each.items()}
    tables = {name: item for name, item in items.items() if isinstance(item, Table)}
    output.add("results.tex", formats.latex([t for t in tables.values() if not t.prose]).encode())
    results = output.add("results.csv", formats.spreadsheet(ranked).encode())
    tidy = output.add("runs.csv", formats.inert_csv(frames.tidy(folder, runs)).encode())
    findings = [text for each in ranked if each.is_first and (text := finding(each))]
    counts = (
        f"{len(runs)} runs and {len(trainings)} trainings. All metrics are in {results} and {tidy}."
    )
    page = pages.render(
        "page.html",
        title=folder.absolute().name,
        findings=findings[:_MOST_FINDINGS],
        notes=[counts, *notes],
        sections=dict(sorted(shown.items(), key=lambda each: each[0] != "Across settings")),
    )
    name = output.add("report.html", page.encode())
    output.save()
    figures = {name: item.figure for name, item in items.items() if isinstance(item, Chart)}
    return Report(folder / name, findings, [*notes, *output.notes], figures, tables, ranked)


def _section(
    study: Study, ranked: list[Ranking], looks: charts.Looks, is_drawn: bool
) -> Iterator[Chart | Table]:
    own = [ranking for ranking in ranked if ranking.study is study]
    main = next(ranking for ranking in own if ranking.comparison is study.main)
    yield from weightings.tables_of(own)
    if is_drawn:
        under = f", under {main.comparison.label}" * bool(main.comparison.label)
        yield from (c._replace(caption=c.caption + under) for c in bars.forests(main, looks))
    if is_drawn and study.case_word == "seeds":
        draw = get_object(find_environment(study.environment).sections)
        yield from draw(main, [ranking for ranking in own if ranking.is_first], looks)


def _named(section: int, items: list[Chart | Table]) -> dict[str, Chart | Table]:
    """By names that suit a file, and that differ."""
    named: dict[str, Chart | Table] = {}
    for item in items:
        stem = f"{section}_{re.sub(r'[^A-Za-z0-9]+', '_', item.name)[:80]}"
        names = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
        named[next(name for name in names if name not in named)] = item
    return named


def _shown(output: Output, items: dict[str, Chart | Table]) -> Iterator[dict[str, Any]]:
    """Saves each for print, and gives what the page needs of it."""
    for caption, alike in itertools.groupby(items.items(), lambda each: each[1].caption):
        images = []
        for name, item in alike:
            if isinstance(item, Table):
                text = None if item.prose else formats.fragment(item, name).encode()
                yield {"table": item, "file": text and output.add(f"tables/{name}.tex", text)}
                continue
            item.figure.savefig(pdf := io.BytesIO(), format="pdf")
            item.figure.set_layout_engine("none")  # it is laid out already
            svg = base64.b64encode(item.figure.svg().encode()).decode()
            images.append({"file": output.add(f"figures/{name}.pdf", pdf.getvalue()), "svg": svg})
        if images:
            yield {"caption": caption, "images": images}
