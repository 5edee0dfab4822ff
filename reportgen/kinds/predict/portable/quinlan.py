"""Quinlan's ID3 and C4.5, which scikit-learn lacks."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, xlogy
from sklearn.base import BaseEstimator, ClassifierMixin


def information(counts: np.ndarray) -> np.ndarray:
    """Entropy in bits times the total, along the last axis."""
    total = counts.sum(axis=-1)
    return (xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)


def contingency(x: np.ndarray, y: np.ndarray, weights: Any = None) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of x, and the rows of each class at each value."""
    values, codes = np.unique(x, return_inverse=True)
    width = y.max() + 1
    counts = np.bincount(codes * width + y, weights, len(values) * width)
    return values, counts.reshape(-1, width).astype(float)


def gain_and_ratio(branches: np.ndarray) -> tuple[float, float]:
    """Of a split, given as the class counts of each branch."""
    gain = information(branches.sum(axis=0)) - information(branches).sum()
    spread = information(branches.sum(axis=1))
    return float(gain / branches.sum()), float(gain / spread) if spread > 0 else 0.0


def best_threshold(values: np.ndarray, counts: np.ndarray, least: float = 0) -> Any:
    """The midpoint with the highest gain, and the class counts on its two sides; or None."""
    below = counts.cumsum(axis=0)[:-1]
    above = counts.sum(axis=0) - below
    allowed = np.minimum(below.sum(axis=1), above.sum(axis=1)) >= least
    if not allowed.any():
        return None
    position = np.where(allowed, information(below) + information(above), np.inf).argmin()
    return (values[position] + values[position + 1]) / 2, np.stack(
        [below[position], above[position]]
    )


@dataclass
class Fork:
    """A node. It splits a column at `edges`, or into one branch per entry of `levels`."""

    counts: np.ndarray
    column: int = -1
    edges: Any = None
    levels: Any = None
    children: list[Fork] = field(default_factory=list)

    def branch(self, x: np.ndarray) -> np.ndarray:
        """Each value's child; -1 for a level that never reached this node in training."""
        if self.levels is None:
            return np.searchsorted(self.edges, x)
        position = np.searchsorted(self.levels, x).clip(max=len(self.levels) - 1)
        return np.where(self.levels[position] == x, position, -1)

    def size(self) -> tuple[int, int]:
        """Depth and number of leaves."""
        if not self.children:
            return 0, 1
        depths, leaves = zip(*[child.size() for child in self.children], strict=True)
        return 1 + max(depths), sum(leaves)


