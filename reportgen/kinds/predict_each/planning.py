"""Makes one checked experiment for each target and group."""

from dataclasses import dataclass, replace

import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, quoted, refusal
from reportgen.kinds.predict.analysis import make_experiment
from reportgen.kinds.predict.data.dataset import ReadTable, dataset_of, read_table
from reportgen.kinds.predict.data.target import read_target
from reportgen.kinds.predict.search.experiment import Experiment
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.kinds.predict_each.records import Skipped
from reportgen.portable.columns import as_labels
from reportgen.preparing.examining import levels_of
from reportgen.preparing.roles import drop_constant_where_labelled, first_with_role
from reportgen.settings.workspace import Workspace


@dataclass(frozen=True)
class PlannedPart:
    """One model's experiment, with its group's value."""

    by: str | None
    experiment: Experiment


@dataclass(frozen=True)
class Plan:
    """The whole table for each target, and the parts that get a model."""

    question: PredictQuestion
    tables: list[ReadTable]
    parts: list[PlannedPart]
    skipped: list[Skipped]

    @property
    def by(self) -> str | None:
        """The column whose values are the groups."""
        return first_with_role(self.tables[0].reasons, "by")


def make_plan(question: PredictQuestion, workspace: Workspace) -> Plan:
    """Everything that can be refused is checked here, before any model is fitted."""
    limits.PREDICTION_PARTS.check(len(question.targets))
    targets: list[str | None] = [*question.targets] or [question.target]
    questions = [question.model_copy(update={"target": target}) for target in targets]
    tables = [read_table(each, workspace) for each in questions]
    _check_targets(tables)

    plan = Plan(question, tables, [], [])
    if plan.by is not None:
        limits.PREDICTION_PARTS.check(
            sum(table.prepared.labelled[plan.by].nunique() for table in tables)
        )
    for table, each in zip(tables, questions, strict=True):
        # Faults of the settings show on the whole table, so that none is blamed on a group.
        whole = make_experiment(dataset_of(table, each), each)
        if plan.by is None:
            plan.parts.append(PlannedPart(None, whole))
        else:
            _add_groups(plan, plan.by, table, whole)
    return plan


def _check_targets(tables: list[ReadTable]) -> None:
    names = [table.target.name for table in tables]
    if len(set(names)) < len(names):
        raise refusal(
            f"`targets` names a column twice: {quoted(names)}.",
            f"targets 中有重复的列：{quoted(names)}。",
        )
    places = [table.prepared.record.source.places for table in tables]
    if any(place != places[0] for place in places):
        raise refusal(
            f"The targets {quoted(names)} are on different sheets. Ask a question for each.",
            f"目标 {quoted(names)} 不在同一张工作表中，请分别写成不同的问题。",
        )


def _add_groups(plan: Plan, by: str, table: ReadTable, whole: Experiment) -> None:
    """A group that is too small for a model of its own is skipped, unless all of them are."""
    if table.unlabelled and by not in table.unlabelled.frame:
        raise refusal(
            f"The rows to predict lack “{by}”, which says whose model each one gets.",
            f"待预测数据没有“{by}”，无法确定各行应使用哪一组的模型。",
        )
    target = table.target
    # The groups' scores can be compared only if they are of the same thing.
    alike = {
        "task": "classification" if target.classes else target.task,
        "positive": target.positive,
        "metric": whole.problem.metric,
    }
    question = whole.question.model_copy(update=alike)
    groups = as_labels(table.prepared.labelled[by])
    n_before = len(plan.parts)
    faults = []
    for value in levels_of(table.prepared, by):
        try:
            rows = _rows_of(table, by, value, question)
            plan.parts.append(
                PlannedPart(value, make_experiment(dataset_of(rows, question), question))
            )
        except InputError as error:
            faults.append(f"{by} = {value}: {error}")
            plan.skipped.append(
                Skipped(target=target.name, by=value, n_rows=(groups == value).sum())
            )
    if len(plan.parts) == n_before:
        raise InputError(faults[0])


def _rows_of(table: ReadTable, by: str, value: str, question: PredictQuestion) -> ReadTable:
    """One group's part of the table."""

    def in_group(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[as_labels(frame[by]) == value]

    prepared = replace(table.prepared, frame=in_group(table.prepared.frame))
    reasons = dict(table.reasons)
    drop_constant_where_labelled(reasons, prepared)
    column = prepared.labelled[table.target.name]
    order = table.target.labels or list(table.target.scale)
    target = read_target(column, question, order)
    if table.target.scale:
        scale = table.target.scale
        target = replace(target, scale=scale, y=as_labels(column).map(scale).to_numpy(float))
    unlabelled = table.unlabelled
    if unlabelled is not None:
        requested = in_group(unlabelled.frame)
        unlabelled = replace(unlabelled, frame=requested) if len(requested) else None
    return ReadTable(prepared, reasons, table.parts, target, unlabelled)
