"""The steps of a clustering: try each count, choose one, divide, check and describe."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.kinds.cluster.describing import compare, compared_rows, components, merges, profiles
from reportgen.kinds.cluster.planning import Plan
from reportgen.kinds.cluster.portable.evidence import Method, merits, resampled, tested_samples
from reportgen.kinds.cluster.portable.partition import (
    by_size,
    drawn_rows,
    k_means,
    nearest_centre,
    stays,
    ward,
    within_share,
)
from reportgen.kinds.cluster.portable.space import Space, in_content_order, space_of
from reportgen.kinds.cluster.portable.structure import gaps
from reportgen.kinds.cluster.records import (
    LEAST_SUBJECTS,
    NEAR_SDS,
    REAL_SDS,
    SILHOUETTE_TIE,
    SURE_SHARE,
    TESTED_ROWS,
    TRIED_ROWS,
    ClusterAnswer,
    Disturbance,
    Grouping,
    Trial,
)
from reportgen.kinds.cluster.rules import rules_for
from reportgen.portable.columns import subject_numbers
from reportgen.running.run import Run

METHODS: dict[str, Method] = {"kmeans": k_means, "ward": ward}
MOST_CLUSTERS = 8
ROWS_PER_CLUSTER = 4
SUBSAMPLES = 20
NOISE_LEVELS = (0.05, 0.1, 0.2)
NOISE_REPEATS = 5
# So many of the most telling features are left out in turn.
LEFT_OUT_FEATURES = 3


@dataclass(frozen=True)
class Rows:
    """One group's rows in their content's order, as a table and as points."""

    table: pd.DataFrame
    space: Space
    points: np.ndarray
    units: np.ndarray
    """Rows with the same number are one subject's."""


def analyse(plan: Plan, run: Run) -> ClusterAnswer:
    """Each value of `by` is scaled and clustered on its own."""
    items, question = plan.items, plan.question
    answers = pd.DataFrame({"cluster": None, "certainty": None}, items.frame.index, dtype=object)
    groupings = []
    for value, table in plan.tables.items():
        rows = _rows(plan, table)
        grouping, labels, certainty = _grouping(plan, value, rows, run)
        names = np.array([cluster.label for cluster in grouping.clusters], object)
        answers.loc[rows.table.index] = np.column_stack([names[labels], certainty])
        groupings.append(grouping)
    return ClusterAnswer(
        **items.shared_fields(question),
        k=None if items.examined.by else groupings[0].k,
        is_k_stated=question.k is not None,
        method=question.method,
        tames_tails=question.long_tails == "log",
        seed=question.seed,
        scales=items.scales(),
        groupings=groupings,
        skipped=plan.skipped,
        cluster=answers["cluster"].where(answers["cluster"].notna(), None).tolist(),
        certainty=answers["certainty"].where(answers["certainty"].notna(), None).tolist(),
    )


def _rows(plan: Plan, table: pd.DataFrame) -> Rows:
    scales = plan.items.scales()
    table = in_content_order(table, scales)
    space = space_of(table, scales, plan.question.long_tails == "log")
    units = np.arange(len(table))
    group = plan.items.examined.group
    if group is not None:
        subjects = subject_numbers(plan.items.frame.loc[table.index, group])
        units = subjects if subjects.max() + 1 >= LEAST_SUBJECTS else units
    return Rows(table, space, space.points(), units)


def _grouping(
    plan: Plan, by: str | None, rows: Rows, run: Run
) -> tuple[Grouping, np.ndarray, np.ndarray]:
    """The record, and each row's cluster and certainty."""
    question, items = plan.question, plan.items
    divide, seed = METHODS[question.method], question.seed
    tried = drawn_rows(len(rows.points), TRIED_ROWS, seed)
    n_tested = min(len(np.unique(rows.units)), TESTED_ROWS)
    trials = _trials(plan, rows, tried, n_tested, run)
    k = question.k or _best_count(trials)
    labels = by_size(divide(rows.points, k, seed))

    names = [f"{by}-{number}" if by else str(number) for number in range(1, labels.max() + 2)]
    described = _in_own_units(plan, rows.table)
    own_space = space_of(described, items.scales(), question.long_tails == "log")
    compared = compared_rows(labels)
    clusters, between = profiles(described, labels, names, own_space, compared)
    kept = _kept_in_subsamples(rows, labels, tried, divide)
    positions = items.frame.index.get_indexer(rows.table.index)
    known = None if items.known is None else items.frame.loc[rows.table.index, items.known]
    numbers = [
        name for name, levels in zip(rows.space.names, rows.space.levels, strict=True) if not levels
    ]
    n_gaps = rows.table.isna().sum()
    grouping = Grouping(
        by=by,
        n_rows=len(labels),
        features=list(rows.table),
        logged=[name for name in rows.table if name in rows.space.logged],
        n_filled=n_gaps[numbers].sum(),
        category_gaps=n_gaps[n_gaps > 0].drop(numbers, errors="ignore").to_dict(),
        k=k,
        trials=trials,
        n_tried=len(tried),
        n_tested=n_tested,
        tests_subjects=rows.units.max() + 1 < len(labels),
        clusters=clusters,
        between=between,
        between_omits_tiny=not compared.all(),
        rules=rules_for(described, labels, names, items.scales(), items.examined.prepared.clock),
        components=components(rows.space, rows.points, labels, list(rows.table)),
        merges=merges(rows.points, labels, positions, seed),
        disturbances=[
            Disturbance(kind="subsample", kept=kept.mean()),
            *_disturbances(plan, rows, labels, tried),
        ],
        unsure=np.sort(positions[kept < SURE_SHARE]).tolist(),
        comparison=None if known is None else compare(known, labels),
    )
    return grouping, labels, kept.round(2)


