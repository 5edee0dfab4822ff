"""Restates a fitted tree's splits in the user's own columns.

Thresholds are read off the rows that go each way, not from the tree's numbers. That undoes any
scaling or one-hot encoding, and the float32 in which trees compare.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, cut_after
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import UNSEEN, Feature
from reportgen.kinds.predict.portable.quinlan import Fork

PROBED_AT_ONCE = 20_000
NO_CHILD = -1


class NotRestatable(Exception):
    """A split on something that is no plain condition on one original column."""


@dataclass(frozen=True)
class Outline:
    """A node of a restated tree, with all that lies below it."""

    region: Region | None
    """The condition that leads here; None at the root."""
    value: np.ndarray
    """The tree's own outputs at this node."""
    children: list[Outline] = field(default_factory=list)
    cut_short: bool = False
    """Whether the fitted tree goes on below this node."""

    def leaves(self, above: tuple[Region, ...] = ()) -> Iterator[OutlineLeaf]:
        """From left to right. `above` holds the conditions on the way to this node's parent."""
        path = above
        if self.region is not None:
            path = (*above, self.region)
        if not self.children:
            yield OutlineLeaf(path, self)
        for child in self.children:
            yield from child.leaves(path)


class OutlineLeaf(NamedTuple):
    """A last node, and the conditions from the root down to it."""

    path: tuple[Region, ...]
    node: Outline


class NodeSplit(NamedTuple):
    """How a node of the fitted tree divides its rows."""

    column: int
    """In the user's table; negative if the split is on no single column."""
    children: list[Any]
    route: Callable[[np.ndarray], np.ndarray]
    """From rows of the table to the position of each one's child."""


@dataclass(frozen=True)
class TreeOutliner:
    """Walks a fitted tree. A node is a `Fork` of ID3 or C4.5, or a number in scikit-learn's."""

    fitted: Fitted
    features: list[Feature]

    def outline(self, X: np.ndarray, depth: int) -> Outline:
        """`X` holds every labelled row, so that the conditions are right for all of them."""
        root = getattr(self.fitted.estimator, "root_", 0)
        return self._descend(root, None, X, depth)

    def size(self) -> tuple[int, int]:
        """The depth and the number of leaves of the whole tree."""
        estimator = self.fitted.estimator
        if hasattr(estimator, "root_"):
            return estimator.root_.size()
        return estimator.get_depth(), estimator.get_n_leaves()

    def _descend(self, node: Any, region: Region | None, X: np.ndarray, depth: int) -> Outline:
        split = self._split(node)
        value = self._value(node)
        if split is None or depth == 0:
            return Outline(region, value, cut_short=split is not None)
        children = []
        for child, branch in zip(split.children, self._regions(split, X), strict=True):
            children.append(self._descend(child, branch, X[branch.contains(X)], depth - 1))
        return Outline(region, value, children)

    def _value(self, node: Any) -> np.ndarray:
        if isinstance(node, Fork):
            return self.fitted.outcome(node.counts / node.counts.sum()).values
        return self.fitted.outcome(self.fitted.estimator.tree_.value[node, 0]).values

    def _split(self, node: Any) -> NodeSplit | None:
        """None at a leaf."""
        encoder = self.fitted.encoder
        route = partial(self._route, node)
        if isinstance(node, Fork):
            if not node.children:
                return None
            return NodeSplit(encoder.used[node.column], node.children, route)
        tree = self.fitted.estimator.tree_
        if tree.children_left[node] < 0:
            return None
        children = [tree.children_left[node], tree.children_right[node]]
        return NodeSplit(encoder.source[tree.feature[node]], children, route)

    def _route(self, node: Any, X: np.ndarray) -> np.ndarray:
        inputs = self.fitted.inputs(X)
        if isinstance(node, Fork):
            return node.branch(inputs[:, node.column])
        tree = self.fitted.estimator.tree_
        x = inputs[:, tree.feature[node]].astype(np.float32).astype(float)
        return np.where(np.isnan(x), not tree.missing_go_to_left[node], x > tree.threshold[node])

    def _regions(self, split: NodeSplit, X: np.ndarray) -> list[Region]:
        """One per child, from where the split sends each known, missing and unseen value."""
        column = split.column
        if column < 0 or not len(X):
            raise NotRestatable
        feature = self.features[column]
        x = X[:, column]
        values = np.arange(len(feature.levels)) if feature.levels else np.unique(x[~np.isnan(x)])
        takes_unseen = self.fitted.takes_unseen(column)
        probes = np.r_[values, np.nan, UNSEEN if takes_unseen else values[:1]]
        sides = _probe(split, X[0], probes, has_gaps=bool(np.isnan(x).any()))
        known_sides = sides[: len(values)]
        missing_side = sides[len(values)]
        unseen_side = sides[-1] if takes_unseen else NO_CHILD

        regions = []
        for child in range(len(split.children)):
            taken = np.flatnonzero(known_sides == child)
            missing = missing_side == child
            if feature.levels:
                levels = frozenset(taken.tolist())
                region = Region(column, levels=levels, unseen=unseen_side == child, missing=missing)
            else:
                low, high = _ends(feature, values, taken)
                region = Region(column, low, high, missing=missing)
            regions.append(region)
        return regions


def _probe(split: NodeSplit, row: np.ndarray, values: np.ndarray, has_gaps: bool) -> np.ndarray:
    """The child that each value leads to, with the rest of the row left as it is."""
    asked = ~np.isnan(values) | has_gaps
    sides = np.full(len(values), NO_CHILD)
    for part in np.array_split(np.flatnonzero(asked), len(values) // PROBED_AT_ONCE + 1):
        rows = np.tile(row, (len(part), 1))
        rows[:, split.column] = values[part]
        sides[part] = split.route(rows)
    return sides


def _ends(feature: Feature, values: np.ndarray, taken: np.ndarray) -> tuple[float, float]:
    """Of the interval that holds just the sorted values at the positions `taken`."""
    if not len(taken):
        return math.inf, -math.inf
    first = taken[0]
    last = taken[-1]
    if last - first + 1 != len(taken):
        raise NotRestatable
    low = -math.inf
    high = math.inf
    if first > 0:
        low = cut_after(values, first - 1, feature)
    if last < len(values) - 1:
        high = cut_after(values, last, feature)
    return low, high
