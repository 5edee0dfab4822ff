"""A question's table with its roles, its groups and its order in time, for tests and equations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.portable.columns import as_labels, column_type, in_time_order, subject_numbers
from reportgen.preparing.composition import compose
from reportgen.preparing.describe import describe_table
from reportgen.preparing.identifiers import is_named_id
from reportgen.preparing.lineage import formers
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.roles import (
    Reasons,
    assign_reasons,
    first_with_role,
    with_earlier_roles,
    with_role,
)
from reportgen.preparing.time_order import is_calendar, time_order
from reportgen.reading.names import find_column, matches, natural_key, split_at_commas
from reportgen.results.data import TableFacts, TimeOrder
from reportgen.settings.table import GroupedQuestion

LEAST_NUMBERED_SUBJECTS = 5
# The reasons of a column of time that the study gives no use.
UNCLAIMED = ("used", "row_number", "not_listed", "orders_rows")


@dataclass(frozen=True)
class Examined:
    """A prepared table, and what a test must know about its rows."""

    prepared: Prepared
    reasons: Reasons
    order: TimeOrder | None

    @property
    def by(self) -> str | None:
        """The column for each of whose values the question is answered."""
        return first_with_role(self.reasons, "by")

    @property
    def group(self) -> str | None:
        """The column that marks subjects."""
        return first_with_role(self.reasons, "group")

    @property
    def has_crossing_subjects(self) -> bool:
        """Whether a subject has rows under several values of `by`, which are then not independent."""
        if self.by is None or self.group is None:
            return False
        groups = self.prepared.labelled.groupby(self.group, observed=True)
        return bool(groups[self.by].nunique().max() > 1)

    @cached_property
    def _formers(self) -> dict[str, set[str]]:
        return formers(self.prepared.record)

    def is_circular(self, first: str, second: str) -> bool:
        """Whether one column is a cluster or a score that the other went into."""
        return first in self._formers.get(second, ()) or second in self._formers.get(first, ())

    def levels(self, name: str) -> list[str]:
        """A column's values as labels, in their order."""
        return levels_of(self.prepared, name)

    def is_ordered(self, name: str) -> bool:
        """Whether the column is a category whose levels the study orders."""
        rule = self.prepared.rule(name)
        is_category = column_type(self.prepared.frame[name]) == "category"
        return is_category and bool(rule.levels) and not rule.relabel

    def parts(self) -> Iterator[tuple[str | None, pd.DataFrame]]:
        """The rows of each value of `by`, or else all rows; in order of time, if there is one."""
        rows = self.prepared.labelled
        if self.order and self.order.column:
            rows = in_time_order(rows, self.order.column, self.order.strand)
        if self.by is None:
            yield None, rows
            return
        positions = rows.groupby(as_labels(rows[self.by]).to_numpy()).indices
        for level in self.levels(self.by):
            yield level, rows.iloc[np.asarray(positions[level])]

    def shared_fields(self, question: GroupedQuestion) -> dict[str, Any]:
        """The fields of a `GroupedAnswer`."""
        rows = self.prepared.labelled
        subjects = subject_numbers(rows[self.group]) if self.group else None
        return {
            "data": self.facts(question),
            "by": self.by,
            "order": self.order,
            "n_subjects": None if subjects is None else len(np.unique(subjects)),
            "n_without_target": len(self.prepared.frame) - len(rows),
            "n_without_by": int(rows[self.by].isna().sum()) if self.by else 0,
        }

    def facts(self, question: GroupedQuestion) -> TableFacts:
        """The table's record."""
        return describe_table(self.prepared, self.reasons, question)


