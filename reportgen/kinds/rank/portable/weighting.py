"""The ways of weighting. Each but AHP takes the indicators scaled from 0 to 1."""

import numpy as np
from scipy import special


def entropies(x: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each indicator. A share of zero adds nothing."""
    return special.entr(x / x.sum(axis=0)).sum(axis=0) / np.log(len(x))


def entropy_weights(x: np.ndarray) -> np.ndarray:
    """The more unevenly an indicator is spread, the more it weighs."""
    spread = 1 - entropies(x)
    return spread / spread.sum()


def critic_weights(x: np.ndarray) -> np.ndarray:
    """An indicator's standard deviation, times how much it disagrees with the others."""
    conflict = (1 - np.atleast_2d(np.corrcoef(x.T))).sum(axis=0).round(12)
    merit = x.std(axis=0) * (conflict if conflict.any() else 1)
    return merit / merit.sum()


def equal_weights(x: np.ndarray) -> np.ndarray:
    """The same for all."""
    return np.full(x.shape[1], 1 / x.shape[1])


def pca_weights(x: np.ndarray) -> np.ndarray:
    """The sizes of the coefficients in the components that hold 85% of the variance, by their shares."""
    variances, directions = np.linalg.eigh(np.atleast_2d(np.corrcoef(x.T)))
    shares, directions = variances[::-1] / variances.sum(), directions[:, ::-1]
    count = np.searchsorted(shares.cumsum(), 0.85) + 1
    sizes = np.abs(directions[:, :count]) @ shares[:count]
    return sizes / sizes.sum()


def ahp_weights(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """The principal eigenvector of the comparisons, and its eigenvalue."""
    values, vectors = np.linalg.eig(matrix)
    principal = values.real.argmax()
    vector = np.abs(vectors[:, principal])
    return vector / vector.sum(), float(values[principal].real)
