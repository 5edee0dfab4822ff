"""Descriptive statistics of a table, for the paper's data section and for `inspect`."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.results.data import Column, Correlation, Data, Histogram, Naming, Summary
from reportgen.study import Question
from reportgen.tables.features import Feature, safe_units
from reportgen.tables.kinds import column_type
from reportgen.tables.names import find_level
from reportgen.tables.prepare import Prepared, as_labels
from reportgen.tables.roles import Reasons, role_of, with_role
from reportgen.tables.tally import Tally
from reportgen.tables.target import Target, possible_range
from reportgen.thinning import thinned

LISTED_LEVELS = 5
CORRELATED_COLUMNS = 9
CORRELATION_ROWS = 50_000


def describe(
    prepared: Prepared,
    reasons: Reasons,
    features: list[Feature],
    target: Target,
    question: Question,
) -> Data:
    labelled, tallies = prepared.labelled, prepared.labelled_tallies
    by_name = {feature.name: feature for feature in features}
    is_regression = target.task == "regression"
    target_scale = safe_units(target.name, target.y)[1] if is_regression else 1.0
    return Data(
        n_rows=len(labelled),
        features=list(by_name),
        dropped={n: why for n, why in reasons.items() if role_of(why) not in ("feature", "target")},
        group=next(iter(with_role(reasons, "group")), None),
        time=next(iter(with_role(reasons, "time")), None),
        n_unlabelled=len(prepared.frame) - len(labelled),
        columns=[
            describe_column(labelled[n], tallies[n], why, by_name.get(n), prepared.clock(n))
            for n, why in reasons.items()
        ],
        class_counts={target.classes[c]: int((target.y == c).sum()) for c in target.shown},
        histogram=_histogram(target.y) if is_regression else None,
        correlation=_correlation(labelled, features, target),
        target_scale=target_scale,
        target_bounds=possible_range(target, prepared.rule(target.name)),
        preparation=prepared.record,
        noun=question.noun,
        naming=_naming(prepared),
    )


def describe_column(
    column: pd.Series, tally: Tally, reason: str, feature: Feature | None = None, clock: Any = None
) -> Column:
    kind = column_type(column)
    is_relevant = role_of(reason) in ("feature", "target", "time") or reason == "not_in_prediction"
    described = is_relevant and len(tally) > 0
    feature = feature or Feature("", "number")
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
        order=feature.levels if feature.kind == "ordered" else [],
        impute=feature.impute,
        impute_by=feature.impute_by,
        offset=feature.offset,
        scale=feature.scale,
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


def _histogram(y: np.ndarray) -> Histogram:
    counts, edges = np.histogram(y, np.linspace(y.min(), y.max(), min(30, int(len(y) ** 0.5) + 2)))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def _correlation(
    labelled: pd.DataFrame, features: list[Feature], target: Target
) -> Correlation | None:
    numbers = thinned(labelled, CORRELATION_ROWS)[[f.name for f in features if f.kind == "number"]]
    numbers, y = numbers.loc[:, numbers.nunique() > 1], thinned(target.y, CORRELATION_ROWS)
    if numbers.shape[1] < 2:
        return None
    ranks = numbers.rank()
    if target.task == "multiclass":
        related = ranks.groupby(y).transform("mean").std() / ranks.std()
    else:
        with np.errstate(all="ignore"):
            related = ranks.corrwith(pd.Series(y, ranks.index).rank()).abs()
    shown = numbers[related.fillna(0).nlargest(CORRELATED_COLUMNS).index]
    if target.task != "multiclass":
        shown = pd.concat([pd.Series(y, shown.index, name=target.name), shown], axis=1)
    matrix = shown.corr("spearman").fillna(0).to_numpy().tolist()
    return Correlation(columns=list(shown.columns), matrix=matrix, n_rows=len(shown))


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
