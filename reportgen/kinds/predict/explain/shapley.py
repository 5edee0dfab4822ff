"""TreeSHAP values, summed over each original column's encoded columns."""

import warnings
from typing import Literal

import numpy as np
from scipy.stats import rankdata

from reportgen.errors import ReportgenError, say
from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.importances import Shap, ShapFeature
from reportgen.portable.thinning import thinned

EXPLAINED_ROWS = 200
SHOWN_FEATURES = 10
# The values must add up to the prediction within this share of the largest prediction.
SUM_TOLERANCE = 1e-3


def shap_summary(fitted: Fitted, X: np.ndarray, target: Target) -> Shap:
    """The leading features' values on a sample of the rows, for one output of the model."""
    X = thinned(X, EXPLAINED_ROWS)
    all_values = contributions(fitted, X)
    output, label = _shown_output(fitted, target, all_values)
    values = all_values[..., output]
    sizes = np.abs(values).mean(axis=0)
    shown = []
    for column in np.argsort(-sizes, kind="stable")[:SHOWN_FEATURES]:
        feature = fitted.problem.features[column]
        shown.append(
            ShapFeature(
                feature=feature.name,
                mean_abs=sizes[column],
                values=values[:, column].tolist(),
                ranks=_ranks(feature, X[:, column]),
            )
        )
    return Shap(model=fitted.name, label=label, scale=_scale(fitted, target), features=shown)


def _shown_output(fitted: Fitted, target: Target, values: np.ndarray) -> tuple[int, str | None]:
    """Its position and its class: the positive one, or of several the one that is moved most."""
    if not target.classes:
        return 0, None
    if target.task == "binary":
        # A forest has an output for each class, but a booster only one.
        return values.shape[2] - 1, target.classes[1]
    output = int(np.abs(values).sum(axis=(0, 1)).argmax())
    return output, target.classes[fitted.classes[output]]


def _scale(
    fitted: Fitted, target: Target
) -> Literal["probability", "log_odds", "class_score", "target", "log_target"]:
    if fitted.log_target:
        return "log_target"
    if not target.classes:
        return "target"
    if fitted.spec.shap is not None and fitted.spec.shap.is_probability:
        return "probability"
    if target.task == "binary":
        return "log_odds"
    # With several classes, a booster's scores become probabilities only through the softmax.
    return "class_score"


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
    totals = values.sum(axis=1) + explainer.expected_value
    if not np.allclose(totals, raw, atol=SUM_TOLERANCE * np.abs(raw).max()):
        raise ReportgenError(
            say(
                "The SHAP values do not add up to the predictions. Update shap, or leave out --shap.",
                "SHAP 值之和与预测值不符。请更新 shap，或去掉 --shap。",
            )
        )
    belongs = fitted.encoder.source[:, None] == np.arange(len(fitted.problem.features))
    scale = 1 if fitted.log_target else fitted.problem.target_scale
    return np.einsum("rco,cf->rfo", values, belongs) / scale


def _raw_output(fitted: Fitted, encoded: np.ndarray) -> np.ndarray:
    model = fitted.core
    shap = fitted.spec.shap
    if shap is None or not fitted.problem.classifies:
        return model.predict(encoded)
    return getattr(model, shap.method)(encoded, **shap.options)


def _ranks(feature: Feature, x: np.ndarray) -> list[float | None]:
    if feature.kind == "category":
        return [None] * len(x)
    ranks = rankdata(x, nan_policy="omit") / max((~np.isnan(x)).sum(), 1)
    return [None if np.isnan(rank) else round(float(rank), 3) for rank in ranks]
