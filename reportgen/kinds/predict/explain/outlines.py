"""Restates a fitted tree's splits in the user's own columns.

Thresholds are read off the rows that go each way, not from the tree's numbers. That undoes any
scaling or one-hot encoding, and the float32 in which trees compare.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, shortest_between
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import UNSEEN, Feature
from reportgen.kinds.predict.portable.quinlan import Fork

Branches = tuple[int, list[Any], Callable[[np.ndarray], np.ndarray]]


class NotRestatable(Exception):
    """A split on something that is no plain condition on one original column."""


@dataclass(frozen=True)
class Outline:
    region: Region | None
    value: np.ndarray
    """The tree's own outputs at this node."""
    children: list["Outline"] = field(default_factory=list)
    cut_short: bool = False


@dataclass(frozen=True)
class Reader:
    fitted: Fitted
    features: list[Feature]

    def outline(self, X: np.ndarray, depth: int) -> Outline:
        """`X` holds every labelled row, so that the conditions are right for all of them."""
        root = getattr(self.fitted.estimator, "root_", 0)
        return self._descend(root, None, X, depth)

    def _descend(self, node: Any, region: Region | None, X: np.ndarray, depth: int) -> Outline:
        split, value = self._split(node), self._value(node)
        if split is None or depth == 0:
            return Outline(region, value, cut_short=split is not None)
        column, children, route = split
        regions = self._regions(column, len(children), route, X)
        below = [
            self._descend(child, own, X[own.contains(X)], depth - 1)
            for child, own in zip(children, regions, strict=True)
        ]
        return Outline(region, value, below)

    def _value(self, node: Any) -> np.ndarray:
        if isinstance(node, Fork):
            return self.fitted.outcome(node.counts / node.counts.sum()).values
        return self.fitted.outcome(self.fitted.estimator.tree_.value[node, 0]).values

    def _split(self, node: Any) -> Branches | None:
        """The feature, the children, and a function from table rows to their child."""
        inputs = self.fitted.inputs
        if isinstance(node, Fork):
            column = self.fitted.encoder.used[node.column]
            split = column, node.children, lambda X: node.branch(inputs(X)[:, node.column])
            return split if node.children else None
        tree = self.fitted.estimator.tree_
        if tree.children_left[node] < 0:
            return None

        def route(X: np.ndarray) -> np.ndarray:
            x = inputs(X)[:, tree.feature[node]].astype(np.float32).astype(float)
            return np.where(
                np.isnan(x), not tree.missing_go_to_left[node], x > tree.threshold[node]
            )

        children = [tree.children_left[node], tree.children_right[node]]
        return self.fitted.encoder.source[tree.feature[node]], children, route

    def _regions(self, column: int, count: int, route: Callable, X: np.ndarray) -> list[Region]:
        if column < 0 or not len(X):
            raise NotRestatable
        feature, x = self.features[column], X[:, column]
        values = np.arange(len(feature.levels)) if feature.levels else np.unique(x[~np.isnan(x)])
        probes = np.r_[values, np.nan, UNSEEN if self.fitted.takes_unseen(column) else values[:1]]
        sides = self._probe(X[0], column, probes, route, bool(np.isnan(x).any()))
        known, missing = sides[: len(values)], sides[len(values)]
        if feature.levels:
            unseen = sides[-1] if self.fitted.takes_unseen(column) else -1
            levels = [frozenset(np.flatnonzero(known == at).tolist()) for at in range(count)]
            return [
                Region(column, levels=levels[at], unseen=unseen == at, missing=missing == at)
                for at in range(count)
            ]
        return [self._interval(column, values, known == at, missing == at) for at in range(count)]

    def _probe(
        self, row: np.ndarray, column: int, values: np.ndarray, route: Callable, has_gaps: bool
    ) -> np.ndarray:
        """The child that each value leads to, with the rest of the row left as it is."""
        asked = ~np.isnan(values) | has_gaps
        sides = np.full(len(values), -1)
        for part in np.array_split(np.flatnonzero(asked), len(values) // 20_000 + 1):
            rows = np.tile(row, (len(part), 1))
            rows[:, column] = values[part]
            sides[part] = route(rows)
        return sides

    def _interval(
        self, column: int, values: np.ndarray, inside: np.ndarray, missing: bool
    ) -> Region:
        taken = np.flatnonzero(inside)
        if not len(taken):
            return Region(column, math.inf, -math.inf, missing=missing)
        first, last, feature = taken[0], taken[-1], self.features[column]
        if last - first + 1 != len(taken):
            raise NotRestatable
        low, high = (
            shortest_between(float(values[at]), float(values[at + 1]), feature)
            if 0 <= at < len(values) - 1
            else beyond
            for at, beyond in ((first - 1, -math.inf), (last, math.inf))
        )
        return Region(column, low, high, missing=missing)
