"""An odd table gives a right paper or a clear refusal."""

import re

import numpy as np
import pandas as pd
import pytest
from support import QUICK, prose, synthetic

import reportgen

BASE, NUMBER, RNG = synthetic(), synthetic("regression"), np.random.default_rng(0)
PAPERS = {
    "a gap marked as maps do": (NUMBER.assign(y=NUMBER.y.mask(NUMBER.index < 3, -1.79e308)), None),
    "one feature": (BASE[["size", "y"]], "beats_baseline"),
    "one category": (BASE[["colour", "y"]], None),
    "an all-missing column and infinities": (
        BASE.assign(gap=np.nan, size=BASE["size"].mask(BASE.index < 4, np.inf)),
        "beats_baseline",
    ),
    "tiny and huge values": (
        NUMBER.assign(size=NUMBER["size"] * 1e-9, age=NUMBER.age * 1e15, y=NUMBER.y * 1e15),
        "beats_baseline",
    ),
    "a tiny target": (NUMBER.assign(y=NUMBER.y * 1e-11), "beats_baseline"),
    "1% positives": (BASE.assign(y=(BASE["size"].rank() > 297).astype(int)), "small_sample"),
    "no split": (
        pd.DataFrame({"x": [0.0] * 199 + [1.0], "y": RNG.normal(size=200)}),
        "tree_without_split",
    ),
    "a perfect fit": (BASE.assign(y=BASE.colour == "green"), "perfect_fit"),
    "a mostly zero target": (NUMBER[:40].assign(y=[0.0] * 38 + [0.5, 2.5]), "small_sample"),
    "ten rows": (NUMBER[:10], "small_sample"),
    "three of a class": (BASE[:12].assign(y=list("aaabbbbbbbbb")), "small_sample"),
    "fifteen classes": (NUMBER.assign(y=pd.qcut(NUMBER.y, 15).astype(str)), None),
    "a date feature": (
        BASE.drop(columns="size").assign(
            born=pd.Timestamp("2020-01-01") + pd.to_timedelta(BASE["size"].round(), "D")
        ),
        "beats_baseline",
    ),
}
REFUSALS = {
    "five rows": (NUMBER[:5], "too few"),
    "no usable feature": (BASE[["y"]].assign(id=range(300), same=1), "No column is left"),
    "200 classes": (BASE.assign(y=[f"kind {at % 200}" for at in range(300)]), "Too many classes"),
    "an identifier as the target": (BASE.assign(y=range(300)), "nothing to predict"),
    "huge values that are too many to be a code": (
        NUMBER.assign(noise=np.r_[BASE.noise[5:], 10.0 ** np.arange(295, 300)]),
        "marks a gap",
    ),
    "an empty target": (BASE.assign(y=np.nan), "blank"),
}


@pytest.mark.parametrize("case", PAPERS)
def test_papers(case):
    table, code = PAPERS[case]
    results = reportgen.analyze(table, "y", **QUICK)
    assert code is None or results.finding(code), results.findings
    for lang in ("zh", "en"):
        assert not re.search(
            r"\b(nan|inf|None)\b",
            prose(results, lang, length="full").replace("“inf”", ""),
        )
    assert len(results.figures()) > 5


@pytest.mark.parametrize("case", REFUSALS)
def test_refusals(case):
    table, message = REFUSALS[case]
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.analyze(table, "y", **QUICK)
