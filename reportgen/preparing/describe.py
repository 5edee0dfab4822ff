"""Descriptive statistics of a table, for the paper's data section and for `inspect`."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import as_labels, column_type
from reportgen.preparing.roles import Reasons, role_of, with_role
from reportgen.preparing.steps import Prepared
from reportgen.preparing.value_counts import Tally
from reportgen.reading.names import find_level
from reportgen.results.data import Column, Naming, Summary, TableFacts
from reportgen.settings.table import TableQuestion

LISTED_LEVELS = 5


def describe_table(prepared: Prepared, reasons: Reasons, question: TableQuestion) -> TableFacts:
    """The record of a prepared table whose columns have their roles."""
    columns = []
    for name, reason in reasons.items():
        counts = prepared.labelled_tallies[name]
        columns.append(
            describe_column(prepared.labelled[name], counts, reason, prepared.clock(name))
        )
    dropped = {}
    for name, reason in reasons.items():
        if role_of(reason) not in ("feature", "target"):
            dropped[name] = reason
    return TableFacts(
        n_rows=len(prepared.labelled),
        features=with_role(reasons, "feature"),
        dropped=dropped,
        group=next(iter(with_role(reasons, "group")), None),
        time=next(iter(with_role(reasons, "time")), None),
        columns=columns,
        preparation=prepared.record,
        noun=question.noun,
        naming=_naming(prepared),
    )


def describe_column(column: pd.Series, tally: Tally, reason: str, clock: Any = None) -> Column:
    kind = column_type(column)
    is_relevant = role_of(reason) in ("feature", "target", "time") or reason == "not_in_prediction"
    described = is_relevant and len(tally) > 0
    has_levels = described and kind == "category"
    commonest = zip(tally.values[:LISTED_LEVELS], tally.counts[:LISTED_LEVELS], strict=True)
    return Column(
        name=str(column.name),
        type=kind,
        role=role_of(reason),
        reason=reason,
        n_missing=tally.n_missing,
        n_distinct=len(tally),
        summary=_summary(tally) if described and not has_levels else None,
        levels=dict(commonest) if has_levels else {},
        whole=described and kind == "number" and tally.all_whole,
        clock=clock,
    )


def _summary(tally: Tally) -> Summary:
    low, high, counts, n = tally.values[0], tally.values[-1], tally.counts, tally.n_known
    # Map data marks gaps with -1.8e308, whose square would overflow. A power of two loses no digit.
    unit = np.ldexp(0.5, np.frexp(max(-low, high))[1])
    values = tally.values / unit
    mean = (values * counts).sum() / n
    sd = np.sqrt(((values - mean) ** 2 * counts).sum() / max(n - 1, 1))
    standard = (values - mean) / (sd or 1)
    skewness = (standard * standard * standard) @ counts / n
    return Summary(
        mean=mean * unit, sd=sd * unit, min=low, median=tally.median, max=high, skewness=skewness
    )


def _naming(prepared: Prepared) -> dict[str, Naming]:
    readings = prepared.record.readings
    naming = {own.name: Naming(unit=own.unit) for own in readings if own.unit}
    for name, rule in prepared.rules.items():
        if rule.name or rule.unit or rule.labels:
            levels = as_labels(prepared.frame[name]).dropna().unique() if rule.labels else []
            labels = {find_level(old, levels, name): new for old, new in rule.labels.items()}
            naming[name] = Naming(
                name=rule.name, unit=rule.unit or naming.get(name, Naming()).unit, labels=labels
            )
    return naming
