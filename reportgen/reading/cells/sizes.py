"""Compares sets of numbers by their order of magnitude, to tell whether they share a scale."""

import numpy as np

# Two sets of numbers are on one scale if the middle of one lies this near to the other's range.
SLACK = 3


def magnitudes(numbers: np.ndarray) -> np.ndarray:
    """Without signs, gaps and zeros; if nothing else is there, a 1."""
    sizes = np.abs(numbers[(numbers != 0) & ~np.isnan(numbers)])
    return sizes if len(sizes) else np.ones(1)


def are_alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether the middle of the smaller set lies in or near the range of the larger."""
    fewer, more = sorted((magnitudes(first), magnitudes(second)), key=len)
    low, high = np.quantile(more, [0.05, 0.95])
    return bool(low / SLACK <= np.median(fewer) <= high * SLACK)


def nearest_factor(factors: list[float], numbers: np.ndarray, others: np.ndarray) -> float:
    """The factor that brings the numbers nearest to the others; the first, if none fits."""
    known = magnitudes(others)
    middle = np.median(magnitudes(numbers))
    low = known.min() / 2
    high = known.max() * 2
    fitting = [factor for factor in factors if low <= middle * factor <= high]
    if not fitting:
        return float(factors[0])
    if len(fitting) == 1:
        return float(fitting[0])
    distances = [abs(np.log(middle * factor / np.median(known))) for factor in fitting]
    return float(fitting[int(np.argmin(distances))])
