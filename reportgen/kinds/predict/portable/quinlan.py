"""Quinlan's ID3 and C4.5, which scikit-learn lacks."""

from dataclasses import dataclass, field
from typing import Any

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
    at = np.where(allowed, information(below) + information(above), np.inf).argmin()
    return (values[at] + values[at + 1]) / 2, np.stack([below[at], above[at]])


@dataclass
class Fork:
    """A node. It splits a column at `edges`, or into one branch per entry of `levels`."""

    counts: np.ndarray
    column: int = -1
    edges: Any = None
    levels: Any = None
    children: list["Fork"] = field(default_factory=list)

    def branch(self, x: np.ndarray) -> np.ndarray:
        """Each value's child; -1 for a level that never reached this node in training."""
        if self.levels is None:
            return np.searchsorted(self.edges, x)
        at = np.searchsorted(self.levels, x).clip(max=len(self.levels) - 1)
        return np.where(self.levels[at] == x, at, -1)

    def size(self) -> tuple[int, int]:
        """Depth and number of leaves."""
        below = [child.size() for child in self.children]
        return (1 + max(d for d, _ in below), sum(n for _, n in below)) if below else (0, 1)


class MultiwayTree(ClassifierMixin, BaseEstimator):
    categorical: Any
    class_weight: Any
    max_depth: int

    def fit(self, X: np.ndarray, y: np.ndarray) -> "MultiwayTree":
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
        counts = np.bincount(y, weights, len(self.classes_))
        settled = np.count_nonzero(counts) == 1 or depth >= self.max_depth
        node = Fork(counts, *(() if settled else self.choose(X, y, weights) or ()))
        if node.column >= 0:
            branch = node.branch(X[:, node.column])
            parts = [branch == at for at in range(branch.max() + 1)]
            node.children = [
                self.grow(X[rows], y[rows], weights[rows], depth + 1) for rows in parts
            ]
        return node

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        shares, waiting = np.empty((len(X), len(self.classes_))), [(self.root_, np.arange(len(X)))]
        while waiting:
            node, rows = waiting.pop()
            shares[rows] = node.counts / node.counts.sum()
            if node.children and len(rows):
                branch = node.branch(X[rows, node.column])
                waiting += [(child, rows[branch == at]) for at, child in enumerate(node.children)]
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
        best, most = None, 1e-12
        for at, (x, edges) in enumerate(zip(X.T, self.edges_, strict=True)):
            named = self.categorical[at]
            values, counts = contingency(x if named else np.searchsorted(edges, x), y, weights)
            if (gain := gain_and_ratio(counts)[0]) > most + 1e-12:
                best, most = (at, None, values) if named else (at, edges[values[:-1]], None), gain
        return best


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

    def fit(self, X: np.ndarray, y: np.ndarray) -> "C45":
        super().fit(X, y)
        self.prune(self.root_)
        return self

    def choose(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        if weights.sum() < 2 * self.min_cases:
            return None
        offers = [self.offer(at, *contingency(x, y, weights)) for at, x in enumerate(X.T)]
        offers = [offer for offer in offers if offer and offer[0] > 1e-12]
        if not offers:
            return None
        # The ratio alone would favour splits that shave off a few rows.
        average = np.mean([offer[0] for offer in offers]) - 1e-12
        return max((o for o in offers if o[0] >= average), key=lambda offer: offer[1])[2]

    def offer(self, at: int, values: np.ndarray, counts: np.ndarray) -> Any:
        """Gain, gain ratio and split of one column, if two branches get `min_cases` rows."""
        if self.categorical[at]:
            enough = (counts.sum(axis=1) >= self.min_cases).sum() >= 2
            return (*gain_and_ratio(counts), (at, None, values)) if enough else None
        rows = counts.sum()
        cut = best_threshold(
            values, counts, max(self.min_cases, min(rows / 10 / len(self.classes_), 25))
        )
        if cut is None:
            return None
        # Choosing among many thresholds finds gain in noise, so the choice is charged for.
        gain = gain_and_ratio(cut[1])[0] - np.log2(len(values) - 1) / rows
        return gain, gain * rows / information(cut[1].sum(axis=1)), (at, np.array([cut[0]]), None)

    def prune(self, node: Fork) -> float:
        """Make a leaf of every subtree that promises no fewer errors; return those errors."""
        right, rows = node.counts.max(), node.counts.sum()
        as_leaf = rows * betaincinv(rows - right + 1, right, 1 - self.confidence)
        as_tree = sum(self.prune(child) for child in node.children) if node.children else np.inf
        if as_leaf <= as_tree:
            node.children = []
        return float(min(as_leaf, as_tree))