def _trials(plan: Plan, rows: Rows, tried: np.ndarray, n_tested: int, run: Run) -> list[Trial]:
    question = plan.question
    points, units = rows.points[tried], rows.units[tried]
    n_different = len(np.unique(points, axis=0))
    most = min(MOST_CLUSTERS, n_tested // ROWS_PER_CLUSTER, n_different - 1)
    counts = sorted({2, *range(2, most + 1), question.k or 2})
    samples = tested_samples(rows.space, rows.units, n_tested, question.seed)
    against_cloud = run.start(gaps, samples, counts, REAL_SDS)
    divide = METHODS[question.method]
    measured = run.map(merits, [(points, units, divide, k, question.seed) for k in counts])
    trials = []
    for k, own, gap, sds in zip(counts, measured, *against_cloud.result(), strict=True):
        trials.append(Trial(k=k, gap=gap, gap_sds=sds, backed_by=None, **own))
    return [trial.model_copy(update={"backed_by": _backing(trial, trials)}) for trial in trials]


def _backing(trial: Trial, trials: list[Trial]) -> int | None:
    """For a count that just misses the test: a larger one that passes, though it divides worse.

    That one owes its gap to these clusters, and would otherwise be chosen for slicing them.
    """
    if trial.is_real or trial.gap_sds < NEAR_SDS:
        return None
    for other in trials:
        is_worse = other.gap < trial.gap and other.silhouette < trial.silhouette - SILHOUETTE_TIE
        if other.k > trial.k and other.is_real and is_worse:
            return other.k
    return None


def _best_count(trials: list[Trial]) -> int:
    """Of those that tie for the best silhouette: the tightest real count, or else the fewest."""
    real = [trial for trial in trials if trial.is_real]
    candidates = real or trials
    highest = max(trial.silhouette for trial in candidates)
    tied = [trial for trial in candidates if trial.silhouette >= highest - SILHOUETTE_TIE]
    return max(tied, key=lambda trial: trial.gap).k if real else tied[0].k


def _in_own_units(plan: Plan, table: pd.DataFrame) -> pd.DataFrame:
    """Profiles and rules are of a composition's parts, which a reader can look up, not of log-ratios."""
    composition = plan.items.facts.preparation.composition
    parts = {ratio: part for part, ratio in composition.made.items()} if composition else {}
    return plan.items.frame.loc[table.index, [parts.get(name, name) for name in table]]


def _kept_in_subsamples(
    rows: Rows, labels: np.ndarray, tried: np.ndarray, divide: Method
) -> np.ndarray:
    """Per row, the share of the subsamples whose clusters keep it where it is."""
    points = rows.points[tried]
    kept = np.zeros(len(labels))
    for division in resampled(points, rows.units[tried], divide, labels.max() + 1, SUBSAMPLES):
        everyone = nearest_centre(rows.points, points, division)
        everyone[tried] = division
        kept += stays(labels, everyone)
    return kept / SUBSAMPLES


def _disturbances(
    plan: Plan, rows: Rows, labels: np.ndarray, tried: np.ndarray
) -> list[Disturbance]:
    """Another method, noise, and each of the most telling features left out."""
    question, space = plan.question, rows.space
    values, labels, k = space.values[tried], labels[tried], labels.max() + 1

    def kept(changed: np.ndarray, method: str = question.method) -> float:
        others = METHODS[method](space.points(changed), k, question.seed, starts=10)
        return float(stays(labels, others).mean())

    other = "ward" if question.method == "kmeans" else "kmeans"
    found = [Disturbance(kind="method", kept=kept(values, other))]
    rng = np.random.default_rng(question.seed)
    spreads = np.where([bool(levels) for levels in space.levels], 0, values.std(axis=0))
    for level in NOISE_LEVELS if spreads.any() else ():
        noises = level * spreads * rng.standard_normal((NOISE_REPEATS, *values.shape))
        shares = [kept(values + noise) for noise in noises]
        found.append(Disturbance(kind="noise", level=level, kept=float(np.mean(shares))))

    within = [
        within_share(space.only(place).points()[tried], labels) for place in range(len(space.names))
    ]
    for place in np.argsort(within, kind="stable")[:LEFT_OUT_FEATURES] if len(within) > 1 else ():
        without = values.copy()
        without[:, place] = 0
        found.append(Disturbance(kind="without", feature=space.names[place], kept=kept(without)))
    return found
