"""Turns a long table into a wide one."""

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import column_type
from reportgen.portable.grouping import group_numbers
from reportgen.portable.pivoting import headings_of, widened
from reportgen.preparing.ordering import describe_key
from reportgen.reading.names import find_column, numbered_apart, pick_columns
from reportgen.reading.stacking import check_size
from reportgen.results.reshaping import Pivoted, Summarized
from reportgen.settings.steps import Pivot


def pivot(
    frame: pd.DataFrame, step: Pivot, summary: Summarized | None, like: Pivoted | None = None
) -> tuple[pd.DataFrame, Pivoted]:
    """The wide table and the step's record. For rows to predict, `like` gives the columns."""
    name = find_column(step.name, frame)
    values = pick_columns(step.value, frame)
    keys = pick_columns(step.by, frame) or (summary.by if summary else list(frame))
    by = [key for key in keys if key != name and key not in values]
    _check_columns(frame, by, values, step.fill)
    rows = frame.dropna(subset=[*by, name])
    _check_single_cells(rows, [*by, name])

    distinct = rows[name].drop_duplicates()
    if column_type(distinct) != "category":
        distinct = distinct.sort_values()
    headings = headings_of(distinct).tolist()
    n_rows = int(group_numbers(rows[by]).max()) + 1
    check_size(n_rows, len(by) + len(headings) * len(values))
    made = like.made if like else _new_columns(by, values, headings)
    record = Pivoted(
        name=name,
        values=values,
        by=by,
        made=made,
        left_out=[column for column in frame if column not in (*by, name, *values)],
        fill=step.fill,
        n_rows_before=len(frame),
        n_rows_after=n_rows,
        n_without_key=len(frame) - len(rows),
        n_empty_cells=(n_rows * len(headings) - len(rows)) * len(values),
    )
    return widened(frame, by, name, made, step.fill), record


def _new_columns(
    by: list[str], values: list[str], headings: list[str]
) -> dict[str, tuple[str, str]]:
    """With several columns of values, each gives its name to its new ones."""
    pairs = [(value, heading) for value in values for heading in headings]
    names = headings if len(values) == 1 else ["_".join(pair) for pair in pairs]
    return dict(zip(numbered_apart(by + names)[len(by) :], pairs, strict=True))


def _check_columns(
    frame: pd.DataFrame, by: list[str], values: list[str], fill: float | None
) -> None:
    if not by:
        raise refusal(
            "`pivot` needs a column that tells the new rows apart, besides `name` and `value`.",
            "除 name 和 value 之外，pivot 还需要一个区分各行的列。",
        )
    others = [value for value in values if column_type(frame[value]) != "number"]
    if fill is not None and others:
        raise refusal(
            f"`fill` is for numbers, which {quoted(others)} does not hold.",
            f"fill 只适用于数值列，而 {quoted(others)} 不是。",
        )


def _check_single_cells(rows: pd.DataFrame, keys: list[str]) -> None:
    if rows.empty:
        raise refusal(
            f"No row has a value in all of {quoted(keys)}. Name the keys in the pivot's `by`.",
            f"没有任何一行同时填写了 {quoted(keys)}。请在 pivot 的 by 中指定区分各行的列。",
        )
    repeats = rows.loc[rows.duplicated(keys), keys]
    if len(repeats):
        key = describe_key(repeats)
        raise refusal(
            f"The pivot has several values for one cell, such as that of {key} ({len(repeats)} too "
            "many in all). Say with `summarize` how they become one.",
            f"pivot 中有的单元格对应多个取值，如 {key}（共多出 {len(repeats)} 个）。请先用 summarize 汇总。",
        )
