"""Has pandas parse a block of a text file, if every line of it is plainly a sample.

pandas would pad a short line and keep an empty one, so its result is checked for both.
"""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.reading.files.delimited import DelimitedFile, count_bytes
from reportgen.reading.raw import SAMPLED_CELLS, Cells

TYPED_LINES = 300


@dataclass(frozen=True)
class Block:
    """Whole lines from the middle of a file."""

    file: DelimitedFile
    span: slice

    @property
    def lines(self) -> bytes:
        """The block's bytes, in UTF-8."""
        return self.file.utf8[self.span]

    @cached_property
    def sample(self) -> np.ndarray:
        """This block's share of the lines that are looked at as written."""
        text = self.file.utf8
        step = max(len(text) // SAMPLED_CELLS, 1)
        places = range(self.span.start, self.span.stop, step)
        starts = dict.fromkeys(text.rfind(b"\n", 0, place) + 1 for place in places)
        lines = b"".join(text[start : text.index(b"\n", start) + 1] for start in starts)
        return np.array(list(self.file.records(lines)), dtype=object)

    @cached_property
    def as_text(self) -> pd.DataFrame:
        """The rows with every cell as it is spelt."""
        return _parse(self.lines, self.file.separator, "str")


@dataclass(frozen=True)
class BlockColumn:
    """The part of a raw column that pandas parsed from one block."""

    block: Block
    parsed: pd.Series

    def sample(self) -> np.ndarray:
        """Its cells in the block's sampled lines."""
        return self.block.sample[:, self.parsed.name]

    def numbers(self) -> np.ndarray | None:
        """The cells as floats; None unless each is a finite number or blank."""
        if is_numeric(self.parsed):
            return Cells(self.parsed.to_numpy(float)).numbers()
        codes, cells = self.distinct()
        numbers = Cells(cells).numbers()
        return None if numbers is None else numbers[codes]

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct cells, and those cells as written."""
        column = self.parsed
        if is_numeric(column):
            # As numbers, 007 and 1.50 have lost their spelling.
            column = self.block.as_text[column.name]
        codes, cells = pd.factorize(column.array, use_na_sentinel=False)
        return codes, cells.to_numpy(object, na_value="")


def text_types(head: Block) -> dict[int, str]:
    """The pandas type of each text column. Those of a few words are quickest as categories."""
    width = head.file.width
    rows = [row for row in head.file.records(head.lines) if len(row) == width][-TYPED_LINES:]
    types = {}
    for position, cells in enumerate(np.array(rows, dtype=object).T):
        if Cells(cells).numbers() is None:
            has_few_words = len(set(cells)) < len(cells) / 2
            types[position] = "category" if has_few_words else "str"
    return types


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


def ordinary_rows(block: Block, types: dict[int, str]) -> pd.DataFrame | None:
    """The block as pandas parses it; None if any line is ragged or empty."""
    lines = block.lines
    try:
        frame = _parse(lines, block.file.separator, types)
        respelled = [position for position, column in frame.items() if _is_respelled(column)]
        if respelled:
            frame = _parse(lines, block.file.separator, types | dict.fromkeys(respelled, "str"))
    except ValueError, OverflowError:
        return None
    if _is_rectangle(frame, lines, block.file) and _all_samples(frame):
        return frame
    return None


def _is_respelled(column: pd.Series) -> bool:
    """pandas makes truth values and huge integers of some texts, even among categories."""
    kind = column.cat.categories.dtype if column.dtype == "category" else column.dtype
    return not is_numeric(column) and kind != "str"


def is_numeric(column: pd.Series) -> bool:
    """Whether pandas parsed the column as integers or floats."""
    return column.dtype.kind in "if"


def _is_rectangle(frame: pd.DataFrame, lines: bytes, file: DelimitedFile) -> bool:
    """Whether each line is a row of the usual width. pandas itself refuses only longer ones."""
    n_lines = count_bytes(lines, "\n")
    if frame.shape != (n_lines, file.width):
        return False
    # Two spaces count as two separators, but are read as one.
    if file.separator == " " and frame.iloc[:, -1].isna().any():
        return False
    surplus = count_bytes(lines, file.separator) - n_lines * (file.width - 1)
    if b'"' in lines:
        return surplus == _quoted_separators(frame, file.separator)
    return surplus == 0


def _quoted_separators(frame: pd.DataFrame, separator: str) -> int:
    count = 0
    for _, column in frame.items():
        if not is_numeric(column):
            count += "".join(column.dropna().tolist()).count(separator)
    return count


def _all_samples(frame: pd.DataFrame) -> bool:
    """Whether no row is empty."""
    blank_so_far = np.ones(len(frame), bool)
    for _, column in frame.items():
        if not is_numeric(column):
            leading = column[blank_so_far].dropna().unique().tolist()
            if any(cell.isspace() for cell in leading):
                return False
        blank_so_far &= column.isna().to_numpy()
        if not blank_so_far.any():
            return True
    return False
