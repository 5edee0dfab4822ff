"""How often relate and regress call noise related, and how often their 95% intervals hold the truth.

python benchmarks/verdicts.py [TABLES_PER_CASE] [part of a case's name]
"""

import sys

import numpy as np
import pandas as pd
from loky import get_reusable_executor
from scipy import signal, special, stats

import reportgen
from reportgen.errors import InputError

NOISE = {}
COVERAGE = {}


def columns(rng, n, count, draw=None):
    draw = draw or rng.normal
    return pd.DataFrame({f"x{at}": draw(size=n) for at in range(count)})


def mixed(rng, n, count):
    """Normal, skewed, mostly zero, graded and categorical columns in turn."""
    makers = [
        lambda: rng.normal(size=n),
        lambda: rng.lognormal(size=n),
        lambda: rng.poisson(0.4, n),
        lambda: rng.choice(["no", "yes"], n, p=[0.75, 0.25]),
        lambda: rng.choice(["east", "west", "north", "south"], n, p=[0.4, 0.3, 0.2, 0.1]),
    ]
    return pd.DataFrame({f"x{at}": makers[at % 5]() for at in range(count)})


def subjects(rng, count, most=12, slopes=False):
    """Each subject has its own level of everything, and from 2 to `most` rows."""
    who = np.repeat(np.arange(count), rng.integers(2, most + 1, count))

    def clustered():
        return 1.5 * rng.normal(size=count)[who] + rng.normal(size=len(who))

    table = pd.DataFrame({"subject_id": [f"S{at:03}" for at in who], "x0": clustered()})
    table["fixed"] = rng.normal(size=count)[who]
    table["arm"] = rng.permutation(np.arange(count) % 2)[who].astype(bool)
    table["state"] = pd.cut(clustered(), [-99, -1, 1, 99], labels=["low", "mid", "high"]).astype(
        str
    )
    table["y"] = clustered() + slopes * rng.normal(size=count)[who] * table.x0
    return table


def series(rng, n, shape, named=True):
    t = np.arange(n)
    makers = {
        "walks": lambda: (rng.normal(size=n) + rng.normal(0, 0.3)).cumsum(),
        "totals": lambda: rng.gamma(2, size=n).cumsum(),
        "lines": lambda: rng.choice([-1, 1]) * 6 * t / n + rng.normal(size=n),
        "AR": lambda: 3 * t / n + signal.lfilter([1], [1, -0.8], rng.normal(size=n)),
        "growth": lambda: np.exp((rng.normal(0.06, 0.04, n)).cumsum()),
    }
    table = pd.DataFrame({name: makers[shape]() for name in ("y", "x0", "x1")})
    return table.assign(year=1900 + t) if named else table


def panel(rng, count, n):
    parts = [series(rng, n, "AR").assign(city=f"C{at:02}") for at in range(count)]
    return pd.concat(parts, ignore_index=True)


def with_y(table, y):
    return table.assign(y=y)


def as_class(table):
    return table.assign(y=np.where(table.y > table.y.median(), "yes", "no"))


def as_count(table, rng):
    return table.assign(y=rng.poisson(np.exp(0.5 + 0.7 * stats.zscore(table.y))))


