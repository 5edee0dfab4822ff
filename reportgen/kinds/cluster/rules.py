"""The rules of a small tree that tells the clusters apart, in the table's own columns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeClassifier

from reportgen.kinds.cluster.portable.partition import drawn_rows
from reportgen.kinds.cluster.records import ClusterRule
from reportgen.kinds.predict.explain.regions import Region, cut_after, merged
from reportgen.kinds.predict.portable.features import Feature, feature_of, to_matrix

# The tree grows until it agrees this well, to at most twice as many leaves as there are clusters.
WANTED_AGREEMENT = 0.95
FITTED_ROWS = 10_000


def rules_for(
    table: pd.DataFrame,
    labels: np.ndarray,
    names: list[str],
    scales: dict[str, list[str]],
    clock: Callable[[str], str | None],
) -> list[ClusterRule]:
    """Each rule is counted on all rows, and names the commonest cluster among those it covers."""
    features = [
        feature_of(table[name], scales.get(name), is_time=bool(clock(name)))
        for name in sorted(table)
    ]
    inputs = Inputs.of(features, to_matrix(table, features))
    tree = _smallest_tree(inputs.values, labels)
    rules = []
    for path, covered in inputs.leaves(tree, 0, (), np.ones(len(labels), bool)):
        counts = np.bincount(labels[covered])
        conditions = [region.record(features, inputs.X) for region in merged(path)]
        if conditions:
            cluster = names[counts.argmax()]
            rules.append(
                ClusterRule(
                    conditions=conditions,
                    cluster=cluster,
                    n_rows=int(counts.sum()),
                    hits=int(counts.max()),
                )
            )
    return sorted(rules, key=lambda rule: (names.index(rule.cluster), -rule.n_rows))


def _smallest_tree(values: np.ndarray, labels: np.ndarray) -> Any:
    rows = drawn_rows(len(labels), FITTED_ROWS, 0)
    values, labels = values[rows], labels[rows]
    k = len(np.unique(labels))
    best, best_agreement = None, -1.0
    for n_leaves in range(max(k, 2), 2 * k + 1):
        tree = DecisionTreeClassifier(max_leaf_nodes=n_leaves, random_state=0).fit(values, labels)
        predicted = tree.predict(values)
        # A further leaf that changes no answer would only be a further rule to read.
        if (predicted == labels).mean() > best_agreement:
            best, best_agreement = tree.tree_, (predicted == labels).mean()
        if best_agreement >= WANTED_AGREEMENT and len(np.unique(predicted)) == k:
            break
    return best


@dataclass(frozen=True)
class Inputs:
    """What the tree sees: each number's rank, which no unit changes, and a flag for each category."""

    features: list[Feature]
    X: np.ndarray
    values: np.ndarray
    sources: list[tuple[int, int | None]]
    """For each input, its feature, and the level that it flags."""

    @classmethod
    def of(cls, features: list[Feature], X: np.ndarray) -> Inputs:
        """A gap in a number counts as the median."""
        columns = []
        sources: list[tuple[int, int | None]] = []
        for place, (feature, x) in enumerate(zip(features, X.T, strict=True)):
            if feature.kind == "category":
                columns += [x == level for level in range(len(feature.levels))]
                sources += [(place, level) for level in range(len(feature.levels))]
            else:
                filled = np.nan_to_num(x, nan=np.nanquantile(x, 0.5, method="lower"))
                columns.append(rankdata(filled, "dense"))
                sources.append((place, None))
        return cls(features, X, np.column_stack(columns).astype(np.float32), sources)

    def leaves(
        self, tree: Any, node: int, path: tuple[Region, ...], rows: np.ndarray
    ) -> Iterator[tuple[tuple[Region, ...], np.ndarray]]:
        """The conditions on the way to each leaf below this node, and the rows that meet them."""
        if tree.children_left[node] < 0:
            yield path, rows
            return
        goes_left = self.values[:, tree.feature[node]] <= tree.threshold[node]
        regions = self._sides(tree.feature[node], rows, goes_left)
        for child, region in zip(
            (tree.children_left[node], tree.children_right[node]), regions, strict=True
        ):
            yield from self.leaves(tree, child, (*path, region), rows & region.contains(self.X))

    def _sides(self, source: int, rows: np.ndarray, goes_left: np.ndarray) -> tuple[Region, Region]:
        column, level = self.sources[source]
        feature, x = self.features[column], self.X[:, column]
        every_level = frozenset(range(len(feature.levels)))
        if level is not None:
            others = Region(column, levels=every_level - {level}, unseen=True, missing=True)
            return others, Region(column, levels=frozenset([level]))
        gaps_go_left = bool(goes_left[np.isnan(x)].all())
        filled = np.nan_to_num(x, nan=np.nanquantile(x, 0.5, method="lower"))
        ends = np.array([filled[rows & goes_left].max(), filled[rows & ~goes_left].min()])
        if feature.levels:
            lower = frozenset(range(int(ends[0]) + 1))
            left = Region(column, levels=lower, missing=gaps_go_left)
            return left, Region(column, levels=every_level - lower, missing=not gaps_go_left)
        cut = cut_after(ends, 0, feature)
        return Region(column, high=cut, missing=gaps_go_left), Region(
            column, low=cut, missing=not gaps_go_left
        )
