"""Writes `report.html`, `results.csv`, `results.tex` and `figures/` for a folder of runs."""

import base64
import io
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import matplotlib
from hydra.utils import get_object

from cloudsim_bridge.environment import find_environment
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.report import charts, formats, learning
from cloudsim_bridge.report.output import Output
from cloudsim_bridge.report.ranking import Ranking, rankings
from cloudsim_bridge.report.study import Study, studies
from cloudsim_bridge.report.tables import Table
from cloudsim_bridge.runs.stored import StoredRun, find_failures, find_runs

_MOST_DRAWN_STUDIES = 4


class Report(NamedTuple):
    page: Path
    rankings: list[Ranking]
    notes: list[str]
    """What was left out, and which files could not have their usual names."""


def report(folder: Path, baseline: str | None = None) -> Report:
    stored, broken = find_runs(folder)
    if not stored:
        raise BridgeError(f"{folder} holds no finished runs")
    runs = [run for run in stored if run.record["command"] == "run"]
    trainings = [run for run in stored if run.record["command"] != "run"]
    failures = find_failures(folder)
    found = studies(runs, failures, trainings)
    ranked, output = rankings(found, baseline), Output(folder)
    drawn = [study for study in found if study.case_word == "seeds"]
    notes = []
    if broken:
        notes.append(
            f"Left out as unfinished: {', '.join(str(p.relative_to(folder)) for p in broken)}."
        )
    if failures:
        names = dict.fromkeys(str(each.config["agent"]["name"]) for each in failures)
        notes.append(f"Jobs that failed: {len(failures)}, of {', '.join(names)}.")
    if len(drawn) > _MOST_DRAWN_STUDIES:
        notes.append(
            f"The first {_MOST_DRAWN_STUDIES} settings have figures; report a subfolder for others."
        )

    with matplotlib.rc_context(charts.STYLE):
        sections = {
            heading: [_shown(output, number, item) for item in items]
            for number, (heading, items) in enumerate(
                _sections(found, ranked, drawn[:_MOST_DRAWN_STUDIES], trainings).items(), 1
            )
            if items
        }
    tables = [item for items in sections.values() for item in items if isinstance(item, Table)]
    latex = formats.latex([table for table in tables if not table.prose])
    output.add("results.tex", latex.encode())
    results = output.add("results.csv", formats.spreadsheet(ranked).encode())
    counts = f"{len(runs)} runs and {len(trainings)} trainings. All metrics are in {results}."
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    page = template.render(title=folder.absolute().name, notes=[counts, *notes], sections=sections)
    name = output.add("report.html", page.encode())
    output.save()
    return Report(folder / name, ranked, [*notes, *output.notes])


def _sections(
    found: list[Study], ranked: list[Ranking], drawn: list[Study], trainings: list[StoredRun]
) -> dict[str, list[Any]]:
    looks = charts.Looks(each.label for ranking in ranked for each in ranking.entrants)
    sections: dict[str, list[Any]] = {}
    for study in found:
        own = [ranking for ranking in ranked if ranking.study is study]
        main = next(ranking for ranking in own if ranking.comparison is study.main)
        draw = get_object(find_environment(study.environment).sections)
        firsts = [ranking for ranking in own if ranking.is_first]
        figures = list(draw(main, firsts, looks)) if study in drawn else []
        further = [r for r in own if r.comparison is study.main]
        others = [r for r in own if r not in further]
        sections[study.label] = [
            *(table for ranking in further for table in ranking.tables()),
            *figures,
            *(table for ranking in others for table in ranking.tables()),
        ]
    mains = [r for r in ranked if r.is_first and r.comparison is r.study.main]
    sections["Across settings"] = [
        chart
        for name in dict.fromkeys(study.environment for study in found)
        if (overview := find_environment(name).overview)
        for chart in get_object(overview)([r for r in mains if r.study.environment == name], looks)
    ]
    sections["Learning"] = list(learning.curves(trainings, looks))
    return sections


def _shown(output: Output, section: int, item: charts.Chart | Table) -> Table | dict[str, str]:
    """A chart is saved as a PDF, and becomes an image for the page."""
    if isinstance(item, Table):
        return item
    pdf, svg = io.BytesIO(), io.BytesIO()
    item.figure.savefig(pdf, format="pdf")
    item.figure.set_layout_engine("none")  # it is laid out already
    item.figure.savefig(svg, format="svg")
    name = output.add(f"figures/{section}_{item.name}.pdf", pdf.getvalue())
    return {"caption": item.caption, "file": name, "svg": base64.b64encode(svg.getvalue()).decode()}
