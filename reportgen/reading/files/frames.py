"""Tables that come as a DataFrame: the user's own, or one that pandas reads from a file."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.portable.text import tidy
from reportgen.reading.names import name_or_letter, numbered_apart
from reportgen.reading.raw import Cells, RawColumn, RawTable
from reportgen.results.preparation import Source
from reportgen.text_files import readable

STARTS = {b"PAR1": "parquet", b"$FL2": "spss", b"$FL3": "spss", b"<stata_dta>": "stata"}
PACKAGES = {"parquet": "pyarrow", "spss": "pyreadstat"}
NAMES = {"parquet": "Parquet", "spss": "SPSS", "stata": "Stata"}
# From here on, a float may not hold every digit of a whole number.
LONG_INTEGER = 10**15
DOUBLE_BYTES = 8


def file_kind(raw: bytes) -> str | None:
    """Which format pandas must read, by the file's first bytes; None for any other file."""
    # Before Stata 13, a file starts with its version and byte order.
    if raw[1:3] in (b"\x01\x01", b"\x02\x01") and 102 <= raw[0] <= 115:
        return "stata"
    for start, kind in STARTS.items():
        if raw.startswith(start):
            return kind
    return None


def file_table(raw: bytes, path: Path, kind: Any) -> RawTable:
    """The table in a Parquet, SPSS or Stata file."""
    try:
        frame = _read(raw, kind)
    except ImportError as error:
        raise refusal(
            f"{path.name} is in the {NAMES[kind]} format. To open it: pip install {PACKAGES[kind]}",
            f"{path.name} 是 {NAMES[kind]} 格式的文件，请先运行：pip install {PACKAGES[kind]}",
        ) from error
    except Exception as error:  # Each reader has exceptions of its own.
        raise refusal(
            f"{path.name} is a damaged {NAMES[kind]} file ({error}).",
            f"{path.name} 是已损坏的 {NAMES[kind]} 文件（{error}）。",
        ) from error
    return frame_table(frame, Source(file=readable(path.name), kind=kind))


def _read(raw: bytes, kind: str) -> pd.DataFrame:
    if kind != "spss":
        return getattr(pd, f"read_{kind}")(io.BytesIO(raw))
    # Its reader takes nothing but a path.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.sav")
        path.write_bytes(raw)
        return pd.read_spss(path)


def frame_table(frame: pd.DataFrame, source: Source) -> RawTable:
    """A DataFrame without its empty rows. A named index becomes a column."""
    limits.ROWS.check(len(frame))
    limits.COLUMNS.check(frame.shape[1])
    limits.CELLS.check(frame.size)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
        source = source.model_copy(update={"has_named_index": True})
    rows = np.flatnonzero(frame.notna().any(axis=1)) + 1
    if len(rows) < len(frame):
        frame = frame.iloc[rows - 1]
    if frame.empty:
        raise refusal(f"{source.file} has no rows of data.", f"{source.file} 中没有数据行。")
    names = numbered_apart(_name(label, position) for position, label in enumerate(frame.columns))
    columns = {}
    positions = {}
    for position, name in enumerate(names):
        columns[name] = frame_cells(frame.iloc[:, position])
        positions[name] = position
    source = source.model_copy(update={"last_row": int(rows[-1]), "n_rows": len(rows)})
    return RawTable(columns, positions, rows, source)


def _name(label: object, position: int) -> str:
    """A label of several levels is joined into one name."""
    levels = label if isinstance(label, tuple) else (label,)
    return name_or_letter(tidy(" ".join(map(tidy, levels))), position)


def frame_cells(column: pd.Series) -> RawColumn:
    """A pandas column as raw cells. Long whole numbers become text, to keep their digits."""
    too_long = column.dtype.kind in "iu" and (column.abs() >= LONG_INTEGER).any()
    if too_long:
        return Cells(column.astype("str").fillna("").to_numpy(object))
    if column.dtype.kind == "f" and column.dtype.itemsize < DOUBLE_BYTES:
        # Widened as it is, the 0.3 of a float32 column would be 0.30000001.
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        return Cells(pd.Series(distinct).astype("str").astype(float).to_numpy()[codes])
    if column.dtype.kind in "iuf":
        return Cells(column.to_numpy(float, na_value=np.nan))
    return Cells(column.astype(object).where(column.notna(), "").to_numpy(object))
