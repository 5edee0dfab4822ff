"""Reads the settings and the cross-validation scores out of a user's own model and search."""

from typing import Any

import numpy as np

from reportgen.kinds.predict.models.metrics import METRICS
from reportgen.kinds.predict.models.spec import Params
from reportgen.kinds.predict.own_model.adoption import UserModel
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
    if isinstance(scoring, dict | list | tuple):
        scoring = scoring[user.search.refit] if isinstance(scoring, dict) else user.search.refit
    if scoring is None:
        return "accuracy" if user.classifies else "r2"
    return SCORER_NAMES.get(scoring, scoring) if isinstance(scoring, str) else "custom"


def _plain(value: Any) -> Value:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    if value is None or isinstance(value, bool | int | float | str):
        return value
    return type(value).__name__ if hasattr(value, "get_params") else str(value)


def _short(user: UserModel, params: dict[str, Any]) -> Params:
    """Without the prefix of the pipeline's last step."""
    prefix = f"{user.whole.steps[-1][0]}__" if hasattr(user.whole, "steps") else ""
    return {
        key.removeprefix(prefix).removeprefix("regressor__"): _plain(value)
        for key, value in params.items()
    }


def settings_of(user: UserModel) -> ModelSettings:
    """What the user set and searched, and how the model's training rows differed from ours."""
    changed = {}
    for key, value in user.final.get_params(deep=False).items():
        if _plain(value) != _default(user.final, key) or key in ALWAYS_LISTED:
            changed[key] = _plain(value)
    best = changed
    search = None
    scores: list[float] = []
    if user.search is not None:
        best = _short(user, user.search.best_params_)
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
    is_custom = bool(weights) and not (isinstance(weights, str) and weights.startswith("balanced"))
    is_custom |= settings.get("scale_pos_weight") not in (None, 1) or bool(
        settings.get("is_unbalance")
    )
    tree = getattr(user.final, "tree_", None)
    if tree is not None and not weights and not user.samplers:
        # Weights that were passed to fit() show only here.
        is_custom = not np.allclose(tree.weighted_n_node_samples, tree.n_node_samples)
    return is_custom


def _default(estimator: Any, key: str) -> Value:
    try:
        return _plain(type(estimator)().get_params(deep=False).get(key))
    except TypeError:  # An estimator that wraps another has no defaults of its own.
        return None


def _searched(user: UserModel) -> tuple[Search, list[float]]:
    search, metric = user.search, search_metric(user)
    table, sign = search.cv_results_, METRICS[metric].sign if metric in METRICS else 1
    name = "score" if "mean_test_score" in table else search.refit
    scores = [
        sign * float(table[f"split{at}_test_{name}"][search.best_index_])
        for at in range(search.n_splits_)
    ]
    # A halving search lists its survivors again in each round. Only the first compares them all.
    count = search.n_candidates_[0] if hasattr(search, "n_candidates_") else len(table["params"])
    means = sign * table[f"mean_test_{name}"][:count]
    tried = [_short(user, params) for params in table["params"][:count]]
    keys = dict.fromkeys(key for params in tried for key in params)
    space = {
        key: list(dict.fromkeys(params[key] for params in tried if key in params)) for key in keys
    }
    scored = [params for params, mean in zip(tried, means, strict=True) if np.isfinite(mean)]
    strategy: Any = "grid" if hasattr(search, "param_grid") else "random"
    record = Search(
        strategy="halving" if hasattr(search, "n_candidates_") else strategy,
        screening="folds",
        n_candidates=len(tried),
        n_finalists=1,
        space=space,
        effects=effects(space, scored, means[np.isfinite(means)], sign),
    )
    return record, scores