def examine(
    prepared: Prepared,
    question: GroupedQuestion,
    wanted: Sequence[str] = (),
    controls: Sequence[str] = (),
    other_targets: Sequence[str] = (),
) -> Examined:
    """A column that is `wanted`, or named outright in `features`, is used whatever it looks like."""
    names = list(prepared.frame)
    by = find_by(question, prepared)
    dropped = _named_outright(question.drop, names)
    named = [name for name in _named_outright(question.features, names) if name not in dropped]
    kept = [*question.keep, *named, *wanted, *controls, *filter(None, [by])]
    changes = {"keep": kept, "features": [*question.features, *wanted]}
    question = with_earlier_roles(question.model_copy(update=changes), prepared)
    reasons, _ = assign_reasons(prepared, question, other_targets)
    for name in [*named, *wanted]:
        if reasons[name] == "time":  # It still orders the rows.
            reasons[name] = "kept"
    reasons.update(dict.fromkeys(controls, "control"))
    if by is not None:
        reasons[by] = "by"
    if question.group is None:
        _find_numbered_subjects(reasons, prepared)
    roles = dict(reasons)
    if question.time and matches(question.time, names):
        roles[find_column(question.time, names)] = "time"
    order = time_order(prepared.labelled, roles, question, prepared.target)
    if order and order.column and reasons[order.column] in UNCLAIMED:
        reasons[order.column] = "orders_rows"
        if not question.features and _is_asked_about(order.column, reasons, prepared):
            reasons[order.column] = "used"
    examined = Examined(compose(prepared, reasons, question), reasons, order)
    _drop_circular(examined, wanted)
    return examined


def _drop_circular(examined: Examined, wanted: Sequence[str]) -> None:
    """Clusters differ in the features that formed them whatever the data, so a p-value means nothing."""
    target = examined.prepared.target
    for name in with_role(examined.reasons, "feature") if target else ():
        if not examined.is_circular(str(target), name):
            continue
        if name in wanted:
            raise refusal(
                f"One of “{target}” and “{name}” was formed from the other, so an equation's tests "
                'would mean nothing. To describe the one by the other, use kind = "predict".',
                f"“{target}”与“{name}”之间有构造关系，方程的检验没有意义。"
                '若只想用一方描述另一方，请用 kind = "predict"。',
            )
        examined.reasons[name] = "formed_together"


def _find_numbered_subjects(reasons: Reasons, prepared: Prepared) -> None:
    """An ID that runs 1 to 10 under one treatment, and again under the next, marks ten subjects."""
    for name, reason in reasons.items():
        is_counter = reason in ("row_number", "not_listed") and is_named_id(name)
        sizes = prepared.labelled[name].value_counts() if is_counter else pd.Series([1])
        is_balanced = sizes.min() == sizes.max() > 1 and len(sizes) >= LEAST_NUMBERED_SUBJECTS
        if is_balanced and first_with_role(reasons, "group") is None:
            reasons[name] = "subject"


def _is_asked_about(time: str, reasons: Reasons, prepared: Prepared) -> bool:
    """The time is a feature if there is no other, or if it is each subject's own, as an age is."""
    if prepared.target is None:
        return False
    column = prepared.labelled[time]
    return not with_role(reasons, "feature") or (not column.is_unique and not is_calendar(column))


def _named_outright(entries: list[str], names: list[str]) -> list[str]:
    """Those that are no pattern and no range."""
    named = []
    for text in entries:
        for entry in [text] if matches(text, names) else split_at_commas(text):
            found = matches(entry, names)
            if len(found) == 1 and not {"*", "?"} & (set(entry) - set(found[0])):
                named += found
    return named


def find_by(
    question: GroupedQuestion, prepared: Prepared, limit: limits.Limit = limits.BY_VALUES
) -> str | None:
    """The column for each of whose values the question is answered."""
    if not question.by:
        return None
    by = find_column(question.by, prepared.frame)
    if by == prepared.target:
        raise refusal("`by` and the target are the same column.", "by 与目标不能是同一列。")
    n_values = prepared.labelled[by].nunique()
    if not n_values:
        raise refusal(f"“{by}”, the column in `by`, is empty.", f"by 所指的“{by}”是空列。")
    limit.check(n_values)
    return by


def levels_of(prepared: Prepared, name: str) -> list[str]:
    """A column's values as labels: in the study's order if it gives one, and else sorted."""
    found = as_labels(prepared.labelled[name]).dropna().unique().tolist()
    stated = [level for level in prepared.rule(name).levels if level in found]
    return stated + sorted(set(found) - set(stated), key=lambda text: (natural_key(text), text))
