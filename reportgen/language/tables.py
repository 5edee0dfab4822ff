"""A table as a caption, a header and rows of text. The paper and tables.xlsx share them."""

from dataclasses import dataclass
from typing import Any

from reportgen.language.numbers import ABSENT
from reportgen.language.terms import Terms


@dataclass(frozen=True)
class Table:
    """Cells are text, or `Number`s, which a spreadsheet gets unrounded."""

    caption: str
    header: list[str]
    rows: list[list[Any]]
    total: int | None = None
    """How many rows there are in all, if only the first were made."""

    def shown(self, terms: Terms, most: int | None = None) -> Table:
        """The first rows, under a caption that says so, and without the columns that are empty."""
        rows = self.rows[:most]
        caption = self.caption
        total = self.total or len(self.rows)
        if total > len(rows):
            caption = terms.term("tables.first_rows", caption=caption, count=len(rows), total=total)
        filled = []
        for column in range(len(self.header)):
            if any(row[column] != ABSENT for row in rows):
                filled.append(column)
        header = [self.header[column] for column in filled]
        cells = []
        for row in rows:
            cells.append([row[column] for column in filled])
        return Table(caption, header, cells)
