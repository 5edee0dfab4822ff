"""Has pandas parse a block of a text file, if every line of it is plainly a sample.

pandas would pad a short line and keep an empty one, so its result is checked for both.
"""

import io
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen.reading.files.delimited import Delimited, count_bytes
from reportgen.reading.raw import SAMPLED_CELLS, Cells

TYPED_LINES = 300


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
        if is_numeric(self.parsed):
            return Cells(self.parsed.to_numpy(float)).numbers()
        codes, cells = self.distinct()
        numbers = Cells(cells).numbers()
        return None if numbers is None else numbers[codes]

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        # As numbers, 007 and 1.50 have lost their spelling.
        column = self.block.as_text[self.parsed.name] if is_numeric(self.parsed) else self.parsed
        codes, cells = pd.factorize(column.array, use_na_sentinel=False)
        return codes, cells.to_numpy(object, na_value="")


def text_types(head: Block) -> dict[int, str]:
    """Columns of a few words are quickest as categories."""
    width = head.file.width
    rows = [row for row in head.file.records(head.lines) if len(row) == width][-TYPED_LINES:]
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


def ordinary_rows(block: Block, types: dict[int, str]) -> pd.DataFrame | None:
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
    return not is_numeric(column) and kind != "str"


def is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "if"


def _is_rectangle(frame: pd.DataFrame, lines: bytes, file: Delimited) -> bool:
    """Whether each line is a row of the usual width. pandas itself refuses only longer ones."""
    n_lines = count_bytes(lines, "\n")
    if frame.shape != (n_lines, file.width):
        return False
    # Two spaces count as two separators, but are read as one.
    if file.separator == " " and frame.iloc[:, -1].isna().any():
        return False
    surplus = count_bytes(lines, file.separator) - n_lines * (file.width - 1)
    return surplus == (_quoted_separators(frame, file.separator) if b'"' in lines else 0)


def _quoted_separators(frame: pd.DataFrame, separator: str) -> int:
    texts = (column.dropna().tolist() for _, column in frame.items() if not is_numeric(column))
    return sum("".join(own).count(separator) for own in texts)


def _all_samples(frame: pd.DataFrame) -> bool:
    """Whether no row is empty."""
    blank_so_far = np.ones(len(frame), bool)
    for _, column in frame.items():
        leading = [] if is_numeric(column) else column[blank_so_far].dropna().unique().tolist()
        if any(cell.isspace() for cell in leading):
            return False
        blank_so_far &= column.isna().to_numpy()
        if not blank_so_far.any():
            return True
    return False
