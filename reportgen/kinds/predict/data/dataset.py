"""Assembles a question's prepared table, roles and target into the arrays that models take."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.predict.data.describe import describe
from reportgen.kinds.predict.data.features import make_feature
from reportgen.kinds.predict.data.target import Target, check_blanks, read_target
from reportgen.kinds.predict.portable.features import Feature, to_matrix
from reportgen.kinds.predict.records.data import Data
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.portable.columns import moment_numbers, subject_numbers
from reportgen.preparing.composition import compose
from reportgen.preparing.examining import find_by
from reportgen.preparing.leaks import TargetParts, count_copies, duplicate_units
from reportgen.preparing.mismatches import mismatches
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.roles import Reasons, assign_reasons, first_with_role, with_role
from reportgen.preparing.steps import prepare
from reportgen.preparing.unlabelled import (
    Unlabelled,
    all_unsettled_points,
    drop_absent_features,
    read_unlabelled,
)
from reportgen.reading.names import find_column
from reportgen.settings.workspace import Workspace

UnitKind = Literal["row", "duplicates", "subject", "time"]
MOST_LISTED_CHARACTERS = 400


@dataclass(frozen=True)
class Dataset:
    """The labelled rows as numbers, with what a fair split must know about them."""

    X: np.ndarray
    features: list[Feature]
    target: Target
    units: np.ndarray
    """Rows with the same number stay on one side of every split; for time, numbers ascend."""
    unit_kind: UnitKind
    record: Data
    moments: np.ndarray | None = None
    """Each row's place in time, where a column orders the rows."""
    unlabelled: Unlabelled | None = None
    subjects: np.ndarray | None = None
    subjects_apart: bool = False
    """Whether a forward split must keep the subjects apart as well."""
    prepared: Prepared | None = None
    """The whole table, kept only for a question whose rows may be handed on."""

    @property
    def y(self) -> np.ndarray:
        """The target of each row: a number, or a class's code."""
        return self.target.y


@dataclass(frozen=True)
class ReadTable:
    """A question's table with its roles, its target and its rows to predict."""

    prepared: Prepared
    reasons: Reasons
    parts: TargetParts
    target: Target
    unlabelled: Unlabelled | None


def load_dataset(question: PredictQuestion, workspace: Workspace | None = None) -> Dataset:
    """The question's table, as the arrays that models take."""
    return dataset_of(read_table(question, workspace or Workspace()), question)


def read_table(question: PredictQuestion, workspace: Workspace) -> ReadTable:
    """Read and prepare a question's table; refuse it if anything about it is unsettled."""
    prepared = prepare(question, workspace)
    if prepared.target is None:
        raise refusal(
            "Name the column to predict with --target. `reportgen inspect` lists the columns.",
            "请用 --target 指定要预测的列；reportgen inspect 可列出所有列。",
        )
    rule = prepared.rule(prepared.target)
    refuse_unsettled(prepared.unsettled_points([prepared.target]))
    check_blanks(prepared.frame[prepared.target], rule)

    by = find_by(question, prepared)
    keeping_by = question.model_copy(update={"keep": [*question.keep, *filter(None, [by])]})
    other_targets = question.targets_among(workspace.questions)
    reasons, parts = assign_reasons(prepared, keeping_by, other_targets)
    if by is not None:
        reasons[by] = "by"
    for name in question.targets:
        # Even if `features` names it: the rows to predict lack it.
        column = find_column(name, prepared.frame)
        if reasons[column] == "used":
            reasons[column] = "other_target"
    prepared = compose(prepared, reasons, question)
    target = read_target(prepared.labelled[prepared.target], question, rule.levels)
    unlabelled = read_unlabelled(prepared, question, workspace)
    drop_absent_features(reasons, unlabelled)
    refuse_unsettled(all_unsettled_points(prepared, reasons, unlabelled))
    return ReadTable(prepared, reasons, parts, target, unlabelled)


def dataset_of(table: ReadTable, question: PredictQuestion) -> Dataset:
    """The labelled rows as numbers, with their units for splitting and their record."""
    prepared, reasons, target = table.prepared, table.reasons, table.target
    labelled, unlabelled, parts = prepared.labelled, table.unlabelled, table.parts
    features = _features(prepared, reasons)
    X = to_matrix(labelled, features)

    time = first_with_role(reasons, "time")
    moments = None if time is None else moment_numbers(labelled[time])
    group = first_with_role(reasons, "group")
    subjects = None if group is None else subject_numbers(labelled[group])
    # Splits run forward only for a time that the study names, and not for one that was found.
    forward = moments if "time" in reasons.values() else None
    units, unit_kind = _units(X, target, subjects, forward)

    record = describe(prepared, reasons, features, target, question)
    unlike = [] if unlabelled is None else mismatches(labelled, unlabelled.frame, record.features)
    record = record.model_copy(
        update={
            "target_parts": parts.columns,
            "target_form": parts.form,
            "mismatches": unlike,
            "n_duplicates": count_copies(units) if unit_kind == "duplicates" else 0,
        }
    )
    return Dataset(
        X=X,
        features=features,
        target=target,
        units=units,
        unit_kind=unit_kind,
        record=record,
        moments=moments,
        unlabelled=unlabelled,
        subjects=subjects,
        subjects_apart=unit_kind == "time" and _must_stay_apart(subjects, target, question),
        prepared=prepared if question.name else None,
    )


def _features(prepared: Prepared, reasons: Reasons) -> list[Feature]:
    names = with_role(reasons, "feature")
    if not names:
        entries = [f"{name} ({reason})" for name, reason in reasons.items() if reason != "target"]
        left_out = ", ".join(entries)[:MOST_LISTED_CHARACTERS]
        raise refusal(
            f"No column is left to predict from. Left out: {left_out or 'none'}. "
            "Restore one with --keep.",
            f"没有可用的特征列。已剔除：{left_out or '无'}。可用 --keep 保留某列。",
        )
    features = []
    for name in names:
        column = prepared.labelled[name]
        features.append(make_feature(column, prepared.rule(name), names, prepared.clock(name)))
    return features


def _units(
    X: np.ndarray, target: Target, subjects: np.ndarray | None, forward: np.ndarray | None
) -> tuple[np.ndarray, UnitKind]:
    if forward is not None:
        return forward, "time"
    if subjects is not None:
        return subjects, "subject"
    copies = duplicate_units(X, target.y)
    if copies is not None:
        return copies, "duplicates"
    return np.arange(len(X)), "row"


def _must_stay_apart(
    subjects: np.ndarray | None, target: Target, question: PredictQuestion
) -> bool:
    """Predicting known subjects' later rows is fair, unless each has one answer throughout."""
    if subjects is None:
        return False
    if question.group is not None:
        return True
    return bool(pd.Series(target.y).groupby(subjects).nunique().max() == 1)
