"""Reads a long text file in blocks, so that its ordinary rows never become Python objects.

The two ends of the file, and any block with an irregular line, go through the same search for the
table as a short file does. Whatever is in doubt sends the caller back to that search on the whole.
"""

import csv
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.reading.files.blocks import Block, BlockColumn, is_numeric, ordinary_rows, text_types
from reportgen.reading.files.delimited import LINE, Delimited
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.table import CHECKED_ROWS, find_table
from reportgen.reading.raw import Cells, RawColumn, RawTable, Stacked
from reportgen.settings.table import Place

# Further headings are sought in the first rows under the header, and notes in the last 50.
HEAD_LINES, TAIL_LINES = CHECKED_ROWS + 100, 100
BLOCK_BYTES = 4_000_000
# Below this, pandas saves less than it costs.
LEAST_BYTES = 200_000


# A block, with its rows as pandas read them if all of them are ordinary.
Part = tuple[Block, pd.DataFrame | None]


def read_in_blocks(file: Delimited, place: Place, keeps_totals: bool) -> RawTable | None:
    blocks = _cut(file)
    if len(blocks) < 3 or place.range or not file.separator.isascii() or b"\0" in file.utf8:
        return None
    # The whole file gives the same refusal, and with the right line number.
    with suppress(InputError, csv.Error):
        types = text_types(blocks[0])
        frames = [ordinary_rows(block, types) for block in blocks[1:-1]]
        if any(frame is not None for frame in frames):
            return _assemble(
                file, list(zip(blocks, [None, *frames, None], strict=True)), place, keeps_totals
            )
    return None


def _cut(file: Delimited) -> list[Block]:
    """The head, the blocks of the middle, and the tail; nothing if the file is short."""
    text = file.utf8
    start = sum(len(line[0]) for line in islice(LINE.finditer(text), HEAD_LINES))
    stop = len(text)
    for _ in range(TAIL_LINES):
        stop = text.rfind(b"\n", 0, max(stop - 1, 0)) + 1
    if stop - start < LEAST_BYTES:
        return []
    middle = (text.index(b"\n", at - 1) + 1 for at in range(start, stop, BLOCK_BYTES))
    edges = sorted({0, *middle, stop, len(text)})
    return [Block(file, slice(*pair)) for pair in pairwise(edges)]


def _assemble(
    file: Delimited, parts: list[Part], place: Place, keeps_totals: bool
) -> RawTable | None:
    sizes = [_size(*part) for part in parts]
    apart = np.repeat([frame is not None for _, frame in parts], sizes)
    grid = replace(
        file.grid(b"".join(block.lines for block, frame in parts if frame is None)),
        n_omitted=int(apart.sum()),
        some_omitted=np.concatenate([block.sample for block, frame in parts if frame is not None]),
    )
    table = find_table(grid, place, keeps_totals)
    in_file, others = np.flatnonzero(~apart) + 1, np.flatnonzero(apart) + 1
    rows = in_file[table.rows - 1]
    frames = [frame for _, frame in parts if frame is not None]
    if rows[0] > others[0] or rows[-1] < others[-1] or _in_doubt(table, grid, frames):
        return None
    cells = np.split(grid.cells[table.rows - 1], np.searchsorted(rows, np.cumsum(sizes[:-1]) + 1))
    moved = {
        "last_row": int(rows[-1]),
        "note_rows": [int(in_file[row - 1]) for row in table.source.note_rows],
        "n_rows": len(rows) + len(others),
    }
    return RawTable(
        {name: _column(parts, cells, at) for name, at in table.positions.items()},
        table.positions,
        np.sort(np.r_[rows, others], kind="stable"),
        table.source.model_copy(update=moved),
    )


def _size(block: Block, frame: pd.DataFrame | None) -> int:
    """The number of rows. A strict count fails where a block was cut inside quotes."""
    if frame is not None:
        return len(frame)
    return sum(1 for _ in block.file.records(block.lines, strict=True))


def _column(parts: list[Part], cells: list[np.ndarray], at: int) -> RawColumn:
    return Stacked(
        [
            Cells(own[:, at]) if frame is None else BlockColumn(block, frame[at])
            for (block, frame), own in zip(parts, cells, strict=True)
        ]
    )


def _in_doubt(table: RawTable, grid: Grid, frames: list[pd.DataFrame]) -> bool:
    """Whether the search might have ended otherwise, had it seen these rows."""
    assert grid.widths is not None
    last, width = table.rows[-1] - 1, frames[0].shape[1]
    unused = sorted(set(range(width)) - set(table.positions.values()))
    headers = [grid.cells[row - 1, :width] for row in table.source.header_rows]
    return (
        grid.widths[last] != width
        or any(frame[at].notna().any() for frame in frames for at in unused)
        or any(_may_repeat(header, frame) for frame in frames for header in headers)
    )


def _may_repeat(header: np.ndarray, frame: pd.DataFrame) -> bool:
    def occurs(name: str, column: pd.Series) -> bool:
        if not is_numeric(column):
            return bool((column == name).any())
        number = Cells(np.array([name], dtype=object)).numbers()
        return number is not None and bool((column == number[0]).any())

    return all(occurs(name, frame[at]) for at, name in enumerate(header) if name)
