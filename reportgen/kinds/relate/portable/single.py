"""Tests of one column, and grey relational grades."""

import numpy as np
import pandas as pd
from scipy import special, stats

from reportgen.kinds.relate.portable.samples import Outcome, Sample
from reportgen.portable.thinning import thinned


def shapiro_test(sample: Sample) -> Outcome:
    """Whether the values could come from a normal distribution. It takes at most 5,000."""
    w, p = stats.shapiro(thinned(sample.first.basis[:, 0], 5_000))
    return Outcome(w, (), p)


def equal_shares_test(sample: Sample) -> Outcome:
    """Whether all values could be equally common."""
    counts = np.bincount(sample.first.codes)
    chi2, p = stats.chisquare(counts)
    if len(counts) == 2:
        p = stats.binomtest(counts[0], counts.sum()).pvalue
    return Outcome(chi2, (len(counts) - 1,), p)


def runs_test(sample: Sample) -> Outcome:
    """Counts the runs on either side of the middle, within each subject. The effect is their
    ratio to the expected number, so below 1 the values come in streaks."""
    values = sample.first.values
    middle = np.median(values)
    is_high = values > middle if middle < values.max() else values >= middle
    units = sample.subjects or sample.strands
    runs = expected = variance = 0.0
    for _, part in pd.Series(is_high).groupby(units.codes if units else np.zeros(len(values))):
        n, mixed = len(part), 2.0 * part.sum() * (~part).sum()
        if mixed:
            runs += 1 + np.count_nonzero(np.diff(part))
            expected += 1 + mixed / n
            variance += mixed * (mixed - n) / (n**2 * (n - 1))
    z = np.sign(runs - expected) * max(abs(runs - expected) - 0.5, 0) / np.sqrt(variance)
    return Outcome(z, (), 2 * special.ndtr(-abs(z)), runs / expected)


def grey_grades(numbers: pd.DataFrame, target: str, by_means: bool) -> dict[str, float]:
    """Deng's grades with a resolution of 0.5, on columns divided by their means or their ranges."""
    scaled = numbers / numbers.mean()
    if not by_means:
        scaled = (numbers - numbers.min()) / (numbers.max() - numbers.min())
    gaps = scaled.drop(columns=target).sub(scaled[target], axis=0).abs()
    allowance = 0.5 * gaps.max(axis=None) or 1
    return ((gaps.min(axis=None) + allowance) / (gaps + allowance)).mean().to_dict()
