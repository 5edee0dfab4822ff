"""How often the verdict against the baseline is wrong, and how often the 95% intervals are right.

    python benchmarks/significance.py [TABLES [MODELS]]

Each synthetic table goes through the product's own split, search, choice of model and evaluation.
An interval is right if it holds the value that 20,000 fresh rows of the same process give.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

from reportgen.errors import InputError
from reportgen.kinds.predict.analysis import held_out_predictions, make_experiment
from reportgen.kinds.predict.data.dataset import load_dataset
from reportgen.kinds.predict.evaluate.evaluation import evaluate
from reportgen.kinds.predict.explain.rule_intervals import mean_interval
from reportgen.kinds.predict.records.cutoffs import BASELINE_LEVEL
from reportgen.kinds.predict.search.choosing import best_of
from reportgen.kinds.predict.search.training import train_models
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.running.run import Run

SUBJECT_ROWS, MEMORY, FEATURES, FRESH_ROWS = 10, 0.9, 4, 20_000
ROWS = {"independent": 300, "30 subjects": 30 * SUBJECT_ROWS, "time": 600}
SETTINGS = {"independent": {}, "30 subjects": {"group": "who"}, "time": {"time": "when"}}
# The rare class has 7% of the rows.
CUTS = {"binary": 0, "rare class": 1.48}
# The first feature's share of the variance behind the target.
NONE, WEAK, CLEAR = 0.0, 0.1, 0.4


def series(kind, rng, n_rows):
    """Standard normal values: independent, 70% fixed per subject, or autoregressive."""
    values = rng.normal(size=n_rows + 100)
    if kind == "time":
        return lfilter([np.sqrt(1 - MEMORY**2)], [1, -MEMORY], values)[100:]
    if kind == "30 subjects":
        own = rng.normal(size=n_rows // SUBJECT_ROWS).repeat(SUBJECT_ROWS)
        return np.sqrt(0.7) * own + np.sqrt(0.3) * values[100:]
    return values[100:]


def table(kind, task, effect, rng, n_rows):
    X = pd.DataFrame({f"x{at}": series(kind, rng, n_rows) for at in range(FEATURES)})
    y = np.sqrt(effect) * X.x0 + np.sqrt(1 - effect) * series(kind, rng, n_rows)
    if task == "ordinal":
        y = (y + 3).round().clip(1, 5)
    return X.assign(y=(y > CUTS[task]).astype(int) if task in CUTS else y)


def trial(kind, task, effect, models, seed):
    """Whether the verdict is "better", and whether the score's and a rule's interval are right."""
    rng, rows = np.random.default_rng([seed, int(effect * 100)]), np.arange(ROWS[kind])
    labels = {"30 subjects": {"who": rows // SUBJECT_ROWS}, "time": {"when": rows}}.get(kind, {})
    data = table(kind, task, effect, rng, len(rows)).assign(**labels)
    settings = SETTINGS[kind] | ({"task": task} if task == "ordinal" else {})
    question = PredictQuestion(data=data, target="y", models=models, seed=seed, **settings)
    with Run() as run, threadpool_limits(1):
        try:
            experiment = make_experiment(load_dataset(question), question)
        except InputError:
            return [np.nan] * 3  # A stretch of time with one class only.
        trained = train_models(experiment, run)
        order = best_of(trained, experiment.problem)
        found = evaluate(
            held_out_predictions(
                experiment, [trained[name] for name in order], trained["baseline"]
            ),
            None,
        )
        fresh, problem = table(kind, task, effect, rng, FRESH_ROWS), experiment.problem
        y, X = fresh.pop("y").to_numpy(), fresh.to_numpy()
        fitted = trained[order[0]].held_out.models
        truth = np.mean([problem.score(y, model.predict(X)) for model in fitted])
    interval = found.intervals[problem.metric]
    # A rule fixed beforehand: one that a tree picks is optimistic on the rows that it was picked on.
    members = np.flatnonzero(data.x0 > 0)
    low, high = mean_interval(experiment.dataset, members, experiment.dataset.y[members])
    return [
        found.baseline_p < BASELINE_LEVEL,
        interval.low <= truth <= interval.high,
        np.nan if low is None else low <= y[X[:, 0] > 0].mean() <= high,
    ]


def main(count="400", models="linear,tree", tasks="binary,regression,ordinal,rare class"):
    print(f"{count} noise tables and half as many with each effect; models: {models}\n")
    print("| rows | target | false positives | power, weak | power, clear | scores | rules |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor() as pool:

        def rates(kind, task, effect, count):
            outcomes = pool.map(
                partial(trial, kind, task, effect, models), range(count), chunksize=8
            )
            return np.nanmean(np.array(list(outcomes), float), axis=0)

        for kind in ROWS:
            for task in tasks.split(","):
                if task == "rare class" and kind != "independent":
                    continue
                noise = rates(kind, task, NONE, int(count))
                weak, clear = (rates(kind, task, own, int(count) // 2) for own in (WEAK, CLEAR))
                shares = [noise[0], weak[0], clear[0], *((weak + clear) / 2)[1:]]
                cells = " | ".join(f"{share:.1%}" for share in shares)
                print(f"| {kind} | {task} | {cells} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
