"""Reads the settings and the cross-validation scores out of a user's own model and search."""

from typing import Any, Literal

import numpy as np

from reportgen.kinds.predict.models.metrics import METRICS
from reportgen.kinds.predict.models.spec import Params, Space
from reportgen.kinds.predict.own_model.user_model import UserModel
from reportgen.kinds.predict.records.models import Search
from reportgen.kinds.predict.search.scorecard import ModelSettings
from reportgen.kinds.predict.search.tuning import effects
from reportgen.results.record import Value

SCORER_NAMES = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_log_loss": "log_loss",
    "roc_auc_ovr": "roc_auc",
}
ALWAYS_LISTED = ("n_estimators", "max_features")


def search_metric(user: UserModel) -> str | None:
    """Our name for what the search maximised, or the user's own if we have none."""
    if user.search is None:
        return None
    scoring = user.search.scoring
    # Of several scorers, the one that `refit` names chose the model.
    if isinstance(scoring, dict):
        scoring = scoring[user.search.refit]
    elif isinstance(scoring, list | tuple):
        scoring = user.search.refit
    if scoring is None:
        return "accuracy" if user.classifies else "r2"
    if isinstance(scoring, str):
        return SCORER_NAMES.get(scoring, scoring)
    return "custom"


def _storable(value: Any) -> Value:
    """A setting as results.json can hold it: an estimator by its class, other objects as text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if hasattr(value, "get_params"):
        return type(value).__name__
    return str(value)


def _without_prefix(user: UserModel, params: dict[str, Any]) -> Params:
    """Storable settings, named without the prefix of the pipeline's last step."""
    prefix = ""
    if hasattr(user.whole, "steps"):
        last_name, _ = user.whole.steps[-1]
        prefix = f"{last_name}__"
    short = {}
    for key, value in params.items():
        short[key.removeprefix(prefix).removeprefix("regressor__")] = _storable(value)
    return short


def settings_of(user: UserModel) -> ModelSettings:
    """What the user set and searched, and how the model's training rows differed from ours."""
    changed = {}
    for key, value in user.final.get_params(deep=False).items():
        if _storable(value) != _default(user.final, key) or key in ALWAYS_LISTED:
            changed[key] = _storable(value)
    best = changed
    search = None
    scores: list[float] = []
    if user.search is not None:
        best = _without_prefix(user, user.search.best_params_)
        search, scores = _searched(user)
    return ModelSettings(
        estimator=type(user.final).__name__,
        best_params=best,
        fixed_params={key: value for key, value in changed.items() if key not in best},
        cv_scores=scores,
        search=search,
        steps=user.step_names(),
        samplers=user.samplers,
        own_weights=_has_own_weights(user),
        target_transform=user.target_transform,
    )


def _has_own_weights(user: UserModel) -> bool:
    settings = user.final.get_params(deep=False)
    weights = (
        settings.get("class_weight")
        or settings.get("class_weights")
        or settings.get("auto_class_weights")
    )
    tree = getattr(user.final, "tree_", None)
    if tree is not None and not weights and not user.samplers:
        # Weights that were passed to fit() show only here.
        return not np.allclose(tree.weighted_n_node_samples, tree.n_node_samples)
    is_balanced = isinstance(weights, str) and weights.startswith("balanced")
    if weights and not is_balanced:
        return True
    return settings.get("scale_pos_weight") not in (None, 1) or bool(settings.get("is_unbalance"))


def _default(estimator: Any, key: str) -> Value:
    try:
        return _storable(type(estimator)().get_params(deep=False).get(key))
    except TypeError:  # An estimator that wraps another has no defaults of its own.
        return None


def _searched(user: UserModel) -> tuple[Search, list[float]]:
    """The record of the user's search, and the best candidate's score on each fold."""
    search = user.search
    table = search.cv_results_
    metric = search_metric(user)
    sign = METRICS[metric].sign if metric in METRICS else 1
    scorer = "score" if "mean_test_score" in table else search.refit
    fold_scores = []
    for fold in range(search.n_splits_):
        fold_scores.append(sign * float(table[f"split{fold}_test_{scorer}"][search.best_index_]))

    strategy = _strategy(search)
    count = len(table["params"])
    if strategy == "halving":
        # It lists its survivors again in each round. Only the first compares them all.
        table = search.all_cv_results_
        count = search.n_candidates_[0]
    tried = [_without_prefix(user, params) for params in table["params"][:count]]
    means = sign * table[f"mean_test_{scorer}"][:count]
    has_score = np.isfinite(means)
    scored = [tried[position] for position in np.flatnonzero(has_score)]
    space = _space(tried)
    record = Search(
        strategy=strategy,
        screening="folds",
        n_candidates=len(tried),
        n_finalists=1,
        space=space,
        effects=effects(space, scored, means[has_score], sign),
    )
    return record, fold_scores


def _strategy(search: Any) -> Literal["grid", "random", "halving"]:
    if hasattr(search, "n_candidates_"):
        return "halving"
    if hasattr(search, "param_grid"):
        return "grid"
    return "random"


def _space(tried: list[Params]) -> Space:
    """Each parameter's distinct values, in the order in which they were tried."""
    space: Space = {}
    for params in tried:
        for key, value in params.items():
            space.setdefault(key, []).append(value)
    return {key: list(dict.fromkeys(values)) for key, values in space.items()}