class MultiwayTree(ClassifierMixin, BaseEstimator):
    """A tree whose nodes may have more than two branches."""

    categorical: Any
    class_weight: Any
    max_depth: int

    def fit(self, X: np.ndarray, y: np.ndarray) -> MultiwayTree:
        self.classes_, y = np.unique(y, return_inverse=True)
        balanced = len(y) / (len(self.classes_) * np.bincount(y))
        self.prepare(X)
        self.root_ = self.grow(X, y, balanced[y] if self.class_weight else np.ones(len(y)), 0)
        return self

    def prepare(self, X: np.ndarray) -> None:
        """Anything to learn before growing."""

    def choose(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        """The column, edges and levels of the best split, or None."""
        raise NotImplementedError

    def grow(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, depth: int) -> Fork:
        """The subtree of these rows."""
        counts = np.bincount(y, weights, len(self.classes_))
        settled = np.count_nonzero(counts) == 1 or depth >= self.max_depth
        split = None if settled else self.choose(X, y, weights)
        if split is None:
            return Fork(counts)
        node = Fork(counts, *split)
        branch = node.branch(X[:, node.column])
        for number in range(branch.max() + 1):
            rows = branch == number
            node.children.append(self.grow(X[rows], y[rows], weights[rows], depth + 1))
        return node

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        shares = np.empty((len(X), len(self.classes_)))
        waiting = [(self.root_, np.arange(len(X)))]
        while waiting:
            node, rows = waiting.pop()
            shares[rows] = node.counts / node.counts.sum()
            if node.children and len(rows):
                branch = node.branch(X[rows, node.column])
                for number, child in enumerate(node.children):
                    waiting.append((child, rows[branch == number]))
        return shares

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class ID3(MultiwayTree):
    """Splits on information gain. Numbers are first cut into bins of about equal size."""

    def __init__(
        self, categorical: Any = (), bins: int = 4, max_depth: int = 50, class_weight: Any = None
    ) -> None:
        self.categorical, self.bins = categorical, bins
        self.max_depth, self.class_weight = max_depth, class_weight

    def prepare(self, X: np.ndarray) -> None:
        self.edges_ = np.quantile(X, np.arange(1, self.bins) / self.bins, axis=0, method="lower").T

    def choose(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        best: Any = None
        best_gain = 1e-12
        for column, (x, edges) in enumerate(zip(X.T, self.edges_, strict=True)):
            if self.categorical[column]:
                levels, counts = contingency(x, y, weights)
                split: Any = (column, None, levels)
            else:
                bins, counts = contingency(np.searchsorted(edges, x), y, weights)
                split = (column, edges[bins[:-1]], None)
            gain = gain_and_ratio(counts)[0]
            if gain > best_gain + 1e-12:
                best, best_gain = split, gain
        return best


class Offer(NamedTuple):
    """A possible split, with its information gain and its gain ratio."""

    gain: float
    ratio: float
    split: tuple[int, Any, Any]


class C45(MultiwayTree):
    """Splits on gain ratio, cuts numbers at a threshold, and prunes on pessimistic errors."""

    def __init__(
        self,
        categorical: Any = (),
        confidence: float = 0.25,
        min_cases: int = 2,
        max_depth: int = 50,
        class_weight: Any = None,
    ) -> None:
        self.categorical, self.confidence, self.min_cases = categorical, confidence, min_cases
        self.max_depth, self.class_weight = max_depth, class_weight

    def fit(self, X: np.ndarray, y: np.ndarray) -> C45:
        super().fit(X, y)
        self.prune(self.root_)
        return self

    def choose(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        if weights.sum() < 2 * self.min_cases:
            return None
        offers = []
        for column, x in enumerate(X.T):
            offer = self.offer(column, *contingency(x, y, weights))
            if offer is not None and offer.gain > 1e-12:
                offers.append(offer)
        if not offers:
            return None
        # The ratio alone would favour splits that shave off a few rows.
        average = np.mean([offer.gain for offer in offers]) - 1e-12
        good = [offer for offer in offers if offer.gain >= average]
        return max(good, key=lambda offer: offer.ratio).split

    def offer(self, column: int, values: np.ndarray, counts: np.ndarray) -> Offer | None:
        """The best split of one column, if two branches get `min_cases` rows."""
        if self.categorical[column]:
            if (counts.sum(axis=1) >= self.min_cases).sum() < 2:
                return None
            return Offer(*gain_and_ratio(counts), (column, None, values))
        rows = counts.sum()
        cut = best_threshold(
            values, counts, max(self.min_cases, min(rows / 10 / len(self.classes_), 25))
        )
        if cut is None:
            return None
        threshold, sides = cut
        # Choosing among many thresholds finds gain in noise, so the choice is charged for.
        gain = gain_and_ratio(sides)[0] - np.log2(len(values) - 1) / rows
        ratio = gain * rows / information(sides.sum(axis=1))
        return Offer(gain, ratio, (column, np.array([threshold]), None))

    def prune(self, node: Fork) -> float:
        """Make a leaf of every subtree that promises no fewer errors; return those errors."""
        right, rows = node.counts.max(), node.counts.sum()
        as_leaf = rows * betaincinv(rows - right + 1, right, 1 - self.confidence)
        as_tree = sum(self.prune(child) for child in node.children) if node.children else np.inf
        if as_leaf <= as_tree:
            node.children = []
        return float(min(as_leaf, as_tree))
