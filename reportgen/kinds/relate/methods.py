"""The tests and the steps before them, by the names that results record."""

import warnings
from collections.abc import Callable

import numpy as np

from reportgen.kinds.relate.portable import (
    correlations,
    cross_tables,
    dependence,
    group_tests,
    single,
)
from reportgen.kinds.relate.portable.samples import Outcome, Sample

STEPS: dict[str, Callable[[Sample], Sample]] = {
    step.__name__: step
    for step in (
        *(dependence.per_subject, dependence.by_subjects, dependence.side_by_side),
        *(dependence.per_moment, dependence.by_moments, dependence.beside_time),
        *(dependence.as_series, dependence.beyond_past, dependence.within_strands),
        *(dependence.without_lone_groups, dependence.exchanged),
    )
}
TESTS: dict[str, Callable[[Sample], Outcome]] = {
    "chi2": cross_tables.chi2_test,
    "yates": cross_tables.yates_test,
    "fisher": cross_tables.fisher_test,
    "score": cross_tables.score_test,
    "welch": group_tests.welch_test,
    "student": group_tests.student_test,
    "welch_anova": group_tests.welch_anova_test,
    "anova": group_tests.anova_test,
    "mann_whitney": group_tests.mann_whitney_test,
    "kruskal": group_tests.kruskal_test,
    "paired_t": group_tests.paired_t_test,
    "wilcoxon": group_tests.wilcoxon_test,
    "friedman": group_tests.friedman_test,
    "pearson": correlations.pearson_test,
    "spearman": correlations.spearman_test,
    "kendall": correlations.kendall_test,
    "curved": correlations.curved_test,
    "biserial": correlations.biserial_test,
    "shapiro": single.shapiro_test,
    "equal_shares": single.equal_shares_test,
    "runs": single.runs_test,
}


class Untestable(Exception):
    """The rows allow no test. Its argument is the code of the reason."""


def carry_out(test: str, sample: Sample) -> Outcome:
    """The test's outcome, in which every number is finite."""
    try:
        # Whatever the libraries would warn of shows as a number that is not finite.
        with warnings.catch_warnings(action="ignore"):
            outcome = TESTS[test](sample)
    except ZeroDivisionError as error:
        raise Untestable("nothing_left") from error
    numbers = [outcome.p, outcome.statistic or 0, outcome.effect or 0, *outcome.df]
    if not np.isfinite(numbers).all():
        raise Untestable("no_spread")
    if outcome.interval and not np.isfinite(outcome.interval).all():
        return outcome._replace(interval=None, z_error=None)
    return outcome
