"""What the steps of a table had to pass over, in the language of messages."""

from collections.abc import Iterator

from reportgen.errors import quoted, say
from reportgen.results.preparation import Derived, Joined, Preparation
from reportgen.results.reshaping import Pivoted, Summarized


def step_notes(table: Preparation) -> Iterator[str]:
    """One line for each thing that a user might not expect."""
    for source in table.sources:
        if source.partial_columns:
            names = quoted(source.partial_columns)
            yield say(
                f"Only some of the stacked tables have {names}; rows without: {source.n_partial_rows}.",
                f"只有部分被拼接的表含有 {names}，缺少的行数：{source.n_partial_rows}。",
            )
    for join in table.joins:
        yield from _join_notes(join)
    for step in table.computed_columns:
        yield from _derived_notes(step)
    if table.summary:
        yield from _summary_notes(table.summary)
    if table.pivot:
        yield from _pivot_notes(table.pivot)
    if table.composition and table.composition.n_empty_rows:
        count = table.composition.n_empty_rows
        yield say(
            f"Rows without any part of the whole, whose log-ratios are missing: {count}.",
            f"不含任何成分、对数比记为缺失的行数：{count}。",
        )


def _join_notes(join: Joined) -> Iterator[str]:
    other = join.source.sheet_or_file
    if join.n_unmatched:
        keys = quoted(join.unmatched)
        yield say(
            f"Rows without a match in “{other}”: {join.n_unmatched}, such as {keys}.",
            f"在“{other}”中未能匹配的行数：{join.n_unmatched}，如 {keys}。",
        )
    if join.n_unused and join.source.made:
        yield say(
            f"Rows of “{other}” that match nothing: {join.n_unused}.",
            f"“{other}”中没有用到的行数：{join.n_unused}。",
        )


def _zero_divisors(name: str, count: int) -> str:
    return say(
        f"Rows in which “{name}” would divide by zero, and is missing: {count}.",
        f"“{name}”因除数为 0 而记为缺失的行数：{count}。",
    )


def _without_key(keys: list[str], count: int) -> str:
    return say(
        f"Rows left out for a gap in {quoted(keys)}: {count}.",
        f"因 {quoted(keys)} 缺失而未计入的行数：{count}。",
    )


def _derived_notes(step: Derived) -> Iterator[str]:
    if step.n_zero_divisors:
        yield _zero_divisors(step.name, step.n_zero_divisors)
    if step.n_partial_sums:
        yield say(
            f"Rows in which “{step.name}” passes over a missing value: {step.n_partial_sums}.",
            f"“{step.name}”计算时略过缺失值的行数：{step.n_partial_sums}。",
        )


def _summary_notes(summary: Summarized) -> Iterator[str]:
    if summary.n_without_key:
        yield _without_key(summary.by, summary.n_without_key)
    if summary.n_groups_filtered_out:
        yield say(
            f"Groups that the filter leaves without a row: {summary.n_groups_filtered_out}.",
            f"筛选后不剩任何记录的组数：{summary.n_groups_filtered_out}。",
        )
    for indicator in summary.indicators:
        if indicator.n_skipped:
            yield say(
                f"Rows that “{indicator.name}” passes over for a missing value: {indicator.n_skipped}.",
                f"“{indicator.name}”因取值缺失而略过的行数：{indicator.n_skipped}。",
            )
        if indicator.n_zero_divisors:
            yield _zero_divisors(indicator.name, indicator.n_zero_divisors)


def _pivot_notes(pivot: Pivoted) -> Iterator[str]:
    if pivot.n_without_key:
        yield _without_key([*pivot.by, pivot.name], pivot.n_without_key)
    if pivot.left_out:
        names = quoted(pivot.left_out)
        yield say(f"The pivot leaves out {names}.", f"pivot 未保留 {names}。")
    if pivot.n_empty_cells:
        value = say("missing", "缺失") if pivot.fill is None else f"{pivot.fill:g}"
        yield say(
            f"Cells of the pivot that have no row, and are {value}: {pivot.n_empty_cells}.",
            f"pivot 中没有对应记录、记为{value}的单元格数：{pivot.n_empty_cells}。",
        )
