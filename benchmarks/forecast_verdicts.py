"""How often a forecast's verdicts are wrong on noise: python benchmarks/forecast_verdicts.py [SERIES]

Nothing beats the last value on a random walk, or the mean on white noise, and neither has a season.
"""

import sys

import numpy as np
import pandas as pd

import reportgen

# The step, the length, the horizon, whether it is a walk, and the share of gaps.
CASES = {
    "walk, 8 years": ("YS", 8, 3, True, 0),
    "walk, 30 years": ("YS", 30, 5, True, 0),
    "noise, 60 months": ("MS", 60, 12, False, 0),
    "walk, 120 months": ("MS", 120, 12, True, 0),
    "noise, 150 days, gaps": ("D", 150, 7, False, 0.2),
    "walk, 800 days": ("D", 800, 7, True, 0),
}


def outcome(case: str, seed: int) -> dict:
    step, n, horizon, is_walk, gap_share = CASES[case]
    rng = np.random.default_rng(seed)
    shocks = rng.normal(size=n + horizon)
    values = 200 + (shocks.cumsum() if is_walk else shocks)
    table = pd.DataFrame({"time": pd.date_range("1990", periods=n, freq=step), "y": values[:n]})
    table = table.drop(rng.choice(n - 1, int(gap_share * n), replace=False))
    series = reportgen.analyze(table, "y", kind="forecast", horizon=horizon, jobs=1).series[0]
    wrong = "stationary" if is_walk else "wandering"
    return {
        "beats baseline": series.beats_baseline,
        "season": bool(series.shown_seasons),
        "wrong on stationarity": bool(series.stationarity and series.stationarity.verdict == wrong),
        "correlated residuals": bool(series.residuals and series.residuals.p < 0.05),
        "coverage": np.mean((series.lower <= values[n:]) & (values[n:] <= series.upper)),
    }


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for name in CASES:
        shares = pd.DataFrame([outcome(name, seed) for seed in range(count)]).mean()
        print(
            f"{name}:", ", ".join(f"{key} {share:.1%}" for key, share in shares.items()), flush=True
        )
