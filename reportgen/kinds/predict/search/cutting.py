"""Predicts as many smaller trees would, by cutting one grown tree in many ways."""

from typing import Any

import numpy as np

from reportgen.kinds.predict.models.spec import Params

LEAF = -1


class GrownTree:
    """A fitted tree. A variant is a set of parameters that would have stopped it earlier."""

    def __init__(self, estimator: Any) -> None:
        self.nodes = estimator.tree_
        self.depths = self.nodes.compute_node_depths() - 1
        inner = np.flatnonzero(self.nodes.children_left != LEAF)
        inner = inner[np.argsort(self.depths[inner], kind="stable")]
        self.levels = np.split(inner, np.flatnonzero(np.diff(self.depths[inner])) + 1)

    def stops(self, variants: list[Params]) -> np.ndarray:
        """(variants, nodes): where each variant would not have split."""
        depth = _setting(variants, "max_depth", np.inf)
        split_size = _setting(variants, "min_samples_split", 0)
        alpha = _setting(variants, "ccp_alpha", 0)
        stops = (self.depths >= depth) | (self.nodes.n_node_samples < split_size)
        if alpha.any():
            stops |= self._pruned(alpha)
        return stops

    def _pruned(self, alpha: np.ndarray) -> np.ndarray:
        """Nodes that cost no more as a leaf than as their cheapest subtree."""
        weights = self.nodes.weighted_n_node_samples
        as_leaf = self.nodes.impurity * weights / weights[0] + alpha
        cost = as_leaf.copy()
        pruned = np.zeros(as_leaf.shape, bool)
        left, right = self.nodes.children_left, self.nodes.children_right
        for level in reversed(self.levels):
            below = cost[:, left[level]] + cost[:, right[level]]
            pruned[:, level] = as_leaf[:, level] <= below
            cost[:, level] = np.minimum(as_leaf[:, level], below)
        return pruned & (alpha > 0)

    def ends(self, variants: list[Params]) -> np.ndarray:
        """(variants, nodes): the node at which each variant ends the path to that node."""
        stops = self.stops(variants)
        ends = np.tile(np.arange(self.nodes.node_count), (len(variants), 1))
        sides = np.stack([self.nodes.children_left, self.nodes.children_right])
        for level in self.levels:
            above, children = ends[:, None, level], sides[:, level]
            ended = stops[:, None, level] | (above != level)
            ends[:, children] = np.where(ended, above, children)
        return ends

    def values(self, ends: np.ndarray, X: np.ndarray) -> np.ndarray:
        """(variants, rows, outputs) for encoded float32 rows."""
        return self.nodes.value[:, 0][ends[:, self.nodes.apply(X)]]

    def leaf_counts(self, ends: np.ndarray) -> list[int]:
        """How many leaves each variant has."""
        leaf_ends = ends[:, self.nodes.children_left == LEAF]
        return [len(np.unique(variant)) for variant in leaf_ends]


def _setting(variants: list[Params], key: str, unset: float) -> np.ndarray:
    """(variants, 1): each variant's value."""
    return np.array([variant.get(key) or unset for variant in variants], dtype=float)[:, None]
