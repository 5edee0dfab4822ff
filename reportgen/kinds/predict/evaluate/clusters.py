"""Which rows must be resampled together: a subject's, a stretch of time's, or copies of a row."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset

# Blocks are this many times as long as the series' memory, but never fewer than four.
BLOCK_MEMORIES = 4
LEAST_BLOCKS = 4
# A shorter series shows no memory.
LEAST_MOMENTS = 8
# A series has a memory if the sum of its first autocorrelations is this many SDs above zero.
FIRST_LAGS = 3
MEMORY_Z = 1.6

ClusterKind = Literal["rows", "duplicates", "subjects", "blocks"]


@dataclass(frozen=True)
class Clusters:
    """A division of rows into groups that are independent of each other."""

    kind: ClusterKind
    codes: np.ndarray
    """Per row, from 0 and without gaps."""

    @classmethod
    def of(cls, kind: ClusterKind, labels: np.ndarray) -> Clusters:
        """One cluster per label. If no two rows share a label, the kind is "rows"."""
        distinct, codes = np.unique(labels, return_inverse=True)
        if len(distinct) == len(codes):
            return cls("rows", codes)
        return cls(kind, codes)

    @property
    def count(self) -> int:
        """How many clusters there are."""
        return int(self.codes.max()) + 1

    @property
    def effective_count(self) -> float:
        """Clusters of unequal size are worth fewer equal ones."""
        sizes = np.bincount(self.codes).astype(float)
        return max(sizes.sum() ** 2 / (sizes**2).sum(), 2.0)

    def variance_of_mean(self, values: np.ndarray) -> float:
        """By the jackknife, which leaves out one cluster at a time."""
        totals = np.bincount(self.codes, values - values.mean())
        shifts = totals / np.maximum(len(values) - np.bincount(self.codes), 1)
        variance = float((shifts**2).sum() * (self.count - 1) / self.count)
        # The end of one block still resembles the start of the next, which hides this share.
        hidden = 1 / (2 * BLOCK_MEMORIES) if self.kind == "blocks" else 0
        return variance / (1 - hidden)


def memory(moments: np.ndarray, values: np.ndarray) -> float:
    """How many neighbouring moments are worth one independent one: 1 + twice the autocorrelations."""
    counts = np.bincount(moments)
    series = np.bincount(moments, values)[counts > 0] / counts[counts > 0]
    centred = series - series.mean()
    n = len(series)
    if n < LEAST_MOMENTS or not centred.any():
        return 1.0
    spectrum = np.fft.rfft(centred / np.abs(centred).max(), 2 * n)
    covariances = np.fft.irfft(spectrum * spectrum.conj())[: n // 2]
    correlations = covariances[1:] / covariances[0]
    if correlations[:FIRST_LAGS].sum() < MEMORY_Z * np.sqrt(FIRST_LAGS / n):
        return 1.0  # What independent values give.
    first_not_positive = np.argmax(np.r_[correlations, 0] <= 0)
    positive = correlations[:first_not_positive]
    spacing = (moments.max() - moments.min() + 1) / n
    return float((1 + 2 * positive.sum()) * spacing)


def clusters_of(
    dataset: Dataset, rows: np.ndarray, values: np.ndarray, remembered: float
) -> Clusters:
    """`remembered` is the memory in time. With subjects too, `values` show which matters more."""
    options = []
    if dataset.subjects is not None:
        options.append(Clusters.of("subjects", dataset.subjects[rows]))
    if dataset.moments is not None:
        options.append(_blocks(dataset.moments[rows], remembered))
    if dataset.unit_kind == "duplicates":
        options.append(Clusters.of("duplicates", dataset.units[rows]))
    usable = [option for option in options if option.count > 1]
    if not usable:
        return Clusters("rows", np.arange(len(rows)))
    return max(usable, key=lambda option: option.variance_of_mean(values))


def _blocks(moments: np.ndarray, remembered: float) -> Clusters:
    distinct, places = np.unique(moments, return_inverse=True)
    if remembered == 1:
        return Clusters.of("blocks", places)
    span = distinct[-1] - distinct[0] + 1
    fitting = int(span / (BLOCK_MEMORIES * remembered))
    count = min(max(fitting, LEAST_BLOCKS), len(distinct))
    return Clusters.of("blocks", places * count // len(distinct))


def memory_of(dataset: Dataset, rows: np.ndarray, values: np.ndarray) -> float:
    """The memory of these rows' values; 1 if no column orders the table in time."""
    if dataset.moments is None:
        return 1.0
    return memory(dataset.moments[rows], values)


def target_memory(dataset: Dataset) -> float:
    """The memory of the target over all labelled rows."""
    if dataset.moments is None:
        return 1.0
    return memory(dataset.moments, dataset.y.astype(float))
