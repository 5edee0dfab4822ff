"""The search itself, on functions whose optimum is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import linprog

from reportgen.kinds.optimize.observed import preferred_place
from reportgen.kinds.optimize.portable.scenario import Dial, Scenario
from reportgen.kinds.optimize.portable.search import best_for_each


def problems(n_dials, gain, shortfalls=()):
    """Two rows of numbers from 0 to 1. The functions take a matrix."""
    names = [f"x{place}" for place in range(n_dials)]
    base = pd.DataFrame(np.random.default_rng(0).random((2, n_dials)).round(3), columns=names)
    gains, *limits = [lambda table, f=f: f(table.to_numpy()) for f in (gain, *shortfalls)]
    return Scenario(base, [Dial(name, 0, 1) for name in names], {}, [gains], limits)


@pytest.mark.parametrize("n_constraints", [0, 2])
def test_hundreds_of_dials_reach_a_linear_optimum(n_constraints):
    rng = np.random.default_rng(1)
    slopes, costs = rng.normal(size=200), rng.random((n_constraints, 200))
    limits = [lambda x, own=own: x @ own - 20 for own in costs]
    scenario = problems(200, lambda x: x @ slopes, limits)
    gains, missed = scenario.score(best_for_each(scenario))
    best = -linprog(-slopes, costs, np.full(n_constraints, 20), bounds=(0, 1)).fun
    assert gains.ravel() == approx(best) and not missed.any()


def test_a_dial_without_effect_keeps_its_own_value():
    scenario = problems(20, lambda x: x[:, 0], [lambda x: x[:, 1] - 0.001])
    found = scenario.table(best_for_each(scenario))
    assert (found.x0 == 1).all() and (found.x1 <= 0.001).all()
    assert found.iloc[:, 2:].equals(scenario.base.iloc[:, 2:])


def test_of_two_dials_that_stand_in_for_each_other_one_is_kept():
    scenario = problems(2, lambda x: 1.0 * (x.max(axis=1) > 0.9))
    found = scenario.table(best_for_each(scenario))
    assert list((found != scenario.base).sum(axis=1)) == [1, 1]


@pytest.mark.parametrize(
    ("measured", "leeway", "place"), [(6, 0, 1), (6, 1, 0), (6, 0.1, 1), (4.9, 1, 1)]
)
def test_a_measured_row_wins_a_tie_or_within_the_leeway(measured, leeway, place):
    """The model is x up to a plateau at 5."""
    ranked = pd.DataFrame({"x": [4.5, 8.0, 6.0], "y": [measured, 4.8, 4.7]})
    model = {"y": lambda table: table.x.clip(upper=5)}
    scenario = Scenario(ranked.head(1), [Dial("x", 0, 10)], model, [lambda table: table.y], [])
    assert preferred_place(scenario, ranked, 5, leeway) == place
