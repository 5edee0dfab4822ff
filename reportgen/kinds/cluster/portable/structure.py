"""Tests for clusters, against simulated data that has the same spread and skew but a single peak."""

from collections.abc import Iterator

import numpy as np
from scipy import special
from scipy.optimize import isotonic_regression

from reportgen.kinds.cluster.portable.partition import centres_of, k_means, within_share
from reportgen.kinds.cluster.portable.space import Space


def single_peaked(column: np.ndarray) -> np.ndarray:
    """The sorted values, with any valley in their density filled in."""
    ordered = np.sort(column)
    steps = np.diff(ordered)
    candidates = []
    for peak in np.linspace(1, len(steps) - 1, 15).astype(int):
        # With one peak, neighbouring values come ever closer up to it, and part again after it.
        before = isotonic_regression(steps[:peak], increasing=False).x
        after = isotonic_regression(steps[peak:]).x
        candidates.append(ordered[0] + np.r_[0, before, after].cumsum())
    return min(candidates, key=lambda candidate: np.abs(candidate - ordered).sum())


def correlations_of(values: np.ndarray) -> np.ndarray:
    """A constant column has none with the others."""
    centred = values - values.mean(axis=0)
    scaled = centred / np.where(np.ptp(values, axis=0) > 0, centred.std(axis=0), np.inf)
    found = scaled.T @ scaled / len(values)
    np.fill_diagonal(found, 1)
    return found


def one_cloud(
    shapes: np.ndarray, ties: np.ndarray, n_rows: int, rng: np.random.Generator
) -> np.ndarray:
    """Correlated normal values, each turned into the same quantile of its column of `shapes`."""
    sizes, axes = np.linalg.eigh(ties)
    root = axes * np.sqrt(sizes.clip(0)) @ axes.T
    normal = rng.standard_normal((n_rows, len(ties))) @ root / np.linalg.norm(root, axis=0)
    places = (special.ndtr(normal) * len(shapes)).astype(int).clip(max=len(shapes) - 1)
    return np.take_along_axis(shapes, places, axis=0)


def clouds_by_feature(
    space: Space, values: np.ndarray, count: int, seed: int
) -> Iterator[np.ndarray]:
    """Categories and short scales keep their values, or their mere steps would count as clusters."""
    rng = np.random.default_rng(seed)
    main_axis = np.linalg.svd(space.points(values), full_matrices=False)[0][:, 0]
    values = values.copy()
    shapes = []
    for column, levels in zip(values.T, space.levels, strict=True):
        distinct, codes = np.unique(column, return_inverse=True)
        if levels:  # Its levels take the order in which they lie along the data.
            places = np.bincount(codes, main_axis) / np.bincount(codes)
            column[:] = np.argsort(np.argsort(places * np.sign(places[0])))[codes]
        is_short = levels or len(distinct) <= min(10, len(column) / 2)
        shapes.append(np.sort(column) if is_short else single_peaked(column))
    wanted = ties = correlations_of(values)
    # Turning the normal values weakens their correlations, which a few rounds make up for.
    for _ in range(4):
        found = correlations_of(one_cloud(np.transpose(shapes), ties, 5_000, rng))
        ties = (ties + wanted - found).clip(-1, 1)
    for _ in range(count):
        yield space.points(one_cloud(np.transpose(shapes), ties, len(values), rng))


def clouds_by_axis(points: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
    """The same along the principal axes, for a cloud whose shape lies across the features."""
    rng = np.random.default_rng(seed)
    directions, sizes, _ = np.linalg.svd(points, full_matrices=False)
    axes = (directions * sizes)[:, sizes > 1e-6 * sizes[0]]
    axes = axes * np.where((axes**3).sum(axis=0) < 0, -1, 1)
    shapes = np.transpose([single_peaked(axis) for axis in axes.T])
    shapes = shapes * axes.std(axis=0) / shapes.std(axis=0)
    for _ in range(count):
        yield one_cloud(shapes, np.eye(axes.shape[1]), len(points), rng)


def looseness(points: np.ndarray, k: int, seed: int) -> float:
    """The logarithm of the variance left within k clusters, in the directions that part them."""
    labels = k_means(points, k, seed, starts=2)
    centres = centres_of(points, labels)
    _, sizes, directions = np.linalg.svd(centres - centres.mean(axis=0), full_matrices=False)
    across = points @ directions[sizes > 1e-6 * sizes[0]].T
    return float(np.log(max(within_share(across, labels), 1e-6)))


def leads_over_clouds(space: Space, counts: list[int], seed: int) -> np.ndarray:
    """How much tighter the data are: for each kind of cloud, each of 12 clouds, and each count."""
    points = space.points()
    own = [looseness(points, k, seed) for k in counts]
    kinds = clouds_by_feature(space, space.values, 12, seed), clouds_by_axis(points, 12, seed)
    simulated = [[[looseness(each, k, seed) for k in counts] for each in kind] for kind in kinds]
    return np.array(simulated) - own


def gaps(
    samples: dict[int, Space], counts: list[int], needed_sds: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each count of clusters: how much tighter than a cloud's they are, and that in SDs.

    Of the two kinds of cloud, the one that the data differ from less is taken.
    """
    rounds = []
    for seed, sample in samples.items():
        rounds.append(leads_over_clouds(sample, counts, seed))
        leads = np.mean(rounds, axis=(0, 2))
        errors = np.sqrt(np.var(rounds, axis=2, ddof=1).mean(axis=0)).clip(1e-6)
        sds = (leads / errors).min(axis=0)
        # One round is off by about 1 SD. More are averaged while chance could turn a verdict.
        if (np.abs(sds - needed_sds) > 3 / np.sqrt(len(rounds))).all():
            break
    return leads.min(axis=0), sds
