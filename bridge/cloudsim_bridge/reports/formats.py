"""Writes tables for a terminal, a spreadsheet and LaTeX. In each, users' text stays text."""

import csv
import io
import textwrap
import unicodedata
from collections.abc import Sequence

import polars as pl
from tabulate import tabulate

from cloudsim_bridge.reports.ranking import Ranking
from cloudsim_bridge.reports.statistics import Estimate
from cloudsim_bridge.reports.tables import Table
from cloudsim_bridge.runs.console import printable

_LATEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"±": r"$\pm$", "–": "--", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}"},
}
_ACCENTED = set("àáâãäåçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ")


def terminal(table: Table) -> str:
    header, *rows = (list(map(printable, row)) for row in (table.header, *table.rows))
    sides = ["left", *["right"] * (len(header) - 1)] if rows else None
    lines = tabulate(rows, header, "plain", disable_numparse=True, colalign=sides).split("\n")
    return "\n".join(map(printable, [table.caption, *lines, *table.notes]))


def spreadsheet(rankings: Sequence[Ranking]) -> str:
    """A row for each setting, agent and metric."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "setting",
            "agent",
            "metric",
            "mean",
            "ci95",
            "seeds",
            "baseline",
            "difference",
            "difference_ci95",
            "pairs",
            "difference_table_ci95",
            "failed",
        ]
    )
    for ranking in rankings:
        for entrant in ranking.entrants:
            for metric in entrant.numbers:
                names = map(_inert, (ranking.title, entrant.label, metric))
                mean, difference = (
                    Estimate.of(entrant.values(metric)),
                    ranking.difference(entrant, metric, for_table=False),
                )
                corrected = ranking.difference(entrant, metric, for_table=True).half_width
                baseline, failed = _inert(ranking.baseline.label), len(entrant.failures)
                writer.writerow([*names, *mean, baseline, *difference, corrected, failed])
    return text.getvalue()


def inert_csv(table: pl.DataFrame) -> str:
    texts = {
        each.name: pl.Series([text and _inert(text) for text in each], dtype=pl.String)
        for each in table
        if each.dtype == pl.String
    }
    return table.with_columns(**texts).rename(_inert).write_csv()


def latex(tables: Sequence[Table]) -> str:
    """A whole document, with each table on a page."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs}",
        r"\usepackage[landscape,margin=15mm]{geometry}",
        r"\begin{document}",
        *(rf"{fragment(table)}\clearpage" for table in tables),
    ]
    return "\n".join([*lines, r"\end{document}", ""])


def fragment(table: Table, label: str | None = None) -> str:
    """For `\\input` in a document that uses booktabs. In two columns, it spans both."""
    sides = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    stacked = (
        r"\\".join(map(_escaped, textwrap.wrap(each, 12, break_long_words=False)))
        for each in table.header
    )
    header = (rf"\shortstack[{side}]{{{each}}}" for side, each in zip(sides, stacked, strict=True))
    lines = [
        r"\begin{table*}[htp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{_escaped(table.caption)}.}}" + rf"\label{{tab:{label}}}" * bool(label),
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(map(_escaped, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        *(rf"\par {_escaped(note)}" for note in table.notes),
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _inert(text: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _escaped(text: str) -> str:
    """A character that pdfLaTeX has no glyph for is written as its code point."""

    def one(character: str) -> str:
        plain = " " <= character <= "~" or character in _ACCENTED
        return _LATEX.get(character, character if plain else f"(U+{ord(character):04X})")

    return "".join(map(one, unicodedata.normalize("NFC", text)))
