"""The record of a prediction's table: its target's distribution, and how its features are held."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.kinds.predict.data.features import safe_units
from reportgen.kinds.predict.data.grades import looks_ordinal
from reportgen.kinds.predict.data.target import Target, possible_range
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.data import Correlation, Data, Grade, Histogram
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.portable.columns import as_labels
from reportgen.portable.thinning import thinned
from reportgen.preparing.describe import describe_table
from reportgen.preparing.lineage import formers
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.roles import Reasons
from reportgen.results.data import Column

CORRELATED_COLUMNS = 9
CORRELATION_ROWS = 50_000
MOST_BIN_EDGES = 30


def describe(
    prepared: Prepared,
    reasons: Reasons,
    features: list[Feature],
    target: Target,
    question: PredictQuestion,
) -> Data:
    """What any table's record holds, and what a prediction adds to it."""
    facts = describe_table(_with_numbered_grades(prepared, target), reasons, question)
    by_name = {feature.name: feature for feature in features}
    columns = [_as_feature(column, by_name.get(column.name)) for column in facts.columns]
    formed_from = formers(prepared.record).get(target.name, ())
    is_regression = target.task == "regression"
    return Data(
        **dict(facts.model_copy(update={"columns": columns})),
        n_unlabelled=len(prepared.frame) - len(prepared.labelled),
        class_counts={target.classes[code]: int((target.y == code).sum()) for code in target.shown},
        grades=[
            Grade(label=label, number=number, n_rows=int((target.y == number).sum()))
            for label, number in target.scale.items()
        ],
        formed_from=[name for name in by_name if name in formed_from],
        looks_ordinal=question.task is None
        and target.task == "multiclass"
        and looks_ordinal(prepared.labelled[target.name], prepared.rule(target.name).levels),
        histogram=_histogram(target.y) if is_regression else None,
        correlation=_correlation(prepared.labelled, features, target),
        target_scale=safe_units(target.name, target.y)[1] if is_regression else 1.0,
        target_bounds=possible_range(target, prepared.rule(target.name)),
    )


def _with_numbered_grades(prepared: Prepared, target: Target) -> Prepared:
    """The paper's means and errors of grades are in the numbers that models take them for."""
    if all(label == str(number) for label, number in target.scale.items()):
        return prepared
    frame = prepared.frame.copy()
    frame[target.name] = as_labels(frame[target.name]).map(target.scale).astype(float)
    rule = prepared.rule(target.name).model_copy(update={"unit": None})
    return replace(prepared, frame=frame, rules=prepared.rules | {target.name: rule})


def _as_feature(column: Column, feature: Feature | None) -> Column:
    if feature is None:
        return column
    treatment = {
        "order": feature.levels if feature.kind == "ordered" else [],
        "impute": feature.impute,
        "impute_by": feature.impute_by,
        "offset": feature.offset,
        "scale": feature.scale,
    }
    return column.model_copy(update=treatment)


def _histogram(y: np.ndarray) -> Histogram:
    n_edges = min(MOST_BIN_EDGES, int(len(y) ** 0.5) + 2)
    counts, edges = np.histogram(y, np.linspace(y.min(), y.max(), n_edges))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def _correlation(
    labelled: pd.DataFrame, features: list[Feature], target: Target
) -> Correlation | None:
    """Rank correlations among the numeric features that go most with the target."""
    names = [feature.name for feature in features if feature.kind == "number"]
    numbers = thinned(labelled, CORRELATION_ROWS)[names]
    numbers = numbers.loc[:, numbers.nunique() > 1]
    y = thinned(target.y, CORRELATION_ROWS)
    if numbers.shape[1] < 2:
        return None
    ranks = numbers.rank()
    if target.task == "multiclass":
        # Classes have no order, so this asks how much of the spread lies between them.
        related = ranks.groupby(y).transform("mean").std() / ranks.std()
    else:
        with np.errstate(all="ignore"):
            related = ranks.corrwith(pd.Series(y, ranks.index).rank()).abs()
    shown = numbers[related.fillna(0).nlargest(CORRELATED_COLUMNS).index]
    if target.task != "multiclass":
        shown = pd.concat([pd.Series(y, shown.index, name=target.name), shown], axis=1)
    matrix = shown.corr("spearman").fillna(0).to_numpy().tolist()
    return Correlation(columns=list(shown.columns), matrix=matrix, n_rows=len(shown))
