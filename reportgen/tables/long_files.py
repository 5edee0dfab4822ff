"""Reads a long text file in blocks, so that its ordinary rows never become Python objects.

pandas parses the blocks of the middle. It would pad a short line and knows nothing of totals, so
a block counts only if every line of it is plainly a sample. The other blocks, and the two ends of
the file, go through the same search for the table as a short file does. Whatever is in doubt sends
the caller back to that search on the whole file: this module changes the time, never the answer.
"""

import csv
import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.tables.asides import SUMMED_ROWS, is_total
from reportgen.tables.delimited import LINE, Delimited, count_bytes
from reportgen.tables.grid import Grid
from reportgen.tables.layout import find_table
from reportgen.tables.raw import SAMPLED_CELLS, Cells, RawColumn, RawTable, Stacked
from reportgen.tables.threads import threaded

# The search for the header looks some 500 rows down, and that for notes 50 rows up.
HEAD_LINES, TAIL_LINES = 600, 100
BLOCK_BYTES = 4_000_000
# Below this, pandas saves less than it costs.
LEAST_BYTES = 200_000


@dataclass(frozen=True)
class Block:
    """Whole lines from the middle of a file."""

    file: Delimited
    span: slice

    @property
    def lines(self) -> bytes:
        return self.file.utf8[self.span]

    @cached_property
    def sample(self) -> np.ndarray:
        """This block's share of the lines that are looked at as written."""
        text, start, stop = self.file.utf8, self.span.start, self.span.stop
        places = range(start, stop, max(len(text) // SAMPLED_CELLS, 1))
        starts = dict.fromkeys(text.rfind(b"\n", 0, place) + 1 for place in places)
        lines = b"".join(text[at : text.index(b"\n", at) + 1] for at in starts)
        return np.array(list(self.file.records(lines)), dtype=object)

    @cached_property
    def as_text(self) -> pd.DataFrame:
        return _parse(self.lines, self.file.separator, "str")


@dataclass(frozen=True)
class BlockColumn:
    block: Block
    parsed: pd.Series

    def sample(self) -> np.ndarray:
        return self.block.sample[:, self.parsed.name]

    def numbers(self) -> np.ndarray | None:
        if _is_numeric(self.parsed):
            return Cells(self.parsed.to_numpy(float)).numbers()
        codes, cells = self.distinct()
        numbers = Cells(cells).numbers()
        return None if numbers is None else numbers[codes]

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        # As numbers, 007 and 1.50 have lost their spelling.
        column = self.block.as_text[self.parsed.name] if _is_numeric(self.parsed) else self.parsed
        codes, cells = pd.factorize(column.array, use_na_sentinel=False)
        return codes, cells.to_numpy(object, na_value="")


# A block, with its rows as pandas read them if all of them are ordinary.
Part = tuple[Block, pd.DataFrame | None]


def read_in_blocks(file: Delimited, header_rows: list[int] | None) -> RawTable | None:
    blocks = _cut(file)
    if len(blocks) < 3 or not file.separator.isascii() or b"\0" in file.utf8:
        return None
    # The whole file gives the same refusal, and with the right line number.
    with suppress(InputError, csv.Error):
        types = _text_types(blocks[0])
        frames = threaded(lambda block: _ordinary_rows(block, types), blocks[1:-1])
        if any(frame is not None for frame in frames):
            return _assemble(
                file, list(zip(blocks, [None, *frames, None], strict=True)), header_rows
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


def _text_types(head: Block) -> dict[int, str]:
    """Columns of a few words are quickest as categories."""
    width = head.file.width
    rows = [row for row in head.file.records(head.lines) if len(row) == width][-HEAD_LINES // 2 :]
    return {
        at: "category" if len(set(cells)) < len(cells) / 2 else "str"
        for at, cells in enumerate(np.array(rows, dtype=object).T)
        if Cells(cells).numbers() is None
    }


def _parse(lines: bytes, separator: str, types: Any) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(lines),
        sep=separator,
        header=None,
        skipinitialspace=b" " in lines,  # Asking for it needlessly costs a third more time.
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        dtype=types,
    )


def _ordinary_rows(block: Block, types: dict[int, str]) -> pd.DataFrame | None:
    lines = block.lines
    try:
        frame = _parse(lines, block.file.separator, types)
        if respelled := [at for at, column in frame.items() if _is_respelled(column)]:
            frame = _parse(lines, block.file.separator, types | dict.fromkeys(respelled, "str"))
    except (ValueError, OverflowError):
        return None
    return frame if _is_rectangle(frame, lines, block.file) and _all_samples(frame) else None


def _is_respelled(column: pd.Series) -> bool:
    """pandas makes truth values and huge integers of some texts, even among categories."""
    kind = column.cat.categories.dtype if column.dtype == "category" else column.dtype
    return not _is_numeric(column) and kind != "str"


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "if"


def _is_rectangle(frame: pd.DataFrame, lines: bytes, file: Delimited) -> bool:
    """Whether each line is a row of the usual width. pandas itself refuses only longer ones."""
    n_lines = count_bytes(lines, "\n")
    surplus = count_bytes(lines, file.separator) - n_lines * (file.width - 1)
    if frame.shape != (n_lines, file.width):
        return False
    return surplus == (_quoted_separators(frame, file.separator) if b'"' in lines else 0)


def _quoted_separators(frame: pd.DataFrame, separator: str) -> int:
    texts = (column.dropna().tolist() for _, column in frame.items() if not _is_numeric(column))
    return sum("".join(own).count(separator) for own in texts)


def _all_samples(frame: pd.DataFrame) -> bool:
    """Whether no row is empty or begins like a total."""
    blank_so_far = np.ones(len(frame), bool)
    for _, column in frame.items():
        leading = [] if _is_numeric(column) else column[blank_so_far].dropna().unique().tolist()
        if any(is_total(cell) or cell.isspace() for cell in leading):
            return False
        blank_so_far &= column.isna().to_numpy()
        if not blank_so_far.any():
            return True
    return False


def _assemble(file: Delimited, parts: list[Part], header_rows: list[int] | None) -> RawTable | None:
    sizes = [_size(*part) for part in parts]
    apart = np.repeat([frame is not None for _, frame in parts], sizes)
    grid = file.grid(b"".join(own.lines for own, frame in parts if frame is None), int(apart.sum()))
    table = find_table(grid, header_rows)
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
    may_add_up = not grid.cells[last, 0] and len(table.rows) + grid.n_omitted < SUMMED_ROWS
    return (
        grid.widths[last] != width
        or may_add_up
        or any(frame[at].notna().any() for frame in frames for at in unused)
        or any(_may_repeat(header, frame) for frame in frames for header in headers)
    )


def _may_repeat(header: np.ndarray, frame: pd.DataFrame) -> bool:
    def occurs(name: str, column: pd.Series) -> bool:
        if not _is_numeric(column):
            return bool((column == name).any())
        number = Cells(np.array([name], dtype=object)).numbers()
        return number is not None and bool((column == number[0]).any())

    return all(occurs(name, frame[at]) for at, name in enumerate(header) if name)
