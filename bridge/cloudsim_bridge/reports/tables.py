"""A table of a report, before it is written in any form."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    """Sentences that a reader of the figures must see."""
    prose: Sequence[str] = ()
    """The columns of running text. A table that has any is for the page alone."""
    name: str = "table"
    """Of its LaTeX fragment."""
    text_columns: int = 1
    """How many columns at its left hold names."""
