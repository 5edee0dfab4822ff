"""The CART tree's depth curve and cost-complexity pruning path."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.kinds.predict.models.fitting import Fold, Training, fit
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params, Space
from reportgen.kinds.predict.records.models import Curve
from reportgen.kinds.predict.search.cutting import GrownTree
from reportgen.running.run import Run

MOST_DEPTHS = 15
MOST_ALPHAS = 20


@dataclass(frozen=True)
class TreeCurves:
    """Scores by depth and by pruning level, and the best pruned tree as a candidate."""

    depth: Curve
    pruning: Curve
    pruned_finalists: list[Params]


def tree_curves(
    name: str,
    best: Params,
    space: Space,
    problem: Problem,
    whole: Training,
    folds: list[Fold],
    run: Run,
) -> TreeCurves:
    """Both curves cut one tree per fold, grown with the best criterion and leaf size."""
    grown = _unrestrained(best, space)
    alphas, leaves, depth = run.start(_pruning_levels, name, grown, problem, whole).result()
    depths: list[Any] = list(range(1, min(max(depth, 1), MOST_DEPTHS) + 1))
    variants: list[Params] = [{"max_depth": count} for count in depths]
    variants += [{"ccp_alpha": alpha} for alpha in alphas]
    scores = np.array(
        run.map(_cut_scores, [(name, grown, variants, problem, fold) for fold in folds])
    )
    defined = scores[~np.isnan(scores).any(axis=(1, 2))]
    means: Any = np.zeros(scores.shape[1:])
    if len(defined):
        means = defined.mean(axis=0)
    train, validation = means.tolist()
    split = len(depths)
    # Among equal scores the largest alpha, and so the smallest tree, wins.
    best_alpha = alphas[::-1][int(np.argmax(problem.sign * np.array(validation[split:][::-1])))]
    return TreeCurves(
        Curve(x=depths, train=train[:split], validation=validation[:split]),
        Curve(x=alphas, train=train[split:], validation=validation[split:], leaves=leaves),
        [] if "ccp_alpha" in space else [grown | {"ccp_alpha": best_alpha}],
    )


def _unrestrained(best: Params, space: Space) -> Params:
    """The best settings, with depth and split size as loose as the space allows."""
    depths: list[Any] = space["max_depth"]
    loose = {
        "max_depth": None if None in depths else max(depths),
        "min_samples_split": min(space["min_samples_split"]),
    }
    return {key: value for key, value in (best | loose).items() if key != "ccp_alpha"}


def _pruning_levels(
    name: str, params: Params, problem: Problem, whole: Training
) -> tuple[list[float], list[int], int]:
    """Alphas from the tree's own path, since their scale follows the target's."""
    fitted = fit(name, params, problem, whole)
    path = np.unique(
        fitted.estimator.cost_complexity_pruning_path(
            fitted.inputs(whole.X), fitted.targets(whole.y)
        ).ccp_alphas
    )
    path = path[path > 1e-12 * path.max()]
    between = np.sqrt(path[:-1] * path[1:])[::-1]
    # Small trees differ most from each other, so the levels are densest among them.
    levels = {0.0}
    if len(between):
        for rank in np.geomspace(1, len(between), MOST_ALPHAS).round().astype(int):
            levels.add(float(f"{between[rank - 1]:.3g}"))
    alphas = sorted(levels)
    tree = GrownTree(fitted.estimator)
    leaves = tree.leaf_counts(tree.ends([{"ccp_alpha": alpha} for alpha in alphas]))
    return alphas, leaves, fitted.estimator.get_depth()


def _cut_scores(
    name: str, params: Params, variants: list[Params], problem: Problem, fold: Fold
) -> np.ndarray:
    fitted = fit(name, params, problem, fold.training)
    tree = GrownTree(fitted.estimator)
    ends = tree.ends(variants)
    scores = []
    for X, y in ((fold.training.X, fold.training.y), (fold.X, fold.y)):
        outputs = tree.values(ends, fitted.inputs(X).astype(np.float32))
        scores.append(problem.score(y, fitted.outcome(outputs)))
    return np.array(scores)
