"""Large, wide and unusual input, and batches, on synthetic tables. One run each, but for `reading`.

python benchmarks/scale.py [CASE ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import REPORTGEN, inspect_ratio, measure, paper

THROUGH_THE_API = """
import sys, tempfile, pandas as pd, reportgen
with tempfile.TemporaryDirectory() as out:
    reportgen.render(reportgen.analyze(pd.read_csv(sys.argv[1]), "y"), out, formats=["pdf"])
"""
OWN_MODEL = """
import sys, time, pandas as pd, reportgen
from sklearn.ensemble import RandomForestClassifier
X = pd.get_dummies(pd.read_csv(sys.argv[1]).assign(y=lambda t: t.y == "c1")); y = X.pop("y")
start = time.perf_counter(); model = RandomForestClassifier().fit(X[:8000], y[:8000]); fitted = time.perf_counter()
reportgen.from_model(model, X[:8000], y[:8000], X[8000:], y[8000:])
print(f"{(time.perf_counter() - fitted) / (fitted - start):.1f} x the model's own fit")
"""


def table(rows, columns=20, classes=2, seed=0):
    """A fifth of the columns are categories, and the first has gaps."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)).round(3)
    signal = X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + X[:, -1] + rng.normal(0, 0.7, rows)
    frame = pd.DataFrame(X).add_prefix("x")
    kinds = {
        name: pd.cut(frame[name], 6, labels=list("abcdef"))
        for name in frame.columns[-(columns // 5) :]
    }
    y = (
        pd.qcut(signal, classes, [f"c{at}" for at in range(classes)])
        if classes
        else signal.round(3)
    )
    return frame.assign(x0=frame.x0.mask(rng.random(rows) < 0.05), **kinds).copy().assign(y=y)


def saved(frame, path):
    frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_excel(
        path, index=False, engine="xlsxwriter"
    )
    return path


def show(name, cost):
    print(
        f"{name:34} {cost.seconds:6.1f} s {cost.megabytes:6.0f} MB  cores {cost.busy:.0%} busy",
        flush=True,
    )
    return cost


def timed(name, frame, scratch, *flags):
    return show(name, paper(saved(frame, scratch / "table.csv"), "y", scratch / name, *flags))


def rows(scratch):
    for count in (1_000, 10_000, 100_000, 1_000_000):
        timed(f"{count} rows", table(count), scratch)


def order_log(rows):
    """The hard kind of table: three columns of texts that are nearly all different."""
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(10**8, size=rows))
    prices = pd.Series(rng.gamma(2, 50, rows).round(4), dtype=object)
    return table(rows, 5).assign(
        order=[f"D{at:08}" for at in rng.permutation(rows)],
        time=pd.Timestamp("2020-01-01") + pd.to_timedelta(seconds, unit="s"),
        price=prices.mask(rng.random(rows) < 0.05, "NA"),
    )


def reading(scratch):
    frames = {f"{count} rows": table(count) for count in (10_000, 100_000, 1_000_000)}
    frames |= {"2000 rows by 730": table(2_000, 730), "a log of 1000000": order_log(1_000_000)}
    for name, frame in frames.items():
        print(f"inspect {name}: {inspect_ratio(saved(frame, scratch / 'table.csv')):.2f} × pandas")


def shapes(scratch):
    timed("2000 rows by 730 columns", table(2_000, 730, classes=0), scratch)
    timed("100 rows, nested", table(100), scratch)
    timed("ten classes, 5000 rows", table(5_000, classes=10), scratch)
    shops = np.random.default_rng(1).integers(5_000, size=20_000)
    timed(
        "5000 categories, 20000 rows",
        table(20_000).assign(shop=[f"{at:x} shop" for at in shops]),
        scratch,
    )
    timed("ID3 and C4.5, 5000 rows", table(5_000), scratch, "--models", "id3,c45")


def uses(scratch):
    new = saved(table(100_000, seed=1).drop(columns="y"), scratch / "new.csv")
    timed("2000 rows", table(2_000), scratch)
    timed("the same, predicting 100000", table(2_000), scratch, "--predict", new)
    for flags in (["md"], ["tex"], ["docx"], ["pdf"], ["pdf", "--pdf-engine", "typst"]):
        name = "render " + " ".join(flags[::2])
        show(
            name,
            measure(
                *REPORTGEN,
                "render",
                scratch / "2000 rows",
                "-o",
                scratch / name,
                "--format",
                *flags,
            ),
        )
    show(
        "2000 rows through the API",
        measure(sys.executable, "-c", THROUGH_THE_API, scratch / "table.csv"),
    )
    cost = show(
        "from_model, 10000 rows",
        measure(sys.executable, "-c", OWN_MODEL, saved(table(10_000), scratch / "own.csv")),
    )
    print(cost.output.strip())


def workbook(scratch):
    path = saved(table(400_000), scratch / "book.xlsx")
    ours = show(
        f"inspect a {path.stat().st_size / 1e6:.0f} MB workbook",
        measure(*REPORTGEN, "inspect", path),
    )
    theirs = measure(
        sys.executable, "-c", f"import pandas; pandas.read_excel({str(path)!r}, engine='calamine')"
    )
    print(f"{ours.seconds / theirs.seconds:.1f} × pandas")


SUMMARY_STUDY = """
[tables.firms]
data = "log.csv"
[tables.firms.summarize]
by = "firm"
columns = { n = "count()", sales = "sum(amount)", spread = "std(amount)", void = "mean(status == 'void')" }
"""
SUMMARY_IN_PANDAS = """
import sys, pandas as pd
log = pd.read_csv(sys.argv[1], parse_dates=["date"]).assign(void=lambda rows: rows.status == "void")
groups = log.groupby("firm")
groups.amount.agg(["size", "sum", "std"]).join(groups.void.mean()).to_csv(sys.argv[2])
"""


def summary(scratch, count=1_000_000):
    rng = np.random.default_rng(0)
    log = {
        "firm": [f"E{at}" for at in rng.integers(300, size=count)],
        "number": rng.integers(10**8, size=count),
        "date": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(1000, size=count), "D"),
        "buyer": [f"B{at:05}" for at in rng.integers(20_000, size=count)],
        "amount": rng.lognormal(8, 1.5, count).round(2),
        "status": rng.choice(["valid", "void"], count, p=[0.9, 0.1]),
    }
    path = saved(pd.DataFrame(log), scratch / "log.csv")
    (scratch / "study.toml").write_text(SUMMARY_STUDY)
    for turn in range(3):
        ours = measure(*REPORTGEN, "run", scratch / "study.toml", "-o", scratch / f"out{turn}")
        theirs = measure(sys.executable, "-c", SUMMARY_IN_PANDAS, path, scratch / "firms.csv")
        print(
            f"summarizing {count} rows: {ours.seconds / theirs.seconds:.2f} × pandas' time, "
            f"{ours.megabytes / theirs.megabytes:.2f} × its memory"
        )


