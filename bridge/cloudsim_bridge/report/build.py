"""Writes `report.html`, `results.csv`, `results.tex` and `figures/` for a folder of runs."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import matplotlib

from cloudsim_bridge.atomic import atomic_write
from cloudsim_bridge.errors import BridgeError
from cloudsim_bridge.report import charts, dispatch, formats, learning, placement
from cloudsim_bridge.report.study import studies
from cloudsim_bridge.report.tables import Ranking, Table
from cloudsim_bridge.runs.stored import find_runs

_MOST_DRAWN_STUDIES = 4


def report(folder: Path, baseline: str | None = None) -> list[Ranking]:
    stored, broken = find_runs(folder)
    if not stored:
        raise BridgeError(f"{folder} holds no finished runs")
    runs = [run for run in stored if run.record["command"] == "run"]
    found = studies(runs)
    rankings = Ranking.all(found, baseline)
    notes = [
        f"{len(runs)} runs and {len(stored) - len(runs)} trainings. Every metric is in results.csv."
    ]
    if broken:
        notes.append(
            f"Left out as unfinished: {', '.join(str(p.relative_to(folder)) for p in broken)}."
        )
    if len(found) > _MOST_DRAWN_STUDIES:
        notes.append(
            f"The first {_MOST_DRAWN_STUDIES} settings have figures; report a subfolder for others."
        )

    with matplotlib.rc_context(charts.STYLE):
        sections: dict[str, list[Any]] = {}
        for index, study in enumerate(found):
            own = [ranking for ranking in rankings if ranking.study is study]
            main = next(ranking for ranking in own if ranking.comparison is study.main)
            draw = {"placement": placement.sections, "dispatch": dispatch.sections}[
                study.environment
            ]
            drawn = list(draw(main)) if index < _MOST_DRAWN_STUDIES else []
            others = [table for ranking in own if ranking is not main for table in ranking.tables()]
            sections[study.label] = [*main.tables(), *drawn, *others]
        sections["Fleet sizes"] = list(dispatch.across_fleets(found))
        sections["Learning"] = list(learning.curves([run for run in stored if run not in runs]))
        sections = {
            heading: [_shown(folder, number, item) for item in items]
            for number, (heading, items) in enumerate(sections.items(), 1)
            if items
        }
    template = jinja2.Template(
        Path(__file__).with_name("page.html").read_text("utf-8"), autoescape=True
    )
    tables = [item for items in sections.values() for item in items if isinstance(item, Table)]
    texts = {
        "results.csv": formats.spreadsheet(rankings),
        "results.tex": formats.latex([table for table in tables if "answer" not in table.header]),
        "report.html": template.render(
            title=folder.absolute().name, notes=notes, sections=sections
        ),
    }
    for name, text in texts.items():
        with atomic_write(folder / name) as file:
            file.write(text.encode())
    return rankings


def _shown(folder: Path, section: int, item: charts.Chart | Table) -> Table | dict[str, str]:
    """A chart is saved as a PDF, and becomes an image for the page."""
    if isinstance(item, Table):
        return item
    name = f"figures/{section}_{item.name}.pdf"
    (folder / "figures").mkdir(exist_ok=True)
    with atomic_write(folder / name) as file:
        item.figure.savefig(file, format="pdf")
    item.figure.set_layout_engine("none")  # it is laid out already
    svg = io.BytesIO()
    item.figure.savefig(svg, format="svg")
    return {"caption": item.caption, "file": name, "svg": base64.b64encode(svg.getvalue()).decode()}
