"""TreeSHAP values, summed over each original column's encoded columns."""

import warnings
from typing import Any, Literal

import numpy as np
from scipy.stats import rankdata

from reportgen.errors import ReportgenError, say
from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.records.explanations import Shap, ShapFeature
from reportgen.portable.thinning import thinned

EXPLAINED_ROWS, SHOWN_FEATURES = 200, 10


def shap_summary(fitted: Fitted, X: np.ndarray, target: Target) -> Shap:
    X = thinned(X, EXPLAINED_ROWS)
    values = contributions(fitted, X)
    output = (
        values.shape[2] - 1
        if target.task == "binary"
        else int(np.abs(values).sum(axis=(0, 1)).argmax())
    )
    own, features = values[..., output], fitted.problem.features
    sizes = np.abs(own).mean(axis=0)
    averaging = fitted.spec.shap is not None and fitted.spec.shap.is_probability
    label = (
        None
        if not target.classes
        else target.classes[1 if target.task == "binary" else fitted.classes[output]]
    )
    # With several classes, a booster's scores become probabilities only through the softmax.
    boosted: Literal["log_odds", "class_score"] = (
        "log_odds" if target.task == "binary" else "class_score"
    )
    return Shap(
        model=fitted.name,
        label=label,
        scale="target" if label is None else "probability" if averaging else boosted,
        features=[
            ShapFeature(
                feature=features[at].name,
                mean_abs=sizes[at],
                values=own[:, at].tolist(),
                ranks=[None] * len(X) if features[at].kind == "category" else _ranks(X[:, at]),
            )
            for at in np.argsort(-sizes, kind="stable")[:SHOWN_FEATURES]
        ],
    )


def contributions(fitted: Fitted, X: np.ndarray) -> np.ndarray:
    """(rows, features, outputs)."""
    encoded = fitted.inputs(X)
    with warnings.catch_warnings():
        # shap warns of its own past changes, and of those in the libraries that it imports.
        warnings.simplefilter("ignore")
        import shap

        explainer = shap.TreeExplainer(fitted.core)
        values = explainer.shap_values(encoded, check_additivity=False).reshape(*encoded.shape, -1)
    raw = _raw_output(fitted, encoded).reshape(len(X), -1)
    if not np.allclose(
        values.sum(axis=1) + explainer.expected_value, raw, atol=1e-3 * np.abs(raw).max()
    ):
        raise ReportgenError(
            say(
                "The SHAP values do not add up to the predictions. Update shap, or leave out --shap.",
                "SHAP 值之和与预测值不符。请更新 shap，或去掉 --shap。",
            )
        )
    belongs = fitted.encoder.source[:, None] == np.arange(len(fitted.problem.features))
    return np.einsum("rco,cf->rfo", values, belongs) / fitted.problem.target_scale


def _raw_output(fitted: Fitted, encoded: np.ndarray) -> np.ndarray:
    model = fitted.core
    shap = fitted.spec.shap
    if shap is None or not fitted.problem.classifies:
        return model.predict(encoded)
    return getattr(model, shap.method)(encoded, **shap.options)


def _ranks(x: np.ndarray) -> Any:
    ranks = rankdata(x, nan_policy="omit") / max((~np.isnan(x)).sum(), 1)
    return [None if np.isnan(rank) else round(float(rank), 3) for rank in ranks]
