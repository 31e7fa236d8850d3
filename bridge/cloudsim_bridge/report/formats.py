"""Writes tables for a terminal, a spreadsheet and LaTeX. In each, users' text stays text."""

import csv
import io
import unicodedata
from collections.abc import Sequence

from cloudsim_bridge.report.ranking import Ranking
from cloudsim_bridge.report.statistics import Estimate
from cloudsim_bridge.report.tables import Table

_LATEX = {
    **{special: f"\\{special}" for special in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"±": r"$\pm$", "–": "--", "[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}"},
}
_ACCENTED = set("àáâãäåçèéêëìíîïñòóôõöøùúûüýÿßÀÁÂÃÄÅÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝ")


def terminal(table: Table) -> str:
    rows = [list(map(_printable, row)) for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]
    return "\n".join(map(_printable, [table.caption, *lines, *table.notes]))


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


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
            summaries = [run.summary.items() for run in entrant.runs]
            numeric = {
                name: 0
                for items in summaries
                for name, value in items
                if isinstance(value, int | float)
            }
            for metric in numeric:
                names = map(_inert, (ranking.title, entrant.label, metric))
                mean, difference = (
                    Estimate.of(entrant.values(metric)),
                    ranking.difference(entrant, metric, for_table=False),
                )
                corrected = ranking.difference(entrant, metric, for_table=True).half_width
                baseline, failed = _inert(ranking.baseline.label), len(entrant.failures)
                writer.writerow([*names, *mean, baseline, *difference, corrected, failed])
    return text.getvalue()


def latex(tables: Sequence[Table]) -> str:
    """A whole document, from which each `table` can be copied."""
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs}",
        r"\usepackage[landscape,margin=15mm]{geometry}",
        r"\begin{document}",
    ]
    for table in tables:
        header, *rows = (
            " & ".join(map(_escaped, row)) + r" \\" for row in (table.header, *table.rows)
        )
        lines += [
            *(
                r"\begin{table}[ht]",
                r"\centering\small",
                rf"\caption{{{_escaped(table.caption)}.}}",
            ),
            *(
                rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
                r"\toprule",
                header,
                r"\midrule",
            ),
            *(*rows, r"\bottomrule", r"\end{tabular}"),
            *(rf"\par {_escaped(note)}" for note in table.notes),
            *(r"\end{table}", r"\clearpage"),
        ]
    return "\n".join([*lines, r"\end{document}", ""])


def _inert(text: str) -> str:
    """A spreadsheet takes a cell that starts with one of these for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _escaped(text: str) -> str:
    """A character that pdfLaTeX has no glyph for is written as its code point."""

    def one(character: str) -> str:
        plain = " " <= character <= "~" or character in _ACCENTED
        return _LATEX.get(character, character if plain else f"(U+{ord(character):04X})")

    return "".join(map(one, unicodedata.normalize("NFC", text)))
