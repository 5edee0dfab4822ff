"""The settings that were really tried, and when one of them is a better answer than the search's."""

import numpy as np
import pandas as pd

from reportgen.kinds.optimize.planning import Plan
from reportgen.kinds.optimize.portable.scenario import Scenario, is_no_worse


def ranked_rows(plan: Plan, scenario: Scenario) -> pd.DataFrame:
    """The rows with the held inputs that meet the ranges and the constraints, the best first.

    Each model's name stands for its actual values, of which a probability has none.
    """
    if any(model.is_probability for model in plan.models.values()):
        return plan.frame.head(0)
    actual = {name: plan.frame[model.prepared.target] for name, model in plan.models.items()}
    table = plan.frame.assign(**actual)
    gains, missed = scenario.judge(table)
    is_allowed = (missed == 0) & ~np.isnan(scenario.positions(table)).any(axis=1)
    is_allowed &= table[list(actual)].notna().all(axis=1).to_numpy()
    for name in plan.held:
        is_allowed &= (table[name] == plan.base[name].iloc[0]).to_numpy()
    return table[is_allowed].iloc[np.argsort(-gains[is_allowed, 0], kind="stable")]


def preferred_place(
    scenario: Scenario, ranked: pd.DataFrame, found: float, leeway: float
) -> int | None:
    """The place of the best measured row whose predicted gain ties with the one that was found.

    The very best row may fall short by `leeway`, if it was measured to be at least as good.
    Without that bound, the luckiest row of a noisy table would always win.
    """
    if ranked.empty:
        return None
    gains, missed = scenario.score(scenario.positions(ranked)[None])
    predicted = gains[0, :, 0]
    measured, _ = scenario.judge(ranked.head(1))
    if is_no_worse(measured[0, 0], found):
        predicted[0] += leeway
    places = np.flatnonzero(is_no_worse(predicted, found) & (missed[0] == 0))
    return int(places[0]) if len(places) else None
