"""Undoes a linear model's scaling and encoding, so that a reader can work out its predictions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.compose import TransformedTargetRegressor

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import UNSEEN
from reportgen.kinds.predict.records.equation import LinearEquation, LinearTerm, Link
from reportgen.portable.thinning import thinned

LEAST_DIGITS = 4
MOST_DIGITS = 15
# Rounding may move no row's sum by more than this share of the sums' SD.
ROUNDING_SHARE = 0.01
# Rounding is tried on this many rows.
CHECKED_ROWS = 5_000


class Variable(NamedTuple):
    """A term, and its value in a sample of the rows."""

    term: LinearTerm
    values: np.ndarray
    spread: float
    """How far it moves the sum among the labelled rows; of several, the one that it moves most."""


def write_out(
    fitted: Fitted, dataset: Dataset, n_fitted: int, requested: np.ndarray | None
) -> LinearEquation | None:
    """None unless the model is linear. It must be right for the `requested` rows too."""
    target = dataset.target
    lacks_class = 0 < len(fitted.classes) < fitted.n_outputs
    if not hasattr(fitted.core, "coef_") or lacks_class:
        return None
    slopes, intercepts = _in_encoded_units(fitted)
    if target.task == "multiclass":
        slopes, intercepts = slopes[target.shown], intercepts[target.shown]
    X = dataset.X if requested is None else np.concatenate([dataset.X, requested])
    decoder = Decoder(fitted, slopes, intercepts, fitted.encoder.fill_by_group(X), len(dataset.X))
    variables = [variable for column in fitted.used for variable in decoder.variables(column)]
    used = [variable for variable in variables if any(variable.term.coefficients)]
    used.sort(key=lambda variable: -variable.spread)
    n_varying = sum(np.ptp(variable.values) > 0 for variable in variables)
    return LinearEquation(
        link=_link(fitted, target),
        intercepts=decoder.intercepts.tolist(),
        terms=[variable.term for variable in used],
        digits=_digits(decoder.intercepts, used),
        n_fitted=n_fitted,
        n_zero=n_varying - sum(np.ptp(variable.values) > 0 for variable in used),
        limits=fitted.limits if np.isfinite(fitted.limits).all() else None,
    )


def _link(fitted: Fitted, target: Target) -> Link:
    if target.classes:
        return "logit" if target.task == "binary" else "softmax"
    return "log" if fitted.log_target else "identity"


def _in_encoded_units(fitted: Fitted) -> tuple[np.ndarray, np.ndarray]:
    """(outputs, inputs) and (outputs,): the slopes and intercepts without any standardising."""
    scaler, model = fitted.estimator[0], fitted.estimator[-1]
    slopes = np.atleast_2d(fitted.core.coef_) / scaler.scale_
    intercepts = fitted.core.intercept_ - slopes @ scaler.mean_
    if isinstance(model, TransformedTargetRegressor):
        slopes = slopes * model.transformer_.scale_
        intercepts = intercepts * model.transformer_.scale_ + model.transformer_.mean_
    scale = 1 if fitted.log_target else fitted.target_scale
    return slopes / scale, intercepts / scale


@dataclass
class Decoder:
    """Turns each feature's inputs into terms. What that shifts goes into the intercepts."""

    fitted: Fitted
    slopes: np.ndarray
    intercepts: np.ndarray
    X: np.ndarray
    n_labelled: int
    """So many rows of `X` come first; any others are to be predicted."""

    def variables(self, column: int) -> list[Variable]:
        """The terms of the feature at this position."""
        if self.fitted.encoder.features[column].kind == "category":
            return self._levels(column)
        return [self._number(column)]

    def _number(self, column: int) -> Variable:
        encoder = self.fitted.encoder
        feature = encoder.features[column]
        slopes = self.slopes[:, np.flatnonzero(encoder.source == column)[0]]
        gaps = np.isnan(self.X[:, column])
        # Models count an ordered feature's levels from 0, and the paper from 1.
        shift = 1 if feature.kind == "ordered" else 0
        fill = encoder.fills[column] + shift
        values = np.where(gaps, fill, self.X[:, column] + shift)
        fields = {"feature": feature.name, "fill": fill if gaps.any() else None}
        if column in encoder.logarithms:
            least, added = encoder.logarithms[column]
            fields |= {
                "kind": "log",
                "added": added,
                "least": least if values.min() < least else None,
            }
            values = np.log(np.maximum(values, least) + added)
        else:
            slopes = slopes * feature.scale
            self.intercepts = self.intercepts - slopes * (feature.offset + shift)
            fields |= {"kind": feature.kind, "step": _round_step(values[: self.n_labelled])}
        term = LinearTerm.model_validate({**fields, "coefficients": slopes.tolist()})
        return self._variable(term, values)

    def _variable(self, term: LinearTerm, values: np.ndarray) -> Variable:
        spread = values[: self.n_labelled].std() * np.abs(term.coefficients).max()
        return Variable(term, thinned(values, CHECKED_ROWS).astype(float), float(spread))

    def _levels(self, column: int) -> list[Variable]:
        """Each level against the commonest. Levels without an input of their own share a term."""
        encoder = self.fitted.encoder
        feature = encoder.features[column]
        names: list[str | None] = [*feature.levels, None]
        codes = np.nan_to_num(self.X[:, column], nan=len(feature.levels))
        commonest, *others = np.flatnonzero(encoder.source == column)
        base = self.slopes[:, commonest]
        self.intercepts = self.intercepts + base

        members = [(encoder.level[[place]], self.slopes[:, place]) for place in others]
        unmarked = np.setdiff1d(codes, encoder.level[encoder.source == column])
        if len(unmarked):
            members.append((unmarked, np.zeros(len(base))))
        variables = []
        for levels, slopes in members:
            is_one = len(levels) == 1 and levels[0] != UNSEEN
            level = names[int(levels[0])] if is_one else None
            term = LinearTerm(
                feature=feature.name,
                kind="other" if not is_one else "missing" if level is None else "level",
                level=level,
                rare=[]
                if is_one
                else [
                    feature.levels[int(code)] for code in levels if 0 <= code < len(feature.levels)
                ],
                reference=names[int(encoder.level[commonest])],
                coefficients=(slopes - base).tolist(),
            )
            variables.append(self._variable(term, np.isin(codes, levels)))
        return variables


def _round_step(values: np.ndarray) -> float:
    """The power of ten nearest to the SD; for whole numbers, at least 1."""
    if not np.ptp(values):
        return 1.0
    step = 10.0 ** np.floor(np.log10(values.std()) + 0.5)
    return float(step if (values % 1).any() else max(step, 1))


def _digits(intercepts: np.ndarray, variables: list[Variable]) -> int:
    """Years and dates need more digits, since their terms nearly cancel the intercept."""
    if not variables:
        return LEAST_DIGITS
    columns = [variable.values for variable in variables]
    values = np.column_stack([np.ones(len(columns[0])), *columns])
    exact = np.array([intercepts, *(variable.term.coefficients for variable in variables)])
    allowed = ROUNDING_SHARE * (values @ exact).std(axis=0).max()
    for digits in range(LEAST_DIGITS, MOST_DIGITS):
        rounded = np.char.mod(f"%.{digits}g", exact).astype(float)
        if np.abs(values @ (rounded - exact)).max() <= allowed:
            return digits
    return MOST_DIGITS
