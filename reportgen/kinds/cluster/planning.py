"""Reads a clustering's table, and settles which rows are clustered on which features."""

from dataclasses import dataclass

import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.kinds.cluster.portable.space import usable_rows
from reportgen.kinds.cluster.settings import ClusterQuestion
from reportgen.portable.columns import column_type
from reportgen.preparing.items import Items, items_of
from reportgen.preparing.steps import prepare
from reportgen.settings.workspace import Workspace

# Fewer different rows than this cannot be divided, and checked.
LEAST_ROWS = 6


@dataclass(frozen=True)
class Plan:
    """The table, and for each group its rows in the features that vary there."""

    question: ClusterQuestion
    items: Items
    tables: dict[str | None, pd.DataFrame]
    skipped: list[str]


def make_plan(question: ClusterQuestion, workspace: Workspace) -> Plan:
    """Everything that can be refused is checked here."""
    items = items_of(prepare(question, workspace), question, workspace)
    features = items.facts.features
    if not features:
        raise refusal(
            "No column is left to cluster on. `reportgen inspect` shows why; name some with --features.",
            "没有可用于聚类的列。reportgen inspect 可查看原因，也可用 --features 指定。",
        )
    columns = [items.frame[name] for name in features]
    widths = [column.nunique() if column_type(column) == "category" else 1 for column in columns]
    limits.CLUSTERED_COLUMNS.check(sum(widths))
    groups = items.groups()
    limits.CLUSTERED_GROUPS.check(len(groups))

    needed = max(LEAST_ROWS, 2 * (question.k or 0))
    tables, skipped = {}, []
    for value, rows in groups.items():
        table = usable_rows(rows[features])
        n_different = len(table.drop_duplicates()) if table.shape[1] else 0
        if len(table) >= needed and n_different > (question.k or 2):
            tables[value] = table
        else:
            skipped.append(str(value))
    if not tables:
        raise refusal(
            f"Too few different rows to cluster: {needed} rows are needed, with more different ones than clusters.",
            f"互不相同的行太少，无法聚类：至少需要 {needed} 行，且不同的行要多于类数。",
        )
    return Plan(question, items, tables, skipped)
