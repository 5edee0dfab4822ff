"""What a reader needs beside a test: the groups, the cross table, the points, and a second opinion."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import stats

from reportgen.kinds.relate.choosing import Choice
from reportgen.kinds.relate.columns import Part, Plan
from reportgen.kinds.relate.methods import STEPS, Untestable, carry_out
from reportgen.kinds.relate.portable.cross_tables import cross_counts
from reportgen.kinds.relate.portable.group_tests import subject_table
from reportgen.kinds.relate.portable.samples import Sample, Variable
from reportgen.kinds.relate.records import (
    LEVEL,
    Contrast,
    CrossTable,
    Distribution,
    Group,
    SecondOpinion,
    Test,
)
from reportgen.portable.columns import numbers_of
from reportgen.portable.multiplicity import holm
from reportgen.portable.text import tidy
from reportgen.portable.thinning import thinned

MOST_POINTS = 500
MOST_BEYOND = 20
MOST_CONTRASTED = 8
MOST_BINS = 25
LEAST_REPEATS = 20
# These change which rows are compared. The other steps change only how.
ROW_STEPS = ("per_subject", "per_moment", "without_lone_groups", "side_by_side")
FOR_TWO_GROUPS = {
    "welch_anova": "welch",
    "anova": "student",
    "kruskal": "mann_whitney",
    "friedman": "wilcoxon",
    "score": "biserial",
}
OTHER_ASSUMPTIONS = {
    **dict.fromkeys(("chi2", "yates"), "fisher"),
    **dict.fromkeys(("welch", "student"), "mann_whitney"),
    **dict.fromkeys(("welch_anova", "anova"), "kruskal"),
    **dict.fromkeys(("spearman", "biserial"), "pearson"),
    **dict.fromkeys(("pearson", "kendall"), "spearman"),
    "fisher": "chi2",
    "mann_whitney": "welch",
    "kruskal": "anova",
    "paired_t": "wilcoxon",
    "wilcoxon": "paired_t",
}


def labels_of(values: np.ndarray, name: str, plan: Plan) -> list[str]:
    """The levels that these values of a variable stand for."""
    if name in plan.levels:
        return [plan.levels[name][int(value) - 1] for value in values]
    return [tidy(value) for value in values.tolist()]


def describe_group(level: str, values: np.ndarray) -> Group:
    """The statistics that a table and a box plot show."""
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    reach = 1.5 * (high - low)
    is_inside = (values >= low - reach) & (values <= high + reach)
    beyond = np.unique(values[~is_inside])
    return Group(
        level=level,
        n=len(values),
        mean=values.mean(),
        sd=values.std(ddof=1) if len(values) > 1 else None,
        quartiles=(low, median, high),
        whiskers=(min(values[is_inside].min(), low), max(values[is_inside].max(), high)),
        beyond=beyond[np.argsort(-np.abs(beyond - median))[:MOST_BEYOND]].tolist(),
    )


def distribution(variable: Variable, name: str, part: Part, plan: Plan) -> Distribution:
    """Of a variable without gaps."""
    if name in plan.levels:
        levels = labels_of(variable.distinct, name, plan)
        return Distribution(by=part.by, levels=levels, counts=np.bincount(variable.codes).tolist())
    values = variable.values
    n_bins = min(MOST_BINS, int(len(values) ** 0.5) + 1, len(variable.distinct))
    counts, edges = np.histogram(values, n_bins)
    return Distribution(
        by=part.by,
        summary=describe_group(part.by or "", values),
        skewness=stats.skew(variable.basis[:, 0]) if variable.basis.size else None,
        edges=edges.tolist(),
        counts=counts.tolist(),
    )


def with_description(test: Test, choice: Choice, part: Part, plan: Plan, points: bool) -> Test:
    """The test with its groups, its cross table or, if wanted, its points."""
    assert test.b is not None
    shown = _as_compared(part.sample(test.a, test.b), choice)
    changes: dict[str, Any] = {}
    if len(test.categories) == 2:
        changes["table"] = _cross_table(shown, test, plan)
    elif test.categories or test.is_side_by_side:
        changes["groups"] = _groups(shown, test, choice, part, plan)
    elif points:
        pairs = np.column_stack([shown.second.values, shown.first.values])
        changes["points"] = list(map(tuple, thinned(pairs, MOST_POINTS).tolist()))
    return test.model_copy(update=changes)


def _as_compared(sample: Sample, choice: Choice) -> Sample:
    if choice.is_swapped and "exchanged" not in choice.steps:
        sample = replace(sample, first=sample.second, second=sample.first)
    for step in choice.steps:
        if step in ROW_STEPS:
            sample = STEPS[step](sample)
    return sample


def _cross_table(sample: Sample, test: Test, plan: Plan) -> CrossTable:
    counts = cross_counts(sample)
    expected = stats.contingency.expected_freq(counts)
    shares = [counts.sum(axis=axis) / counts.sum() for axis in (1, 0)]
    excess = (counts - expected) / np.sqrt(expected * np.outer(1 - shares[0], 1 - shares[1]))
    # Of two rows, the later is usually the event, so its cells win a tie.
    excess += 1e-9 * np.arange(len(counts))[:, None]
    row, column = np.unravel_index(excess.argmax(), counts.shape)
    return CrossTable(
        rows=labels_of(sample.first.distinct, test.a, plan),
        columns=labels_of(sample.second.distinct, str(test.b), plan),
        counts=counts.tolist(),
        least_expected=expected.min(),
        standout=(int(row), int(column)),
    )


def _groups(shown: Sample, test: Test, choice: Choice, part: Part, plan: Plan) -> list[Group]:
    def values_of(sample: Sample) -> list[np.ndarray]:
        is_paired = test.test in ("paired_t", "wilcoxon", "friedman")
        return list(subject_table(sample).T) if is_paired else sample.split()

    if test.is_side_by_side:
        return list(map(describe_group, [test.a, str(test.b)], values_of(shown), strict=True))
    levels = labels_of(shown.second.distinct, str(test.grouped_by), plan)
    groups = list(map(describe_group, levels, values_of(shown), strict=True))
    composition = plan.examined.prepared.record.composition
    parts = {made: name for name, made in composition.made.items()} if composition else {}
    if test.measured not in parts:
        return groups
    # The part itself, in the rows where its log-ratio is known.
    is_known = part.variables[test.measured].is_known
    measured = Variable(np.where(is_known, numbers_of(part.rows[parts[test.measured]]), np.nan))
    category = part.variables[str(test.grouped_by)]
    raw = Sample(measured, category, part.controls, part.subjects, part.times).complete()
    raw = _as_compared(raw, replace(choice, is_swapped=False))
    means = [float(values.mean()) for values in values_of(raw)]
    return [
        group.model_copy(update={"part_mean": mean})
        for group, mean in zip(groups, means, strict=True)
    ]


def within_subjects(sample: Sample) -> float | None:
    """The correlation of the ranks, each taken from its subject's mean."""
    assert sample.subjects is not None
    codes = sample.subjects.codes
    rests = []
    for variable in (sample.first, sample.second):
        ranks = variable.ranked.values
        rests.append(ranks - (np.bincount(codes, ranks) / np.bincount(codes))[codes])
    size = np.linalg.norm(rests[0]) * np.linalg.norm(rests[1])
    has_repeats = len(codes) - len(sample.subjects.distinct) >= LEAST_REPEATS
    return float(rests[0] @ rests[1] / size) if size and has_repeats else None