for kind in ("relate", "regress"):
    cases = {
        "independent, 20 rows": lambda rng: with_y(columns(rng, 20, 1), rng.normal(size=20)),
        "independent, mixed, 60 rows": lambda rng: with_y(
            mixed(rng, 60, 5), rng.lognormal(size=60)
        ),
        "independent, two classes": lambda rng: as_class(
            with_y(mixed(rng, 100, 5), rng.random(100))
        ),
        "independent, counts": lambda rng: with_y(
            mixed(rng, 80, 5), rng.negative_binomial(1, 0.2, 80)
        ),
        "50 columns": lambda rng: with_y(mixed(rng, 200, 50), rng.normal(size=200)),
        "50 columns, two classes": lambda rng: as_class(
            with_y(columns(rng, 300, 50), rng.random(300))
        ),
        "10 subjects": lambda rng: subjects(rng, 10),
        "30 subjects": lambda rng: subjects(rng, 30),
        "30 subjects, own slopes": lambda rng: subjects(rng, 30, slopes=True),
        "30 subjects, two classes": lambda rng: as_class(subjects(rng, 30)),
        "30 subjects, counts": lambda rng: as_count(subjects(rng, 30), rng),
        "series, walks of 30": lambda rng: series(rng, 30, "walks"),
        "series, walks of 120": lambda rng: series(rng, 120, "walks"),
        "series, walks without a time": lambda rng: series(rng, 60, "walks", named=False),
        "series, lines of 15": lambda rng: series(rng, 15, "lines"),
        "series, lines of 60": lambda rng: series(rng, 60, "lines"),
        "series, lines without a time": lambda rng: series(rng, 60, "lines", named=False),
        "series, AR of 60": lambda rng: series(rng, 60, "AR"),
        "series, growth of 40": lambda rng: series(rng, 40, "growth"),
        "series, running totals of 40": lambda rng: series(rng, 40, "totals"),
        "series, counts of 80": lambda rng: as_count(series(rng, 80, "AR"), rng),
        "series of 4 cities": lambda rng: panel(rng, 4, 25),
        "series of 20 cities": lambda rng: panel(rng, 20, 15),
    }
    for name, make in cases.items():
        NOISE[f"{kind}: {name}"] = make, {"kind": kind, "target": "y"}
NOISE["relate: 50 columns, all pairs"] = lambda rng: mixed(rng, 100, 50), {"kind": "relate"}
NOISE["relate: 50 normal columns, all pairs"] = lambda rng: columns(rng, 60, 50), {"kind": "relate"}
NOISE["regress: 50 columns, selected"] = (
    lambda rng: with_y(columns(rng, 40, 50), rng.normal(size=40)),
    {"kind": "regress", "target": "y", "select": True},
)
NOISE["regress: shapes of 12 points"] = (
    lambda rng: with_y(columns(rng, 12, 1, rng.uniform), rng.normal(5, 1, 12)),
    {"kind": "regress", "target": "y", "curve": "auto"},
)


def pair(rng, n, r):
    x = rng.normal(size=n)
    return pd.DataFrame({"x0": x, "y": r * x + np.sqrt(1 - r * r) * rng.normal(size=n)})


def grouped(rng, n, shifts, transform=lambda values: values):
    which = np.arange(n) % len(shifts)
    table = pd.DataFrame({"x0": np.array(list("abcd"))[which]})
    return with_y(table, transform(np.array(shifts)[which] + rng.normal(size=n))).sample(
        frac=1, random_state=0
    )


def crossed(rng, n):
    a = rng.random(n) < 0.5
    b = a ^ (rng.random(n) < 0.35)
    return pd.DataFrame({"x0": np.where(a, "p", "q"), "y": np.where(b, "yes", "no")})


def related_subjects(rng):
    who = np.repeat(np.arange(30), 6)
    table = 0.8 * pair(rng, 30, 0.5).iloc[who].reset_index(drop=True) + 0.6 * pair(rng, 180, 0.5)
    return table.assign(subject_id=[f"S{at:03}" for at in who])


def spearman_of(r):
    return 6 / np.pi * np.arcsin(r / 2)


def effect(name, make, truth, **settings):
    COVERAGE[f"relate: {name}"] = make, {"kind": "relate", "target": "y", **settings}, truth


