"""The order of a table's rows within each subject, and whether it is certain."""

from dataclasses import dataclass

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import column_type
from reportgen.portable.pivoting import headings_of
from reportgen.portable.sequences import RowSequence
from reportgen.preparing.evaluation import Context


@dataclass(frozen=True)
class Ordering:
    """The full names of the columns in a study's `within` and `order`."""

    within: list[str]
    order: list[str]

    def columns(self, frame: pd.DataFrame) -> list[str]:
        """All of them. Refuses if the table does not have one yet."""
        names = [*self.within, *self.order]
        for name in names:
            if name not in frame:
                raise refusal(
                    f"Derive “{name}” before the columns that it groups or orders.",
                    f"请先构造“{name}”，再构造按它分组或排序的列。",
                )
        return names

    def context(self, frame: pd.DataFrame) -> Context:
        """What lags and the like are computed with. Refuses if a row's neighbours are in doubt."""
        names = self.columns(frame)
        self.check_order(frame)
        if self.order:
            known = frame.dropna(subset=names)
            repeats = known.loc[known.duplicated(names), names]
            if len(repeats):
                key = describe_key(repeats)
                raise refusal(
                    f"Several rows have {key}, so it is open which comes first. Add a column to "
                    "`within` or `order`, or summarize these rows in a table of their own.",
                    f"有多行的 {key}，无法确定先后。请在 within 或 order 中增加一列，或先另建一张表汇总。",
                )
        return {"sequence": RowSequence(frame, self.within, self.order)}

    def check_order(self, frame: pd.DataFrame) -> None:
        """Text has no certain order, and a row with a gap has no place in it."""
        for name in self.order:
            if column_type(frame[name]) == "category" or frame[name].isna().any():
                raise refusal(
                    f"`order` needs a date or a number in every row of “{name}”.",
                    f"order 要求“{name}”的每一行都是日期或数值。",
                )


def describe_key(rows: pd.DataFrame) -> str:
    """The first of these rows, for a message."""
    pairs = []
    for name, column in rows.iloc[:1].items():
        pairs.append(f"{name} = {quoted(headings_of(column))}")
    return ", ".join(pairs)
