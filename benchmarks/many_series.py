"""Time, memory and the paper's length for many daily series: python benchmarks/many_series.py"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import REPORTGEN, measure

N_DAYS = 730


def sales(n_series: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    days = pd.date_range("2023", periods=N_DAYS)
    parts = []
    for number in range(n_series):
        week = rng.lognormal(0, 0.2, 7)[days.day_of_week]
        level = rng.lognormal(2, 1.5) * np.exp(rng.normal(0, 0.02, N_DAYS).cumsum())
        counts = rng.poisson(level * week)
        parts.append(pd.DataFrame({"day": days, "item": f"item {number}", "sales": counts}))
    return pd.concat(parts)


if __name__ == "__main__":
    for count in (20, 200):
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, "sales.csv"), Path(folder, "out")
            sales(count).to_csv(path, index=False)
            flags = "--kind forecast --target sales --by item --horizon 7 --lang en --format md"
            cost = measure(*REPORTGEN, "run", path, "-o", out, *flags.split())
            n_done = len(json.loads((out / "results.json").read_text("utf-8"))["series"])
            n_words = len((out / "en" / "paper.md").read_text("utf-8").split())
            print(
                f"{n_done} series: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB, {n_words} words"
            )
