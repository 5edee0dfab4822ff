"""What acting on the model gains: which rows to attend to first, and what its mistakes cost."""

import numpy as np

from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.evaluate.diagnostics import thinned_curve
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.records.evaluation import ClassCurve, Costing, Policy, Priority
from reportgen.kinds.predict.search.choosing import THRESHOLDS, row_costs
from reportgen.kinds.predict.settings import Costs

# The shares of the rows to put first: of numbers, of several classes, and at least of two.
HIGHEST_SHARE = 0.2
SUREST_SHARE = 0.5
LEAST_SHARE = 0.1
# A class with more than this share needs no finding.
USUAL_SHARE = 2 / 3
# Fewer rows show nothing, and nearly all rows are no choice.
LEAST_ROWS = 5
MOST_SHARE = 0.75


def priority(y: np.ndarray, predicted: Prediction, target: Target) -> Priority | None:
    """None if no cut sets a part of the rows apart."""
    if target.task == "binary":
        return _likeliest(y, predicted, target)
    if target.classes:
        sureness = predicted.values.max(axis=1)
        return _first_rows(sureness, y == predicted.point, THRESHOLDS, SUREST_SHARE)
    numbers = predicted.unrounded
    cuts = np.quantile(numbers, np.linspace(0, 1, 101), method="higher")
    return _first_rows(numbers, y, cuts, HIGHEST_SHARE)


def _likeliest(y: np.ndarray, predicted: Prediction, target: Target) -> Priority | None:
    """About as many rows as there are positive ones; or negative ones, if those are the exception."""
    sought = int(target.y.mean() <= USUAL_SHARE)
    is_wanted = y == sought
    chances = predicted.values[:, sought]
    first = _first_rows(chances, is_wanted, THRESHOLDS, max(is_wanted.mean(), LEAST_SHARE))
    if first is None or not is_wanted.any():
        return None
    label = target.classes[sought]
    found = first.value * first.n_rows / is_wanted.sum()
    gains = _gains(label, chances, is_wanted)
    return first.model_copy(update={"label": label, "found": float(found), "gains": gains})


def _first_rows(
    scores: np.ndarray, outcomes: np.ndarray, cuts: np.ndarray, wanted_share: float
) -> Priority | None:
    """All rows that reach a cut are taken, so that ties are never broken by the rows' order."""
    counts = len(scores) - np.searchsorted(np.sort(scores), cuts)
    usable = np.flatnonzero((counts >= LEAST_ROWS) & (counts <= MOST_SHARE * len(scores)))
    if not len(usable):
        return None
    cut = cuts[usable[np.abs(counts[usable] / len(scores) - wanted_share).argmin()]]
    taken = scores >= cut
    return Priority(
        cut=cut,
        n_rows=taken.sum(),
        share=taken.mean(),
        value=outcomes[taken].mean(),
        overall=outcomes.mean(),
    )


def _gains(label: str, chances: np.ndarray, is_wanted: np.ndarray) -> ClassCurve:
    _, places = np.unique(-chances, return_inverse=True)
    taken = np.r_[0, np.bincount(places).cumsum()] / len(chances)
    found = np.r_[0, np.bincount(places, is_wanted).cumsum()] / is_wanted.sum()
    return thinned_curve(label, taken, found, np.trapezoid(found, taken))


def costing(y: np.ndarray, predicted: Prediction, costs: Costs) -> Costing:
    """The chosen threshold beside one half, and beside using no model."""
    decisions = {
        "chosen": predicted.point == 1,
        "half": predicted.values[:, 1] >= 0.5,
        "everyone": np.ones(len(y), bool),
        "nobody": np.zeros(len(y), bool),
    }
    policies = []
    for name, flagged in decisions.items():
        counts = {"misses": (~flagged[y == 1]).sum(), "false_alarms": flagged[y == 0].sum()}
        cost = row_costs(costs, y, flagged).mean()
        policies.append(Policy.model_validate({"name": name, "cost": cost, **counts}))
    return Costing(miss=costs.miss, false_alarm=costs.false_alarm, policies=policies)
