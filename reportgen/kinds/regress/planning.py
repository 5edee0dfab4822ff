"""Reads a regression's table, and settles its target, its terms and its rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.kinds.regress.forms import Form, stated_form
from reportgen.kinds.regress.outcomes import Outcome, outcome_of
from reportgen.kinds.regress.settings import RegressQuestion
from reportgen.kinds.regress.terms import Term, column_term, written_term
from reportgen.portable.columns import column_type
from reportgen.preparing.examining import Examined, examine
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.roles import with_role
from reportgen.preparing.steps import prepare
from reportgen.preparing.unlabelled import (
    Unlabelled,
    all_unsettled_points,
    drop_absent_features,
    read_unlabelled,
)
from reportgen.reading.names import numbered_apart, pick_columns
from reportgen.settings.workspace import Workspace

# A column that the study does not name is left out if it would cost more rows or coefficients.
MOST_GAPS = 0.3
MOST_LEVELS = 30


@dataclass(frozen=True)
class Plan:
    """All that is the same for every equation of a question."""

    question: RegressQuestion
    examined: Examined
    outcome: Outcome
    terms: list[Term]
    form: Form | None
    """That of a stated curve."""
    unlabelled: Unlabelled | None

    @property
    def inputs(self) -> list[str]:
        """The columns that a row must have."""
        return with_role(self.examined.reasons, "feature")

    @property
    def row_column(self) -> str | None:
        """A name for the rows' position, where only that stands for time. A curve's points often come in sweeps."""
        order = self.examined.order
        if order is None or order.column is not None or self.question.curve:
            return None
        return numbered_apart([*self.examined.prepared.frame, "(row)"])[-1]

    def with_positions(self, rows: pd.DataFrame, is_new: bool = False) -> pd.DataFrame:
        """The rows with that column. Those of another file come after the table's own."""
        if self.row_column is None:
            return rows
        index = self.examined.prepared.frame.index
        positions = len(index) + np.arange(len(rows)) if is_new else index.get_indexer(rows.index)
        return pd.concat([rows, pd.Series(positions, rows.index, float, self.row_column)], axis=1)

    def parts(self) -> list[tuple[str | None, pd.DataFrame]]:
        """The complete rows of each value of `by`."""
        parts = self.examined.parts()
        return [(by, self.with_positions(rows.dropna(subset=self.inputs))) for by, rows in parts]


def make_plan(question: RegressQuestion, workspace: Workspace) -> Plan:
    """Refuses what cannot be fitted."""
    _check_settings(question)
    prepared = prepare(question, workspace)
    frame = prepared.frame
    written = [written_term(text, frame) for text in question.terms]
    form = None
    if question.curve not in (None, "auto"):
        form = stated_form(str(question.curve), frame, question.start)
    wanted = [name for name in frame if any(name in term.inputs for term in written)]
    wanted += form.inputs if form else []
    if prepared.target in wanted:
        raise refusal(
            f"The target “{prepared.target}” cannot be on both sides of its equation.",
            f"目标“{prepared.target}”不能同时出现在方程的两边。",
        )
    examined = examine(
        prepared, question, wanted, other_targets=question.targets_among(workspace.questions)
    )
    reasons = examined.reasons
    _drop_costly(examined)
    unlabelled = read_unlabelled(examined.prepared, question, workspace)
    drop_absent_features(reasons, unlabelled)
    refuse_unsettled(all_unsettled_points(examined.prepared, reasons, unlabelled))
    _check_columns(examined, wanted, question, unlabelled)

    listed = (
        _listed_features(prepared, examined, question) if wanted else with_role(reasons, "feature")
    )
    terms = [column_term(name, examined.prepared.frame) for name in listed] + written
    terms = list(
        {term.factors if len(term.numbers) < 2 else term.name: term for term in terms}.values()
    )
    terms.sort(key=lambda term: len(term.factors))
    return Plan(question, examined, outcome_of(examined, question), terms, form, unlabelled)


def _check_settings(question: RegressQuestion) -> None:
    if question.target is None:
        raise refusal(
            "Name the column to explain with --target. `reportgen inspect` lists the columns.",
            "请用 --target 指定要解释的列；reportgen inspect 可列出所有列。",
        )
    has_others = question.terms or question.select or question.composition
    if question.curve and (has_others or question.family not in (None, "linear")):
        raise refusal(
            "A `curve` is fitted by least squares, without `terms`, `select`, `composition` or another `family`.",
            "curve 按最小二乘拟合，不能与 terms、select、composition 或其他 family 同用。",
        )


def _drop_costly(examined: Examined) -> None:
    rows = examined.prepared.labelled
    for name, reason in examined.reasons.items():
        if reason != "used":
            continue
        if rows[name].isna().mean() > MOST_GAPS:
            examined.reasons[name] = "many_gaps"
        elif column_type(rows[name]) == "category" and rows[name].nunique() > MOST_LEVELS:
            examined.reasons[name] = "many_levels"


def _listed_features(
    prepared: Prepared, examined: Examined, question: RegressQuestion
) -> list[str]:
    """Beside `terms`, only the columns that `features` lists are terms of their own."""
    features = with_role(examined.reasons, "feature")
    listed = pick_columns([*question.features, *question.keep], prepared.frame)
    return [name for name in features if name in listed or name not in prepared.frame]


def _check_columns(
    examined: Examined, wanted: list[str], question: RegressQuestion, unlabelled: Unlabelled | None
) -> None:
    features = with_role(examined.reasons, "feature")
    unusable = [f"{name} ({examined.reasons[name]})" for name in wanted if name not in features]
    if unusable or not features:
        others = [
            f"{name} ({reason})"
            for name, reason in examined.reasons.items()
            if reason not in ("target", "not_listed")
        ]
        left_out = quoted(unusable or others)
        raise refusal(
            f"The equation lacks usable columns. Left out: {left_out or 'none'}. Name some with --features.",
            f"方程缺少可用的列。已剔除：{left_out or '无'}。请用 --features 指定。",
        )
    frame = examined.prepared.frame
    is_one_number = len(features) == 1 and column_type(frame[features[0]]) == "number"
    if question.curve == "auto" and not is_one_number:
        raise refusal(
            f'curve = "auto" needs one number feature, and has {quoted(features)}. Name it with --features.',
            f'curve = "auto" 要求恰有一个数值特征，现有 {quoted(features)}。请用 --features 指定。',
        )
    if unlabelled and examined.by and examined.by not in unlabelled.frame:
        raise refusal(
            f"The rows to predict lack “{examined.by}”, which chooses their equation.",
            f"待预测数据缺少“{examined.by}”，无法确定该用哪个方程。",
        )
