"""A short run of benchmarks/verdicts.py, whose bounds leave room for its few tables."""

import runpy

import numpy as np
import pytest
from support import PROJECT

SIMULATION = runpy.run_path(str(PROJECT / "benchmarks" / "verdicts.py"))
CASES = ("independent, mixed, 60 rows", "30 subjects", "series, walks of 30", "50 columns")
pytestmark = pytest.mark.slow


def share(name, count):
    return np.mean([SIMULATION["outcome"](name, seed) for seed in range(count)])


@pytest.mark.parametrize("kind", ["relate", "regress"])
@pytest.mark.parametrize("case", CASES)
def test_noise_is_rarely_called_related(kind, case):
    assert share(f"{kind}: {case}", 100) <= 0.11


@pytest.mark.parametrize(
    "name", ["relate: Spearman, subjects", "regress: unequal variance", "regress: series"]
)
def test_intervals_hold_the_truth(name):
    assert 0.89 <= share(name, 150) < 1
