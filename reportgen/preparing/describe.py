"""Descriptive statistics of a table, for the paper's data section and for `inspect`."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import as_labels, column_type
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.roles import Reasons, first_with_role, role_of, with_role
from reportgen.preparing.value_counts import ValueCounts
from reportgen.reading.names import find_level
from reportgen.results.data import Column, Naming, Summary, TableFacts
from reportgen.settings.table import TableQuestion

LISTED_LEVELS = 5


def describe_table(prepared: Prepared, reasons: Reasons, question: TableQuestion) -> TableFacts:
    """The record of a prepared table whose columns have their roles."""
    columns = []
    dropped = {}
    for name, reason in reasons.items():
        counted = prepared.labelled_value_counts[name]
        clock = prepared.clock(name)
        columns.append(describe_column(prepared.labelled[name], counted, reason, clock))
        if role_of(reason) not in ("feature", "target", "by", "control"):
            dropped[name] = reason
    return TableFacts(
        n_rows=len(prepared.labelled),
        features=with_role(reasons, "feature"),
        dropped=dropped,
        group=first_with_role(reasons, "group"),
        time=first_with_role(reasons, "time"),
        columns=columns,
        preparation=prepared.record,
        noun=question.noun,
        naming=_naming(prepared),
    )


def describe_column(
    column: pd.Series, counted: ValueCounts, reason: str, clock: Any = None
) -> Column:
    """A column's record. Only a column that matters to the answer gets statistics or levels."""
    kind = column_type(column)
    is_relevant = (
        role_of(reason) in ("feature", "target", "time", "by", "control")
        or reason == "not_in_prediction"
    )
    is_described = is_relevant and counted.n_distinct > 0
    summary = None
    levels = {}
    if is_described and kind == "category":
        commonest = counted.values[:LISTED_LEVELS]
        levels = dict(zip(commonest, counted.counts[:LISTED_LEVELS], strict=True))
    elif is_described:
        summary = _summary(counted)
    return Column(
        name=str(column.name),
        type=kind,
        role=role_of(reason),
        reason=reason,
        n_missing=counted.n_missing,
        n_distinct=counted.n_distinct,
        summary=summary,
        levels=levels,
        whole=is_described and kind == "number" and counted.all_whole,
        clock=clock,
    )


def _summary(counted: ValueCounts) -> Summary:
    low = counted.values[0]
    high = counted.values[-1]
    counts = counted.counts
    n = counted.n_known
    # Map data marks gaps with -1.8e308, whose square would overflow. A power of two loses no digit.
    _, exponent = np.frexp(max(-low, high))
    unit = np.ldexp(0.5, exponent)
    values = counted.values / unit
    mean = (values * counts).sum() / n
    sd = np.sqrt(((values - mean) ** 2 * counts).sum() / max(n - 1, 1))
    standard = (values - mean) / (sd or 1)
    skewness = (standard * standard * standard) @ counts / n
    return Summary(
        mean=mean * unit, sd=sd * unit, min=low, median=counted.median, max=high, skewness=skewness
    )


def _naming(prepared: Prepared) -> dict[str, Naming]:
    """How the paper calls columns and levels. The study's unit overrules one that was read."""
    naming = {}
    for parent in prepared.earlier_tables:
        naming.update(_naming(parent))
    for reading in prepared.record.readings:
        if reading.unit:
            naming[reading.name] = Naming(unit=reading.unit)
    for name, rule in prepared.rules.items():
        if not (rule.name or rule.unit or rule.labels):
            continue
        labels = naming.get(name, Naming()).labels or rule.labels
        if rule.labels and name in prepared.frame:
            levels = as_labels(prepared.frame[name]).dropna().unique()
            labels = {find_level(old, levels, name): new for old, new in rule.labels.items()}
        unit = rule.unit or naming.get(name, Naming()).unit
        naming[name] = Naming(name=rule.name, unit=unit, labels=labels)
    if prepared.record.composition:
        for part, column in prepared.record.composition.made.items():
            naming[column] = Naming(log_ratio_of=part)
    return naming