PAIRS_IN_SCIPY = """
import itertools, sys, numpy as np, pandas as pd
from scipy import stats
table = pd.read_csv(sys.argv[1])
is_normal = {name: stats.shapiro(column).pvalue > 0.05 for name, column in table.items()}
rows = []
for a, b in itertools.combinations(table, 2):
    test = stats.pearsonr if is_normal[a] and is_normal[b] else stats.spearmanr
    r, p = test(table[a].to_numpy(), table[b].to_numpy())
    rows.append((a, b, r, p, *np.tanh(np.arctanh(r) + np.array([-1.96, 1.96]) / np.sqrt(len(table) - 3))))
found = pd.DataFrame(rows).sort_values(3)
found["holm"] = (found[3] * np.arange(len(found), 0, -1)).cummax().clip(upper=1)
found.to_csv(sys.argv[2])
"""
MIXED_IN_STATSMODELS = """
import sys, pandas as pd, statsmodels.formula.api as smf
table = pd.read_csv(sys.argv[1])
fit = smf.mixedlm("y ~ a + b + c + arm", table, groups="subject_id").fit()
fit.summary().tables[1].to_csv(sys.argv[2])
"""


def inference(scratch):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(1_000, 100)) + rng.normal(size=(1_000, 1))).add_prefix("x")
    wide.iloc[:, ::2] = np.exp(wide.iloc[:, ::2])
    who = rng.integers(2_000, size=20_000)
    visits = pd.DataFrame(rng.normal(size=(20_000, 3)), columns=["a", "b", "c"])
    visits["arm"] = np.array(["one", "two", "three"])[who % 3]
    visits["y"] = rng.normal(visits.a + rng.normal(size=2_000)[who])
    visits["subject_id"] = [f"S{at}" for at in who]
    cases = [
        ("every pair of 100 columns", wide, PAIRS_IN_SCIPY, ["--kind", "relate"]),
        (
            "a mixed model on 20000 rows",
            visits,
            MIXED_IN_STATSMODELS,
            ["--kind", "regress", "-t", "y"],
        ),
    ]
    for name, frame, script, flags in cases:
        path = saved(frame.round(4), scratch / "table.csv")
        theirs = measure(sys.executable, "-c", script, path, scratch / "found.csv").seconds
        for command in ("analyze", "run"):
            ours = measure(
                *REPORTGEN, command, path, *flags, "-o", scratch / f"{command} {name}"
            ).seconds
            print(f"{command}, {name}: {ours / theirs:.2f} × the script, {ours - theirs:+.1f} s")


def batch(scratch):
    files = [saved(table(300, 10, seed=seed), scratch / f"t{seed}.csv") for seed in range(12)]
    command = [*REPORTGEN, "batch", "--target", "y", "--format", "pdf", "-o"]
    show("a batch of four", measure(*command, scratch / "four", *files[:4]))
    first = show("a batch of twelve", measure(*command, scratch / "twelve", *files))
    again = show("the same again", measure(*command, scratch / "twelve", *files))
    singly = sum(paper(file, "y", scratch / file.stem).seconds for file in files)
    print(
        f"twelve runs take {singly / first.seconds:.2f} × the batch; the rerun {again.seconds / first.seconds:.1%}"
    )


CASES = {
    case.__name__: case
    for case in (rows, reading, shapes, uses, workbook, summary, inference, batch)
}
for case in sys.argv[1:] or CASES:
    with tempfile.TemporaryDirectory() as folder:
        CASES[case](Path(folder))
