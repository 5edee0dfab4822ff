"""Tests of two categories."""

from collections.abc import Callable

import numpy as np
from scipy import optimize, special, stats

from reportgen.kinds.relate.portable.correlations import unexplained
from reportgen.kinds.relate.portable.dependence import serial_inflation
from reportgen.kinds.relate.portable.samples import Outcome, Sample


def cross_counts(sample: Sample) -> np.ndarray:
    """A row for each value of the first variable, and a column for each of the second."""
    shape = len(sample.first.distinct), len(sample.second.distinct)
    cells = sample.first.codes * shape[1] + sample.second.codes
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def noncentrality(share_below: Callable[[float], float], guess: float) -> np.ndarray:
    """The two noncentralities under which the observed statistic is just plausible."""

    def excess(size: float, share: float) -> float:
        below = share_below(size)
        # Far out in a tail, scipy gives NaN for what is 0 or 1.
        return (float(size < guess) if np.isnan(below) else below) - share

    def end(share: float) -> float:
        return (
            optimize.brentq(excess, 0, 20 * guess + 100, (share,)) if excess(0, share) > 0 else 0.0
        )

    return np.array([end(0.975), end(0.025)])


def share_interval(chi2: float, df: float, share: float) -> tuple[float, float]:
    """The 95% interval of a share that is in proportion to a chi-square statistic."""
    if chi2 < 1e-9:
        return 0.0, share
    low, high = share / chi2 * noncentrality(lambda size: special.chndtr(chi2, df, size), chi2)
    return min(low, share), min(max(high, share), 1.0)


def chi2_test(sample: Sample) -> Outcome:
    """Pearson's chi-square, with Cramér's V."""
    counts = cross_counts(sample)
    chi2, p, df, _ = stats.chi2_contingency(counts, correction=False)
    share = chi2 / (counts.sum() * (min(counts.shape) - 1))
    low, high = np.sqrt(share_interval(chi2, df, share))
    return Outcome(chi2, (df,), p, np.sqrt(share), (low, high))


def yates_test(sample: Sample) -> Outcome:
    """The same with Yates's correction, which only a 2 × 2 table gets."""
    chi2, p, _, _ = stats.chi2_contingency(cross_counts(sample), correction=True)
    return chi2_test(sample)._replace(statistic=chi2, p=p)


def fisher_test(sample: Sample) -> Outcome:
    """The chance of a table with these margins that is no more likely than the observed one."""
    counts = cross_counts(sample)
    outcome = chi2_test(sample)._replace(statistic=None, df=())
    if counts.shape == (2, 2):
        return outcome._replace(p=stats.fisher_exact(counts).pvalue)
    # The greater this sum, the less likely a table is.
    observed = special.gammaln(counts + 1).sum() - 1e-7
    sums = all_table_sums(counts if len(counts) <= len(counts.T) else counts.T)
    if sums is None:
        return outcome._replace(p=simulated_p(counts, observed), is_simulated=True)
    chances = special.softmax(-sums)
    return outcome._replace(p=min(chances[sums >= observed].sum(), 1))


def all_table_sums(counts: np.ndarray) -> np.ndarray | None:
    """The sum of log factorials of every table with these margins; None if they are too many."""
    left = counts.sum(axis=1)[None, :]
    sums = np.zeros(1)
    for total in np.sort(counts.sum(axis=0))[:-1]:
        wanted = np.full(len(sums), total)
        for row in range(len(counts)):
            least = np.maximum(wanted - left[:, row + 1 :].sum(axis=1), 0)
            n_choices = np.minimum(wanted, left[:, row]) - least + 1
            if n_choices.sum() > 200_000:
                return None
            origin = np.repeat(np.arange(len(sums)), n_choices)
            cell = np.arange(len(origin)) - (n_choices.cumsum() - n_choices - least)[origin]
            left, wanted = left[origin], wanted[origin] - cell
            left[:, row] -= cell
            sums = sums[origin] + special.gammaln(cell + 1)
    return sums + special.gammaln(left + 1).sum(axis=1)


def simulated_p(counts: np.ndarray, observed: float) -> float:
    """From random tables. Beyond the most extreme of them, a fitted gamma tail takes over."""
    n_draws = int(np.clip(500_000 // counts.size, 1_000, 20_000))
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0), seed=0)
    log_factorials = special.gammaln(np.arange(counts.sum() + 1) + 1)
    batches = [log_factorials[tables.rvs(n_draws // 10)].sum(axis=(1, 2)) for _ in range(10)]
    sums = np.concatenate(batches)
    p = (1 + (sums >= observed).sum()) / (1 + len(sums))
    if sums.max() >= observed or not np.ptp(sums):
        return p
    return min(p, stats.pearson3.sf(observed, max(stats.skew(sums), 0), sums.mean(), sums.std()))


def score_test(sample: Sample) -> Outcome:
    """chi-square for any two variables, after any controls, with Rao and Scott's correction for clusters."""
    first, second, n_controls = unexplained(sample, on_ranks=True)
    n = len(first) - n_controls
    joint = first.T @ second
    share = (joint**2).sum() / min(joint.shape)
    if sample.clusters:
        codes = sample.clusters.codes
        sums = np.array([np.bincount(codes, a * b) for a in first.T for b in second.T])
        n_units = sums.shape[1]
        sizes = np.linalg.svd(sums, compute_uv=False) ** 2
        df = sizes.sum() ** 2 / (sizes**2).sum()
        df_error = df * (n_units - 1)
        f = (joint**2).sum() / sizes.sum()
        # No single cluster can outweigh the rest, which bounds f by their number.
        f *= (n_units - 1) / max(n_units - f, 1e-9)
    else:
        df = joint.size
        df_error = min(joint.shape) * (n - 1 - max(joint.shape))
        f = share / max(1 - share, 1e-12) * df_error / df
        if sample.is_series:
            inflation = serial_inflation(sample, first, second)
            f, df_error = f / inflation, df_error / inflation
    p = special.fdtrc(df, df_error, f)
    low, high = share_interval(special.chdtri(df, max(p, 1e-300)), df, share)
    if sample.first.is_category:
        return Outcome(f, (df, df_error), p, np.sqrt(share), (np.sqrt(low), np.sqrt(high)))
    return Outcome(f, (df, df_error), p, share, (low, high))
