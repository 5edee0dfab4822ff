"""The top of a tree as a drawing and as if-then rules, counted on real rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.explain.criteria import impurity
from reportgen.kinds.predict.explain.outlines import NotRestatable, Outline, Reader
from reportgen.kinds.predict.explain.regions import Region, merged
from reportgen.kinds.predict.explain.rule_intervals import mean_interval
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.metrics import Prediction, score
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.explanations import Node, Rule, ShownTree
from reportgen.kinds.predict.search.splits import SEARCH_ROWS
from reportgen.portable.thinning import thinned

# A tree with few leaves is shown whole, even past the rule depth.
WHOLE_TREE_LEAVES, WHOLE_TREE_DEPTH = 9, 5
# A multiway tree is cut higher until it has no more rules than this.
MOST_MULTIWAY_LEAVES = 12
AGREEMENT_ROWS, LEAST_INTERVAL_ROWS = 5_000, 5
FEATURED_RULES, FEATURED_SUPPORT = 3, 0.03


@dataclass(frozen=True)
class SplitRows:
    dataset: Dataset
    train: np.ndarray
    test: np.ndarray | None
    """None under nested cross-validation, where the shown tree has seen every row."""

    def training_sample(self) -> tuple[np.ndarray, np.ndarray]:
        """The features and targets of the training rows, thinned if they are many."""
        rows = thinned(self.train, SEARCH_ROWS)
        return self.dataset.X[rows], self.dataset.y[rows]


@dataclass(frozen=True)
class TreesAndRules:
    """The trees that the paper draws, and all their rules."""

    trees: list[ShownTree]
    rules: list[Rule]


def extract_rules(
    chosen: Fitted, trees: list[Fitted], rows: SplitRows, depth: int
) -> TreesAndRules:
    """From the fitted trees or, if there is none that can be restated, from a surrogate."""
    try:
        explained = [explain_tree(tree.name, tree, chosen, rows, depth) for tree in trees]
    except NotRestatable:
        explained = []
    if not explained:
        X, _ = rows.training_sample()
        imitation = surrogate(chosen.problem, chosen, X, depth)
        explained = [explain_tree("surrogate", imitation, chosen, rows, depth)]
    all_rules = [rule for _, rules in explained for rule in rules]
    return TreesAndRules([tree for tree, _ in explained], all_rules)


def surrogate(problem: Problem, chosen: Fitted, X: np.ndarray, depth: int) -> Fitted:
    """A small tree fitted to the chosen model's own predictions."""
    plain = replace(problem, balanced=False, screen=0)
    training = Training.of(plain, X, chosen.predict(X).point)
    return fit(
        "tree", {"max_depth": depth, "min_samples_leaf": max(len(X) // 100, 1)}, plain, training
    )


def explain_tree(
    name: str, fitted: Fitted, chosen: Fitted, rows: SplitRows, depth: int
) -> tuple[ShownTree, list[Rule]]:
    X = fitted.encoder.fill_by_group(rows.dataset.X)
    outline = _outline(Reader(fitted, rows.dataset.features), X, depth)
    criterion = _criterion(fitted)
    counter = _Counter(name, criterion, rows, X, fitted.threshold)
    root, leaves = counter.node(outline, rows.train), list(_leaves(outline, []))
    shown = ShownTree(
        model=name,
        criterion=criterion,
        root=root,
        root_gain=root.impurity
        - sum(c.impurity * c.n_rows / root.n_rows for c in root.children or [root]),
        depth=max(len(path) for path, _ in leaves),
        complete=not any(leaf.cut_short for _, leaf in leaves),
        agreement=_agreement(leaves, outline, chosen, rows, X, fitted.threshold),
    )
    found = [rule for path, leaf in leaves if path and (rule := counter.rule(merged(path), leaf))]
    return shown, _with_featured(sorted(found, key=lambda rule: -rule.n_rows))


def _with_featured(rules: list[Rule]) -> list[Rule]:
    """The strongest rule of each class, or the highest and lowest mean; then the widest rules."""
    common = [rule for rule in rules if rule.support >= FEATURED_SUPPORT] or rules
    by_strength = sorted(common, key=lambda rule: -(rule.lift or rule.mean or 0))
    if any(rule.confidence is None for rule in rules):
        picked = [by_strength[0], by_strength[-1]]
    else:
        by_strength = [
            rule
            for rule in by_strength
            if (rule.lift or 0) > (1 if (rule.confidence or 0) > 0.5 else 2)
        ]
        strongest = {rule.prediction: rule for rule in reversed(by_strength)}
        picked = [rule for rule in by_strength if rule is strongest[rule.prediction]]
        common = [rule for rule in common if rule in by_strength]
    order = list(dict.fromkeys(map(rules.index, picked + common)))[:FEATURED_RULES]
    return [
        rule.model_copy(update={"featured": order.index(at) + 1}) if at in order else rule
        for at, rule in enumerate(rules)
    ]


def _outline(reader: Reader, X: np.ndarray, depth: int) -> Outline:
    estimator = reader.fitted.estimator
    multiway = hasattr(estimator, "root_")
    levels, leaves = (
        estimator.root_.size() if multiway else (estimator.get_depth(), estimator.get_n_leaves())
    )
    if leaves <= WHOLE_TREE_LEAVES and levels <= WHOLE_TREE_DEPTH:
        return reader.outline(X, levels)
    outline = reader.outline(X, depth)
    too_many = len(list(_leaves(outline, []))) > max(MOST_MULTIWAY_LEAVES, 2**depth)
    return _outline(reader, X, depth - 1) if too_many and depth > 1 else outline


def _criterion(fitted: Fitted) -> str:
    if not fitted.problem.classifies:
        return "squared_error"
    return "gini" if getattr(fitted.estimator, "criterion", "") == "gini" else "entropy"


def _leaves(node: Outline, path: list[Region]) -> Iterator[tuple[list[Region], Outline]]:
    if not node.children:
        yield path, node
    for child in node.children:
        yield from _leaves(child, [*path, child.region] if child.region else path)


def _covered(path: list[Region], X: np.ndarray) -> np.ndarray:
    return np.logical_and.reduce([np.ones(len(X), bool), *(region.contains(X) for region in path)])


def _agreement(
    leaves: list[tuple[list[Region], Outline]],
    root: Outline,
    chosen: Fitted,
    rows: SplitRows,
    X: np.ndarray,
    threshold: float | None,
) -> float:
    own = rows.train if rows.test is None else rows.test
    own = thinned(own, AGREEMENT_ROWS)
    values = np.tile(root.value, (len(own), 1))
    for path, leaf in leaves:
        values[_covered(path, X[own])] = leaf.value
    metric = "accuracy" if rows.dataset.target.classes else "r2"
    return float(
        score(metric, chosen.predict(rows.dataset.X[own]).point, Prediction.of(values, threshold))
    )


@dataclass(frozen=True)
class _Counter:
    model: str
    criterion: str
    rows: SplitRows
    X: np.ndarray
    threshold: float | None

    def _point(self, node: Outline) -> Any:
        return Prediction.of(node.value, self.threshold).point.item()

    def _prediction(self, node: Outline) -> Any:
        classes = self.rows.dataset.target.classes
        return classes[self._point(node)] if classes else float(self._point(node))

    def node(self, outline: Outline, rows: np.ndarray) -> Node:
        dataset, region = self.rows.dataset, outline.region
        rows = rows[region.contains(self.X[rows])] if region else rows
        y, target = dataset.y[rows], dataset.target
        return Node(
            condition=region.record(dataset.features, self.X) if region else None,
            n_rows=len(rows),
            counts=[int((y == code).sum()) for code in target.shown] or None,
            prediction=self._prediction(outline),
            impurity=impurity(self.criterion, y),
            children=[self.node(child, rows) for child in outline.children],
        )

    def rule(self, path: list[Region], leaf: Outline) -> Rule | None:
        dataset, train, test = self.rows.dataset, self.rows.train, self.rows.test
        covered, classifies = _covered(path, self.X), bool(dataset.target.classes)
        # For a class rule, the mean of this column is the confidence.
        outcome = dataset.y == self._point(leaf) if classifies else dataset.y
        members = train[covered[train]]
        own = outcome[members].astype(float)
        if not len(own):
            return None
        low, high = mean_interval(dataset, members, own)
        measures: dict[str, Any] = {"mean": own.mean()}
        if classifies:
            lift = own.mean() / outcome[train].mean()
            measures = {"hits": int(own.sum()), "confidence": own.mean(), "lift": lift}
        checked = None if test is None else outcome[test[covered[test]]]
        return Rule(
            model=self.model,
            conditions=[region.record(dataset.features, self.X) for region in path],
            prediction=self._prediction(leaf),
            n_rows=len(own),
            support=len(own) / len(train),
            test_rows=None if checked is None else len(checked),
            test_value=checked.mean() if checked is not None and len(checked) else None,
            low=low,
            high=high,
            **measures,
        )
