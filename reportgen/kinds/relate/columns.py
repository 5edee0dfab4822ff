"""Reads a question's table, and settles which columns are tested against which."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.relate.portable.samples import Sample, Variable, variable_of
from reportgen.kinds.relate.settings import RelateQuestion
from reportgen.portable.columns import column_type, numbers_of, subject_numbers
from reportgen.preparing.examining import Examined, examine
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.roles import NO_COLUMN, with_role
from reportgen.preparing.steps import prepare
from reportgen.reading.names import find_column, name_key, pick_columns
from reportgen.results.reshaping import MOSTLY_ZERO
from reportgen.settings.workspace import Workspace

FREQUENCY_NAMES = ("freq", "frequency", "count", "n", "频数", "频次", "人数", "例数")


@dataclass(frozen=True)
class Plan:
    """The table, and the pairs of its columns."""

    question: RelateQuestion
    examined: Examined
    names: list[str]
    """The target, if there is one, then the features."""
    controls: list[str]
    counts: str | None
    """In a table of frequencies, their column."""

    @property
    def target(self) -> str | None:
        """The column that every other is tested against."""
        return self.examined.prepared.target

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """None if there is only one column."""
        if self.target is None:
            pairs = combinations(self.names, 2)
            return [pair for pair in pairs if not self.examined.is_circular(*pair)]
        return [(self.target, name) for name in self.names[1:]]

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        """Those of the categories, and of the numbers that have only two values."""
        rows = self.examined.prepared.labelled
        levels = {}
        for name in (*self.names, *self.controls):
            is_flag = rows[name].nunique() == 2 and not self.question.paired
            if column_type(rows[name]) == "category" or is_flag:
                levels[name] = self.examined.levels(name)
        return levels


class Part:
    """The rows of one value of `by`, as variables."""

    def __init__(self, plan: Plan, by: str | None, rows: pd.DataFrame) -> None:
        examined = plan.examined
        self.by = by
        if plan.counts:
            rows = rows.loc[rows.index.repeat(rows[plan.counts])]
        self.rows = rows
        self.variables = {}
        for name in (*plan.names, *plan.controls):
            self.variables[name] = variable_of(
                rows[name], plan.levels.get(name), examined.is_ordered(name)
            )
        self.controls = tuple(self.variables[name] for name in plan.controls)
        composition = examined.prepared.record.composition
        made = composition.made if composition else {}
        self.mostly_zero = [made[name] for name in made if (rows[name] == 0).mean() > MOSTLY_ZERO]
        self.subjects = self._units(examined.group)
        self.times = self.strands = None
        if examined.order and examined.order.column:
            self.times = Variable(numbers_of(rows[examined.order.column].ffill().bfill()))
            self.strands = self._units(examined.order.strand)
        elif examined.order:
            self.times = Variable(np.arange(len(rows), dtype=float))

    def _units(self, name: str | None) -> Variable | None:
        return None if name is None else Variable(subject_numbers(self.rows[name]).astype(float))

    def sample(self, a: str, b: str) -> Sample:
        """The rows that have both columns and all controls."""
        pair = self.variables[a], self.variables[b]
        return Sample(*pair, self.controls, self.subjects, self.times, self.strands).complete()


def make_plan(question: RelateQuestion, workspace: Workspace) -> Plan:
    """Refuses what cannot be tested."""
    if question.names_rows_to_predict:
        raise refusal(
            "A question of the kind relate predicts nothing. Set `predict` for the question that does.",
            "relate 类型的问题不作预测，请把 predict 写在需要预测的问题之下。",
        )
    prepared = prepare(question, workspace)
    controls = pick_columns(question.control, prepared.frame)
    if prepared.target in controls:
        raise refusal("The target cannot be a `control` too.", "目标不能同时是 control。")
    counts = _counts_column(prepared, question)
    if counts:
        question = question.model_copy(update={"group": "none", "time": "none"})
    examined = examine(prepared, question, controls=controls)
    if counts:
        examined.reasons[counts] = "counts"
    names = [*with_role(examined.reasons, "target"), *with_role(examined.reasons, "feature")]
    refuse_unsettled(examined.prepared.unsettled_points(examined.facts(question).used))
    plan = Plan(question, examined, names, controls, counts)
    if not plan.pairs and (len(names) > 1 or "formed_together" in examined.reasons.values()):
        raise refusal(
            "Only clusters or scores and the columns that formed them are left, and they differ "
            "whatever the data. The earlier question describes how; here, choose other `features`.",
            "剩下的只有类别或得分以及构造它们的列，二者必然有关，检验没有意义。"
            "前一问已描述了这种关系，此处请用 features 另选其他列。",
        )
    _check(plan)
    return plan


def _counts_column(prepared: Prepared, question: RelateQuestion) -> str | None:
    """Unless the study names it: a column called so, beside categories that never repeat together."""
    rows = prepared.labelled
    if question.counts is not None:
        if question.counts.lower() in NO_COLUMN and question.counts not in rows:
            return None
        name = find_column(question.counts, rows)
    else:
        numbers = [name for name in rows if column_type(rows[name]) != "category"]
        if len(numbers) != 1 or name_key(numbers[0]) not in FREQUENCY_NAMES or rows.shape[1] < 3:
            return None
        name = numbers[0]
        is_wanted = name == prepared.target or name in pick_columns(question.features, rows)
        if is_wanted or rows.drop(columns=name).duplicated().any():
            return None
    column = rows[name]
    if (
        column_type(column) != "number"
        or name == prepared.target
        or not ((column % 1 == 0) & (column >= 0)).all()
    ):
        raise refusal(
            f"As `counts`, “{name}” needs a whole number in every row, and cannot be the target. "
            'If it is no frequency, set counts = "none".',
            f'作为频数列，“{name}”的每一行都须是非负整数，且不能是目标。若它不是频数，请设置 counts = "none"。',
        )
    limits.ROWS.check(column.sum())
    return name


def _check(plan: Plan) -> None:
    examined = plan.examined
    rows = examined.prepared.labelled
    constant = [
        name for name, reason in examined.reasons.items() if reason in ("constant", "empty")
    ]
    if plan.target is not None and rows[plan.target].nunique() < 2:
        raise refusal(
            f"“{plan.target}” does not vary, so nothing can be tied to it.",
            f"“{plan.target}”的取值没有变化，无从分析它与其他列的关系。",
        )
    if not plan.names:
        raise refusal(
            f"No column is left to test; without variation: {quoted(constant) or 'none'}. "
            "Name some with --features.",
            f"没有可检验的列；取值没有变化的列：{quoted(constant) or '无'}。请用 --features 指定。",
        )
    n_parts = rows[examined.by].nunique() if examined.by else 1
    limits.TESTS.check(len(plan.pairs) * n_parts)
    texts = [name for name in plan.names if name in plan.levels and not examined.is_ordered(name)]
    if plan.question.paired and (texts or plan.controls or not plan.pairs):
        raise refusal(
            "`paired` compares two or more number columns, without `control`. Name them with --features.",
            "paired 用于比较两个或更多数值列，且不能与 control 同用。请用 --features 指定这些列。",
        )
    numbers = [name for name in plan.names if column_type(rows[name]) == "number"]
    if plan.question.grey and (plan.target not in numbers or len(numbers) < 2):
        raise refusal(
            "Grey relational grades need a number as the target, and number features.",
            "灰色关联分析要求目标和特征都是数值。",
        )