def contrasts(test: Test, choice: Choice, plan: Plan) -> list[Contrast]:
    """Each two of a few groups, by the overall test's own method and with Holm's adjustment."""
    sample = choice.sample
    values = sample.second.distinct
    if not test.grouped_by or not 2 < len(values) <= MOST_CONTRASTED or sample.is_series:
        return []
    levels = dict(zip(values, labels_of(values, test.grouped_by, plan), strict=True))
    pairs = []
    p_values = []
    for first, second in combinations(values, 2):
        two = sample.at(np.isin(sample.second.values, [first, second]))
        try:
            outcome = carry_out(FOR_TWO_GROUPS[test.test], two)
        except Untestable:
            continue
        is_higher = (outcome.effect or 0) > 0
        pairs.append(
            (levels[first], levels[second]) if is_higher else (levels[second], levels[first])
        )
        p_values.append(outcome.p)
    found = []
    for (higher, lower), p in zip(pairs, holm(p_values), strict=True):
        found.append(Contrast(higher=higher, lower=lower, p_adjusted=p))
    return found


def second_opinion(
    test: Test, choice: Choice, adjusted: Callable[[float], float]
) -> SecondOpinion | None:
    """`adjusted` adjusts a p-value as though it stood in this test's place."""
    other: Any = OTHER_ASSUMPTIONS.get(test.test)
    if other is None:
        return None
    try:
        outcome = carry_out(other, choice.sample)
    except Untestable:
        return None
    p = adjusted(outcome.p)
    is_significant = p < LEVEL
    has_turned = is_significant and (outcome.effect or 0) * (test.effect or 0) < 0
    agrees = is_significant == test.is_significant and not has_turned
    return SecondOpinion(test=other, p_adjusted=p, agrees=agrees)
