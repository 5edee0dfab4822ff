"""Reads a long text file in blocks, so that its ordinary rows never become Python objects.

The two ends of the file, and any block with an irregular line, go through the same search for the
table as a short file does. Whatever is in doubt sends the caller back to that search on the whole.
"""

import csv
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.reading.files.blocks import Block, BlockColumn, is_numeric, ordinary_rows, text_types
from reportgen.reading.files.delimited import LINE, DelimitedFile
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.shape import CHECKED_ROWS
from reportgen.reading.layout.table import find_table
from reportgen.reading.raw import Cells, RawColumn, RawTable, Stacked
from reportgen.settings.steps import Place

# Further headings are sought in the first rows under the header, and notes in the last 50.
HEAD_LINES = CHECKED_ROWS + 100
TAIL_LINES = 100
BLOCK_BYTES = 4_000_000
# Below this, pandas saves less than it costs.
LEAST_BYTES = 200_000


class ReadBlock(NamedTuple):
    """A block, with its rows as pandas read them if all of them are ordinary."""

    block: Block
    frame: pd.DataFrame | None

    def n_rows(self) -> int:
        """Counted strictly, which fails where a block was cut inside quotes."""
        if self.frame is not None:
            return len(self.frame)
        return sum(1 for _ in self.block.file.records(self.block.lines, strict=True))


def read_in_blocks(file: DelimitedFile, place: Place, keeps_totals: bool) -> RawTable | None:
    """The table of a long file; None if the file must be searched as a whole."""
    blocks = _cut(file)
    if len(blocks) < 3 or place.range or not file.separator.isascii() or b"\0" in file.utf8:
        return None
    # The whole file gives the same refusal, and with the right line number.
    with suppress(InputError, csv.Error):
        head, *middle, tail = blocks
        types = text_types(head)
        parts = [ReadBlock(block, ordinary_rows(block, types)) for block in middle]
        if any(part.frame is not None for part in parts):
            parts = [ReadBlock(head, None), *parts, ReadBlock(tail, None)]
            return _assemble(file, parts, place, keeps_totals)
    return None


def _cut(file: DelimitedFile) -> list[Block]:
    """The head, the blocks of the middle, and the tail; nothing if the file is short."""
    text = file.utf8
    start = sum(len(line[0]) for line in islice(LINE.finditer(text), HEAD_LINES))
    stop = len(text)
    for _ in range(TAIL_LINES):
        stop = text.rfind(b"\n", 0, max(stop - 1, 0)) + 1
    if stop - start < LEAST_BYTES:
        return []
    edges = {0, stop, len(text)}
    for position in range(start, stop, BLOCK_BYTES):
        edges.add(text.index(b"\n", position - 1) + 1)
    return [Block(file, slice(*pair)) for pair in pairwise(sorted(edges))]


def _assemble(
    file: DelimitedFile, parts: list[ReadBlock], place: Place, keeps_totals: bool
) -> RawTable | None:
    """Finds the table in the blocks that pandas left, and puts the other blocks' rows into it."""
    sizes = [part.n_rows() for part in parts]
    is_parsed = np.repeat([part.frame is not None for part in parts], sizes)
    grid = _grid_of_unparsed(file, parts, n_omitted=int(is_parsed.sum()))
    table = find_table(grid, place, keeps_totals)

    # These three hold row numbers in the file, from 1.
    grid_rows = np.flatnonzero(~is_parsed) + 1
    parsed_rows = np.flatnonzero(is_parsed) + 1
    found_rows = grid_rows[table.rows - 1]
    if found_rows[0] > parsed_rows[0] or found_rows[-1] < parsed_rows[-1]:
        return None
    if _in_doubt(table, grid, [part.frame for part in parts if part.frame is not None]):
        return None

    part_starts = np.cumsum(sizes[:-1]) + 1
    cells = np.split(grid.cells[table.rows - 1], np.searchsorted(found_rows, part_starts))
    columns = {name: _column(parts, cells, position) for name, position in table.positions.items()}
    rows = np.sort(np.r_[found_rows, parsed_rows], kind="stable")
    source = table.source.model_copy(
        update={
            "last_row": int(found_rows[-1]),
            "note_rows": [int(grid_rows[row - 1]) for row in table.source.note_rows],
            "n_rows": len(rows),
        }
    )
    return RawTable(columns, table.positions, rows, source)


def _grid_of_unparsed(file: DelimitedFile, parts: list[ReadBlock], n_omitted: int) -> Grid:
    """The lines that pandas left, with a sample of those that it parsed."""
    grid = file.grid(b"".join(part.block.lines for part in parts if part.frame is None))
    samples = [part.block.sample for part in parts if part.frame is not None]
    return replace(grid, n_omitted=n_omitted, some_omitted=np.concatenate(samples))


def _column(parts: list[ReadBlock], cells: list[np.ndarray], position: int) -> RawColumn:
    """`cells` has each part's rows of the grid."""
    pieces: list[RawColumn] = []
    for part, part_cells in zip(parts, cells, strict=True):
        if part.frame is None:
            pieces.append(Cells(part_cells[:, position]))
        else:
            pieces.append(BlockColumn(part.block, part.frame[position]))
    return Stacked(pieces)


def _in_doubt(table: RawTable, grid: Grid, frames: list[pd.DataFrame]) -> bool:
    """Whether the search might have ended otherwise, had it seen these rows."""
    assert grid.widths is not None
    width = frames[0].shape[1]
    if grid.widths[table.rows[-1] - 1] != width:
        return True
    unused = sorted(set(range(width)) - set(table.positions.values()))
    for frame in frames:
        if any(frame[position].notna().any() for position in unused):
            return True
        for row in table.source.header_rows:
            if _may_repeat(grid.cells[row - 1, :width], frame):
                return True
    return False


def _may_repeat(header: np.ndarray, frame: pd.DataFrame) -> bool:
    """Whether each name of the header occurs in its column."""
    return all(_occurs(name, frame[position]) for position, name in enumerate(header) if name)


def _occurs(name: str, column: pd.Series) -> bool:
    if not is_numeric(column):
        return bool((column == name).any())
    number = Cells(np.array([name], dtype=object)).numbers()
    return number is not None and bool((column == number[0]).any())
