"""Tests of a number between groups. With two groups, an effect is the first less the second."""

import numpy as np
import pandas as pd
from scipy import special, stats

from reportgen.kinds.relate.portable.cross_tables import noncentrality, share_interval
from reportgen.kinds.relate.portable.samples import Outcome, Sample


def standardised_difference(a: np.ndarray, b: np.ndarray) -> tuple[float, tuple[float, float]]:
    """Cohen's d on the mean of both variances, with Bonett's interval."""
    variances = np.array([a.var(ddof=1), b.var(ddof=1)])
    weights = variances / variances.mean()
    df = np.array([len(a), len(b)]) - 1
    d = (a.mean() - b.mean()) / np.sqrt(variances.mean())
    margin = 1.959964 * np.sqrt((d**2 * weights**2 / (8 * df) + weights / df).sum())
    return d, (d - margin, d + margin)


def welch_test(sample: Sample, equal_var: bool = False) -> Outcome:
    """Two means, whose groups may differ in spread."""
    a, b = sample.split()
    result = stats.ttest_ind(a, b, equal_var=equal_var)
    return Outcome(result.statistic, (result.df,), result.pvalue, *standardised_difference(a, b))


def student_test(sample: Sample) -> Outcome:
    """Two means, whose groups are taken to have one spread."""
    return welch_test(sample, equal_var=True)


def anova_test(sample: Sample) -> Outcome:
    """The analysis of variance, with eta squared, the share of the variance that lies between the groups."""
    groups = sample.split()
    n = len(sample.first.values)
    df, df_error = len(groups) - 1, n - len(groups)
    f, p = stats.f_oneway(*groups)
    if np.isinf(f):
        return Outcome(None, (df, df_error), 0.0, 1.0)
    share = f * df / (f * df + df_error)
    if f * df > 1e7:  # Past the reach of the noncentral F.
        return Outcome(f, (df, df_error), p, share)
    ends = noncentrality(lambda size: special.ncfdtr(df, df_error, size, f), f * df)
    low, high = ends / (ends + n)
    return Outcome(f, (df, df_error), p, share, (min(low, share), max(high, share)))


def welch_anova_test(sample: Sample) -> Outcome:
    """Several means, whose groups may differ in spread."""
    groups = sample.split()
    f, p = stats.f_oneway(*groups, equal_var=False)
    sizes = np.array([len(group) for group in groups])
    weights = sizes / np.array([group.var(ddof=1) for group in groups])
    df_error = (len(groups) ** 2 - 1) / (
        3 * ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum()
    )
    return anova_test(sample)._replace(statistic=f, df=(len(groups) - 1, df_error), p=p)


def dominance_interval(delta: float, variance: float, df: int) -> tuple[float, float] | None:
    """For a difference of two chances. There is none where every comparison falls the same way."""
    if abs(delta) >= 1 - 1e-12 or not variance > 0:
        return None
    margin = special.stdtrit(df, 0.975) * np.sqrt(variance) / (1 - delta**2)
    return np.tanh(np.arctanh(delta) - margin), np.tanh(np.arctanh(delta) + margin)


def mann_whitney_test(sample: Sample) -> Outcome:
    """Two groups' ranks, with Cliff's delta: how much more often the first has the greater value."""
    a, b = sample.split()
    u, p = stats.mannwhitneyu(a, b)
    delta = 2 * u / (len(a) * len(b)) - 1
    ranks = sample.first.ranked.values
    variance = 0.0
    for code, (own, other) in enumerate(((a, b), (b, a))):
        beaten = (ranks[sample.second.codes == code] - stats.rankdata(own)) / len(other)
        variance += 4 * beaten.var(ddof=1) / len(own)
    return Outcome(u, (), p, delta, dominance_interval(delta, variance, len(ranks) - 2))


def kruskal_test(sample: Sample) -> Outcome:
    """Several groups' ranks, with the eta squared of the ranks."""
    groups = sample.split()
    h, p = stats.kruskal(*groups)
    of_ranks = anova_test(Sample(sample.first.ranked, sample.second))
    return of_ranks._replace(statistic=h, df=(len(groups) - 1,), p=p)


def subject_table(sample: Sample) -> np.ndarray:
    """A row for each subject that is in all groups, with its mean in each."""
    assert sample.subjects is not None
    cells = pd.Series(sample.first.values).groupby([sample.subjects.codes, sample.second.codes])
    return cells.mean().unstack().dropna().to_numpy()


def paired_differences(sample: Sample) -> np.ndarray:
    """Each subject's first value less its second, without the noise of binary fractions."""
    table = subject_table(sample)
    scale = 10.0 ** np.ceil(np.log10(np.abs(table).max()))
    return ((table[:, 0] - table[:, 1]) / scale).round(12) * scale


def paired_t_test(sample: Sample) -> Outcome:
    """The mean of the subjects' differences, and that mean in their standard deviations."""
    differences = paired_differences(sample)
    n = len(differences)
    t, p = stats.ttest_1samp(differences, 0)
    d = t / np.sqrt(n)
    margin = 1.959964 * np.sqrt(1 / n + d**2 / (2 * (n - 1)))
    return Outcome(t, (n - 1,), p, d, (d - margin, d + margin))


def wilcoxon_test(sample: Sample) -> Outcome:
    """The signed ranks of the differences, with their rank-biserial correlation."""
    differences = paired_differences(sample)
    w, p = stats.wilcoxon(differences)
    moved = differences[differences != 0]
    n = len(moved)
    ranks = stats.rankdata(np.abs(moved))
    r = np.sign(moved) @ ranks / ranks.sum()
    # For each difference, how far its sums with the others lean to one side.
    ordered = np.sort(moved)
    leanings = (
        n - np.searchsorted(ordered, -moved) - np.searchsorted(ordered, -moved, "right")
    ) / n
    return Outcome(w, (), p, r, dominance_interval(r, 4 * leanings.var() / max(n - 1, 1), n - 1))


def friedman_test(sample: Sample) -> Outcome:
    """The groups' ranks within each subject, with Kendall's W."""
    table = subject_table(sample)
    chi2, p = stats.friedmanchisquare(*table.T)
    df = table.shape[1] - 1
    w = chi2 / (len(table) * df)
    return Outcome(chi2, (df,), p, w, share_interval(chi2, df, w))
