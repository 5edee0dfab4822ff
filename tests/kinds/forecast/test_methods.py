"""Each forecasting method against statsmodels' own, or a calculation by hand."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from reportgen.kinds.forecast.portable.backtesting import backtest_of, origins_in
from reportgen.kinds.forecast.portable.box_jenkins import Arima
from reportgen.kinds.forecast.portable.competing import lineup_for
from reportgen.kinds.forecast.portable.forecasting import Lineup
from reportgen.kinds.forecast.portable.simple_methods import grey_outlook
from reportgen.kinds.forecast.portable.smoothing import Smoother, Theta
from reportgen.kinds.forecast.portable.timeline import almanac_of

pytestmark = pytest.mark.filterwarnings("ignore")


def quarterly(n=62, seed=0):
    rng = np.random.default_rng(seed)
    season = rng.normal(0, 0.4, (n // 4 + 1, 4)).cumsum(axis=0).ravel()[:n]
    return 50 + rng.normal(0.4, 1, n).cumsum() + np.resize([4, -1, -5, 2], n) + season


def test_ets_follows_the_textbook_recursion():
    values = quarterly()
    smoother = Smoother(values[:50], 4)
    fitted, outlook = smoother.fitted, smoother.outlook(values, 9)
    alpha, beta, gamma, phi = (outlook.parameters[key] for key in ("alpha", "beta", "gamma", "phi"))
    level = smoother.centre + smoother.scale * fitted["initial_level"]
    slope = smoother.scale * fitted["initial_trend"]
    season = list(smoother.scale * fitted["initial_seasons"])
    points = []
    for value in [*values, *[None] * 9]:
        points.append(level + phi * slope + season[-4])
        error = 0 if value is None else value - points[-1]
        level, slope = level + phi * slope + alpha * error, phi * slope + beta * error
        season.append(season[-4] + gamma * error)
    assert gamma > 0.05
    assert outlook.points == pytest.approx(points[-9:])
    assert outlook.residuals == pytest.approx(values - points[:-9])


def test_ets_fits_as_well_as_statsmodels_on_the_raw_values():
    values = quarterly()
    stock = ExponentialSmoothing(values, "add", True, "add", seasonal_periods=4).fit()
    residuals = Smoother(values, 4).outlook(values, 1).residuals
    assert residuals @ residuals < 1.03 * stock.sse


def test_theta_is_statsmodels_theta():
    rng = np.random.default_rng(1)
    values = 30 + rng.normal(0.5, 1, 150).cumsum() + rng.normal(0, 1.5, 150)
    stock = ThetaModel(pd.Series(values), deseasonalize=False).fit().forecast(8)
    assert Theta(values).outlook(values, 8).points == pytest.approx(stock.to_numpy(), abs=0.1)


@pytest.mark.parametrize("period", [1, 4])
def test_arima_has_the_likelihood_and_the_forecast_of_statsmodels(period):
    values = quarterly(120, seed=3)
    if period == 1:
        shocks = np.random.default_rng(2).normal(size=121)
        values = (0.8 + shocks[1:] + 0.6 * shocks[:-1]).cumsum()
    outlook = Arima(values, period).outlook(values, 6)
    fitted = outlook.parameters
    stock = ARIMA(
        values,
        order=(fitted["p"], fitted["d"], fitted["q"]),
        seasonal_order=(0, 1, 1, 4) if period > 1 else (0, 0, 0, 0),
        trend="t" if fitted["constant"] else "n",
    ).fit()
    theirs = [
        value for name, value in zip(stock.param_names, stock.params, strict=True) if ".L" in name
    ]
    ours = [value for name, value in fitted.items() if name[-1].isdigit()]
    assert ours and ours == pytest.approx(theirs, abs=0.03)
    ahead = stock.get_forecast(6)
    assert outlook.points == pytest.approx(ahead.predicted_mean, abs=0.15)
    assert outlook.growth == pytest.approx(ahead.se_mean / ahead.se_mean[0], rel=0.03)


def test_the_grey_model_is_the_textbook_one():
    values = np.array([2.874, 3.278, 3.337, 3.390, 3.679])
    totals = values.cumsum()
    design = np.column_stack([-(totals[1:] + totals[:-1]) / 2, np.ones(4)])
    a, b = np.linalg.solve(design.T @ design, design.T @ values[1:])
    response = (values[0] - b / a) * np.exp(-a * np.arange(8)) + b / a
    outlook = grey_outlook(values, 3)
    assert (outlook.parameters["a"], outlook.parameters["b"]) == pytest.approx(
        (-0.0372, 3.0654), abs=1e-4
    )
    assert outlook.points == pytest.approx(np.diff(response)[-3:])


@pytest.mark.parametrize(("n", "periods"), [(26, [4]), (40, [2, 3, 4, 5, 6]), (230, [7])])
def test_no_value_after_an_origin_reaches_its_forecast(n, periods):
    rng = np.random.default_rng(n)
    values = quarterly(n) * rng.lognormal(0, 0.05, n)
    origins = origins_in(values, 5, periods[0])[::4]
    # A gap across an origin would be filled from the far side, if anything were.
    values[origins[1] - 2 : origins[1]] = np.nan
    almanac = almanac_of(np.arange(n + 5.0), periods, "year", rng.normal(size=(n + 5, 1)))
    lineup = Lineup(*lineup_for(n, 5, periods, None), 5, None, True)
    before = backtest_of(values, almanac, lineup, origins)
    for row in (0, 1, len(origins) - 1):
        changed = values.copy()
        changed[origins[row] :] = rng.normal(-500, 300, n - origins[row])
        after = backtest_of(changed, almanac, lineup, origins[: row + 2])
        for method, points in after.points.items():
            np.testing.assert_array_equal(points[: row + 1], before.points[method][: row + 1])
            if row + 1 < len(origins):
                assert points[row + 1, 0] != before.points[method][row + 1, 0]
