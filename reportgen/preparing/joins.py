"""Adds the columns of another sheet or file to a table, matching rows on a key."""

from typing import NamedTuple

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.joining import join_keys, key_texts, partners
from reportgen.portable.pivoting import headings_of
from reportgen.portable.text import tidy
from reportgen.preparing.patterns import check_ends
from reportgen.reading.layout.table import where_is
from reportgen.reading.names import find_column, numbered_apart, pick_columns
from reportgen.results.preparation import Joined, Source
from reportgen.settings.steps import Join

SHOWN_KEYS = 3


class JoinColumns(NamedTuple):
    """The columns that a join matches on, and those that it adds."""

    left: list[str]
    right: list[str]
    added: dict[str, str]
    """From the name in the other table to the name in the joined one."""


def joined_names(main: list[str], others: list[list[str]], steps: list[Join]) -> list[str]:
    """The names of the columns after all joins, known before any cell is typed."""
    names = list(main)
    for other, step in zip(others, steps, strict=True):
        names += _join_columns(names, other, step).added.values()
    return names


def _join_columns(ours: list[str], theirs: list[str], step: Join) -> JoinColumns:
    left = [find_column(name, ours) for name in step.on]
    right = [find_column(name, theirs) for name in step.to or step.on]
    if len(left) != len(right):
        raise refusal("`on` and `to` must list equally many columns.", "on 与 to 的列数必须相同。")
    wanted = pick_columns(step.columns, theirs) or theirs
    shared_keys = set(right) & set(ours)
    added = [name for name in dict.fromkeys(right + wanted) if name not in shared_keys]
    new_names = numbered_apart(ours + added)[len(ours) :]
    return JoinColumns(left, right, dict(zip(added, new_names, strict=True)))


def join(
    frame: pd.DataFrame, other: pd.DataFrame, step: Join, source: Source
) -> tuple[pd.DataFrame, Joined]:
    """The table with the added columns, and the join's record. Some row must find a partner."""
    left, right, added = _join_columns(list(frame.columns), list(other.columns), step)
    record = Joined(
        source=source, left=left, right=right, pattern=step.pattern, added=added, n_unmatched=0
    )
    found, record = look_up(frame, other, record)
    if record.n_unmatched == len(frame):
        ours = quoted(frame[left[0]].iloc[:SHOWN_KEYS])
        theirs = quoted(other[right[0]].iloc[:SHOWN_KEYS])
        raise refusal(
            f"No row matches {where_is(source)}: the keys look like {ours} here and {theirs} "
            "there. Check `on` and `to`, or give a `pattern` that extracts the key.",
            f"没有任何一行与 {where_is(source)} 匹配：此处的键形如 {ours}，对方形如 {theirs}。"
            "请检查 on 与 to，或用 pattern 提取键。",
        )
    return pd.concat([frame, found], axis=1), record


def look_up(frame: pd.DataFrame, other: pd.DataFrame, step: Joined) -> tuple[pd.DataFrame, Joined]:
    """The added columns in the order of `frame`, and the step with the rows that stayed alone."""
    other = other.dropna(subset=step.right).drop_duplicates([*step.right, *step.added])
    theirs = join_keys(other[step.right])
    if theirs.has_duplicates:
        key = quoted(other.loc[theirs.duplicated(), step.right].iloc[0].map(tidy))
        raise refusal(
            f"The key {key} occurs more than once in {where_is(step.source)}. Make the table with "
            "the repeated keys the main one, and join the other to it.",
            f"键 {key} 在 {where_is(step.source)} 中出现多次。请把键有重复的表作为主表，再连接另一张表。",
        )
    if step.pattern:
        check_ends(step.pattern, key_texts(frame[step.left[0]]).dropna().unique().tolist())
    ours = join_keys(frame[step.left], step.capturing_pattern)
    found = partners(ours, other[list(step.added)], theirs).set_axis(frame.index)
    is_unmatched = ~ours.isin(theirs)
    alone = frame.loc[is_unmatched, step.left].drop_duplicates().head(SHOWN_KEYS)
    examples = alone.apply(headings_of).fillna("").to_numpy().tolist()
    counts = {
        "n_unmatched": int(is_unmatched.sum()),
        "unmatched": [" ".join(key).strip() for key in examples],
        "n_unused": int((~theirs.isin(ours)).sum()),
    }
    return found.rename(columns=step.added), step.model_copy(update=counts)
