"""Assembles a question's prepared table, roles and target into the arrays that models take."""

from collections.abc import Sequence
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
from reportgen.preparing.leaks import duplicate_units
from reportgen.preparing.mismatches import mismatches
from reportgen.preparing.roles import Reasons, assign_reasons, with_role
from reportgen.preparing.steps import Prepared, ask, prepare
from reportgen.preparing.unlabelled import (
    Unlabelled,
    absent_features,
    questions_about,
    read_unlabelled,
)

UnitKind = Literal["row", "duplicates", "subject", "time"]


@dataclass(frozen=True)
class Dataset:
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

    @property
    def y(self) -> np.ndarray:
        return self.target.y


def load_dataset(question: PredictQuestion, other_targets: Sequence[str] = ()) -> Dataset:
    prepared = prepare(question)
    if prepared.target is None:
        raise refusal(
            "Name the column to predict with --target. `reportgen inspect` lists the columns.",
            "请用 --target 指定要预测的列；reportgen inspect 可列出所有列。",
        )
    rule, labelled = prepared.rule(prepared.target), prepared.labelled
    ask(prepared.questions([prepared.target]))
    check_blanks(prepared.frame[prepared.target], rule)
    reasons, parts = assign_reasons(prepared, question, other_targets)
    target = read_target(labelled[prepared.target], question, rule.levels)
    unlabelled = read_unlabelled(prepared, question)
    reasons |= absent_features(reasons, unlabelled)
    ask(questions_about(prepared, reasons, unlabelled))
    features = _features(prepared, labelled, reasons)
    X = to_matrix(labelled, features)
    times = with_role(reasons, "time")
    moments = moment_numbers(labelled[times[0]]) if times else None
    groups = with_role(reasons, "group")
    subjects = subject_numbers(labelled[groups[0]]) if groups else None
    units, kind = _units(X, target, subjects, moments if "time" in reasons.values() else None)
    # Predicting known subjects' later rows is fair, unless each has one answer throughout.
    apart = (
        kind == "time"
        and subjects is not None
        and (
            question.group is not None
            or bool(pd.Series(target.y).groupby(subjects).nunique().max() == 1)
        )
    )
    record = describe(prepared, reasons, features, target, question).model_copy(
        update={
            "target_parts": parts.columns,
            "target_form": parts.form,
            "mismatches": mismatches(labelled, unlabelled.frame, with_role(reasons, "feature"))
            if unlabelled
            else [],
            "n_duplicates": len(X) - int(units.max()) - 1 if kind == "duplicates" else 0,
        }
    )
    return Dataset(X, features, target, units, kind, record, moments, unlabelled, subjects, apart)


def _features(prepared: Prepared, labelled: pd.DataFrame, reasons: Reasons) -> list[Feature]:
    names = with_role(reasons, "feature")
    if not names:
        left_out = ", ".join(f"{n} ({why})" for n, why in reasons.items() if why != "target")[:400]
        raise refusal(
            f"No column is left to predict from. Left out: {left_out or 'none'}. "
            "Restore one with --keep.",
            f"没有可用的特征列。已剔除：{left_out or '无'}。可用 --keep 保留某列。",
        )
    return [make_feature(labelled[n], prepared.rule(n), names, prepared.clock(n)) for n in names]


def _units(
    X: np.ndarray, target: Target, subjects: np.ndarray | None, forward: np.ndarray | None
) -> tuple[np.ndarray, UnitKind]:
    if forward is not None:
        return forward, "time"
    if subjects is not None:
        return subjects, "subject"
    copies = duplicate_units(X, target.y)
    return (np.arange(len(X)), "row") if copies is None else (copies, "duplicates")
