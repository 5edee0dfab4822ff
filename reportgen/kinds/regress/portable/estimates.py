"""What every fit gives, and the well-behaved coordinates in which it is worked out."""

from dataclasses import dataclass, field

import numpy as np
from scipy import special


@dataclass(frozen=True)
class Estimate:
    """`values` are in the table's units. `back` takes the fit's own parameters to them."""

    family: str
    values: np.ndarray
    back: np.ndarray
    # Per row: a root of its information, and its score, both in the fit's own parameters.
    roots: np.ndarray
    scores: np.ndarray
    residuals: np.ndarray
    log_likelihood: float
    df: np.ndarray
    dispersion: float = 1.0
    extras: dict[str, float] = field(default_factory=dict)
    classes: tuple[float, ...] = ()
    cuts: tuple[float, ...] = ()
    has_converged: bool = True

    def chances(self, linear: np.ndarray) -> np.ndarray:
        """For an ordinal fit, each row's probability of each class."""
        below = special.expit(np.array(self.cuts) - linear[:, None])
        return np.diff(below, axis=1, prepend=0, append=1)

    def expected(self, X: np.ndarray) -> np.ndarray:
        """Each row's mean, probability or likeliest class."""
        return self.from_predictor(X @ self.values)

    def from_predictor(self, linear: np.ndarray) -> np.ndarray:
        """The same, from the right side of the equation."""
        if self.family == "linear":
            return linear
        if self.family == "logistic":
            return special.expit(linear)
        if self.family == "ordinal":
            return np.array(self.classes)[self.chances(linear).argmax(axis=1)]
        return np.exp(linear.clip(max=100))


def whitened(X: np.ndarray, parts: tuple[int, ...] = ()) -> tuple[np.ndarray, np.ndarray]:
    """Uncorrelated columns of size one that span X, whose first is constant; and the way back.

    Log-ratios of `parts` add up to 0. With one scale for them all, so do their coefficients.
    """
    means = X.mean(axis=0)
    scales = np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    if parts:
        scales[list(parts)] = 1
    left, lengths, turn = np.linalg.svd((X - means) / scales, full_matrices=False)
    used = lengths > 1e-9 * np.sqrt(len(X))
    slopes = turn[used].T * np.sqrt(len(X)) / lengths[used] / scales[:, None]
    slopes[0] = -means @ slopes
    back = np.column_stack([np.eye(X.shape[1], 1), slopes])
    return np.column_stack([np.ones(len(X)), left[:, used] * np.sqrt(len(X))]), back
