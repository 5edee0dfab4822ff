"""The top of a tree as a drawing and as if-then rules, counted on real rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.explain.criteria import impurity
from reportgen.kinds.predict.explain.featured_rules import with_featured
from reportgen.kinds.predict.explain.outlines import (
    NotRestatable,
    Outline,
    OutlineLeaf,
    TreeOutliner,
)
from reportgen.kinds.predict.explain.regions import Region, merged
from reportgen.kinds.predict.explain.rule_intervals import mean_interval
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.metrics import Prediction, score
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.rules import Node, Rule, ShownTree
from reportgen.kinds.predict.search.splits import SEARCH_ROWS
from reportgen.portable.thinning import thinned

# A tree with few leaves is shown whole, even past the rule depth.
WHOLE_TREE_LEAVES = 9
WHOLE_TREE_DEPTH = 5
# A multiway tree is cut higher until it has no more rules than this.
MOST_MULTIWAY_LEAVES = 12
AGREEMENT_ROWS = 5_000
# Each leaf of a surrogate holds at least one in this many rows.
SURROGATE_LEAF_PARTS = 100


@dataclass(frozen=True)
class SplitRows:
    """A dataset with the numbers of its training and test rows."""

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
    """From the fitted trees, and from a surrogate of a model that has no rules and no equation.

    The surrogate comes first. It is left out if a fitted tree is as close to the chosen model.
    """
    try:
        explained = [explain_tree(tree.name, tree, chosen, rows, depth) for tree in trees]
    except NotRestatable:
        explained = []
    is_opaque = chosen.spec.family != "tree" and not hasattr(chosen.core, "coef_")
    if is_opaque or not explained:
        X, _ = rows.training_sample()
        imitation = surrogate(chosen.problem, chosen, X, depth)
        imitating, rules = explain_tree("surrogate", imitation, chosen, rows, depth)
        if not explained or (rules and imitating.agreement > explained[0][0].agreement):
            explained.insert(0, (imitating, rules))
    shown_trees = []
    all_rules = []
    for shown, rules in explained:
        shown_trees.append(shown)
        all_rules += rules
    return TreesAndRules(shown_trees, all_rules)


def surrogate(problem: Problem, chosen: Fitted, X: np.ndarray, depth: int) -> Fitted:
    """A small tree fitted to the chosen model's own predictions."""
    plain = replace(problem, balanced=False, screen=0)
    training = Training.of(plain, X, chosen.predict(X).unrounded)
    leaf_rows = max(len(X) // SURROGATE_LEAF_PARTS, 1)
    return fit("tree", {"max_depth": depth, "min_samples_leaf": leaf_rows}, plain, training)


def explain_tree(
    name: str, fitted: Fitted, chosen: Fitted, rows: SplitRows, depth: int
) -> tuple[ShownTree, list[Rule]]:
    """The top of one tree, and a rule for each of its leaves that has training rows."""
    X = fitted.encoder.fill_by_group(rows.dataset.X)
    outline = _outline(TreeOutliner(fitted, rows.dataset.features), X, depth)
    leaves = list(outline.leaves())
    criterion = _criterion(fitted)
    recorder = TreeRecorder(name, criterion, rows, X, fitted.threshold)
    root = recorder.node(outline, rows.train)
    shown = ShownTree(
        model=name,
        criterion=criterion,
        root=root,
        root_gain=_gain(root),
        depth=max(len(leaf.path) for leaf in leaves),
        complete=not any(leaf.node.cut_short for leaf in leaves),
        agreement=recorder.agreement(outline, chosen),
    )
    rules = []
    for leaf in leaves:
        rule = recorder.rule(leaf)
        if rule is not None:
            rules.append(rule)
    rules.sort(key=lambda rule: -rule.n_rows)
    return shown, with_featured(rules)


def _outline(outliner: TreeOutliner, X: np.ndarray, depth: int) -> Outline:
    whole_depth, whole_leaves = outliner.size()
    if whole_leaves <= WHOLE_TREE_LEAVES and whole_depth <= WHOLE_TREE_DEPTH:
        return outliner.outline(X, whole_depth)
    outline = outliner.outline(X, depth)
    n_leaves = len(list(outline.leaves()))
    if n_leaves > max(MOST_MULTIWAY_LEAVES, 2**depth) and depth > 1:
        return _outline(outliner, X, depth - 1)
    return outline


def _criterion(fitted: Fitted) -> str:
    if not fitted.problem.classifies:
        return "squared_error"
    if getattr(fitted.estimator, "criterion", "") == "gini":
        return "gini"
    return "entropy"


def _gain(node: Node) -> float:
    """The impurity that the node's split removes."""
    parts = node.children or [node]
    return node.impurity - sum(part.impurity * part.n_rows / node.n_rows for part in parts)


def _covered(path: Sequence[Region], X: np.ndarray) -> np.ndarray:
    covered = np.ones(len(X), bool)
    for region in path:
        covered &= region.contains(X)
    return covered


class RuleMeasures(NamedTuple):
    """A numeric rule has a mean, and a class rule the other three."""

    mean: float | None = None
    hits: int | None = None
    confidence: float | None = None
    lift: float | None = None


@dataclass(frozen=True)
class TreeRecorder:
    """Makes the records of an outline, by counting the real rows that meet its conditions."""

    model: str
    criterion: str
    rows: SplitRows
    X: np.ndarray
    """Every labelled row, with the gaps filled that the tree sees filled by group."""
    threshold: float | None

    def node(self, outline: Outline, rows: np.ndarray) -> Node:
        """This node and all below it. `rows` are those that reach its parent."""
        dataset = self.rows.dataset
        condition = None
        if outline.region is not None:
            rows = rows[outline.region.contains(self.X[rows])]
            condition = outline.region.record(dataset.features, self.X)
        y = dataset.y[rows]
        counts = [int((y == code).sum()) for code in dataset.target.shown]
        return Node(
            condition=condition,
            n_rows=len(rows),
            counts=counts or None,
            prediction=self._prediction(outline),
            impurity=impurity(self.criterion, y),
            children=[self.node(child, rows) for child in outline.children],
        )

    def rule(self, leaf: OutlineLeaf) -> Rule | None:
        """None for a tree without a split, and for a leaf that no training row reaches."""
        if not leaf.path:
            return None
        dataset = self.rows.dataset
        train = self.rows.train
        test = self.rows.test
        regions = merged(leaf.path)
        covered = _covered(regions, self.X)
        members = train[covered[train]]
        if not len(members):
            return None
        outcome = self._outcome(leaf.node)
        measures = self._measures(outcome, members)
        low, high = mean_interval(dataset, members, outcome[members])
        test_rows = None
        test_value = None
        if test is not None:
            checked = outcome[test[covered[test]]]
            test_rows = len(checked)
            if test_rows:
                test_value = checked.mean()
        return Rule(
            model=self.model,
            conditions=[region.record(dataset.features, self.X) for region in regions],
            prediction=self._prediction(leaf.node),
            n_rows=len(members),
            support=len(members) / len(train),
            hits=measures.hits,
            confidence=measures.confidence,
            lift=measures.lift,
            mean=measures.mean,
            low=low,
            high=high,
            test_rows=test_rows,
            test_value=test_value,
        )

    def agreement(self, root: Outline, chosen: Fitted) -> float:
        """The outline's accuracy or R² against the chosen model's predictions."""
        dataset = self.rows.dataset
        rows = self.rows.train if self.rows.test is None else self.rows.test
        rows = thinned(rows, AGREEMENT_ROWS)
        X = self.X[rows]
        values = np.tile(root.value, (len(rows), 1))
        for leaf in root.leaves():
            values[_covered(leaf.path, X)] = leaf.node.value
        metric = "accuracy" if dataset.target.classes else "r2"
        by_chosen = chosen.predict(dataset.X[rows]).unrounded
        return float(score(metric, by_chosen, Prediction.of(values, self.threshold)))

    def _outcome(self, node: Outline) -> np.ndarray:
        """Per labelled row, what a rule averages: the target, or whether its class is right."""
        dataset = self.rows.dataset
        if dataset.target.classes:
            return dataset.y == self._point(node)
        return dataset.y

    def _measures(self, outcome: np.ndarray, members: np.ndarray) -> RuleMeasures:
        values = outcome[members].astype(float)
        mean = values.mean()
        if not self.rows.dataset.target.classes:
            return RuleMeasures(mean=mean)
        lift = mean / outcome[self.rows.train].mean()
        return RuleMeasures(hits=int(values.sum()), confidence=mean, lift=lift)

    def _point(self, node: Outline) -> Any:
        """The predicted class code or number."""
        return Prediction.of(node.value, self.threshold).point.item()

    def _prediction(self, node: Outline) -> float | str:
        classes = self.rows.dataset.target.classes
        if classes:
            return classes[self._point(node)]
        return float(self._point(node))