effect("Pearson", lambda rng: pair(rng, 40, 0.5), 0.5, test="pearson")
effect("Spearman", lambda rng: np.exp(pair(rng, 40, 0.5)), spearman_of(0.5))
effect("Kendall", lambda rng: pair(rng, 40, 0.5), 1 / 3, test="kendall")
effect("Spearman, subjects", related_subjects, spearman_of(0.5), test="spearman")
effect("Cohen's d", lambda rng: grouped(rng, 60, [0.6, 0]), 0.6, test="welch")
effect(
    "Cliff's δ",
    lambda rng: grouped(rng, 50, [0.6, 0], np.exp),
    2 * special.ndtr(0.6 / 2**0.5) - 1,
    test="mann_whitney",
)
effect("η²", lambda rng: grouped(rng, 90, [0, 0.5, 1]), 1 / 7, test="welch")
effect("Cramér's V", lambda rng: crossed(rng, 120), 0.3)
effect(
    "paired d",
    lambda rng: pair(rng, 30, 0.5) + np.array([0, 0.5]),
    0.5,
    paired=True,
    test="paired_t",
)


def slope(name, make, truth, **settings):
    COVERAGE[f"regress: {name}"] = make, {"kind": "regress", "target": "y", **settings}, truth


def responding(rng, n, response):
    table = columns(rng, n, 2)
    return with_y(table, response(0.5 * table.x0.to_numpy()))


def plus_slope(table):
    return table.assign(y=table.y + 0.5 * table.x0)


def curve(rng):
    x = rng.uniform(0, 4, 25)
    return pd.DataFrame({"x0": x, "y": 3 * np.exp(0.5 * x) + rng.normal(size=25)})


slope("linear", lambda rng: responding(rng, 30, rng.normal), 0.5)
slope(
    "unequal variance",
    lambda rng: responding(rng, 150, lambda eta: rng.normal(eta, 0.2 + 2 * abs(eta))),
    0.5,
)
slope(
    "logistic",
    lambda rng: responding(rng, 200, lambda eta: rng.binomial(1, special.expit(eta))),
    0.5,
)
slope(
    "ordinal",
    lambda rng: responding(rng, 200, lambda eta: 1 + np.digitize(rng.logistic(eta), [-1, 0, 1])),
    0.5,
)
slope("Poisson", lambda rng: responding(rng, 100, lambda eta: rng.poisson(np.exp(0.5 + eta))), 0.5)
slope(
    "overdispersed",
    lambda rng: responding(
        rng, 100, lambda eta: rng.poisson(np.exp(1 + eta) * rng.gamma(1, 1, 100))
    ),
    0.5,
)
slope("random intercept", lambda rng: plus_slope(subjects(rng, 20)), 0.5)
slope("subjects' own slopes", lambda rng: plus_slope(subjects(rng, 30, slopes=True)), 0.5)
slope("series", lambda rng: plus_slope(series(rng, 60, "AR")), 0.5)
slope("curve", curve, 0.5, curve="a * exp(b * x0)")


def outcome(name, seed):
    """True for a false finding, or for an interval that holds; None for a refusal."""
    make, settings, *truth = NOISE.get(name) or COVERAGE[name]
    try:
        answer = reportgen.analyze(make(np.random.default_rng(seed)), jobs=1, **settings).questions[
            0
        ]
    except InputError:
        return None
    if not truth:
        return bool(answer.finding("relations_found", "terms_found", "jointly_related"))
    found = (
        answer.tests
        if answer.kind == "relate"
        else [item for item in answer.coefficients if item.term in ("x0", "b")]
    )
    # A test without an interval counts as a miss.
    return found[0].low is not None and found[0].low <= truth[0] <= found[0].high


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000
    pool = get_reusable_executor(env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    for name in (*NOISE, *COVERAGE):
        if not any(part in name for part in sys.argv[2:] or [""]):
            continue
        outcomes = list(pool.map(outcome, [name] * count, range(count), chunksize=10))
        answered = [item for item in outcomes if item is not None]
        what = "related" if name in NOISE else "covered"
        print(f"{name:45} {what} in {np.mean(answered):6.1%} of {len(answered)}", flush=True)
