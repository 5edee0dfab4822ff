"""Divides the rows into training and held-out parts, never through a subject or a duplicate."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

from reportgen.errors import quoted, refusal
from reportgen.modeling.metrics import METRICS
from reportgen.modeling.problem import Problem
from reportgen.results import cutoffs
from reportgen.results.data import Split
from reportgen.study import Question
from reportgen.tables.dataset import Dataset

LEAST_ROWS, LEAST_ROWS_FORWARD, LEAST_UNITS = 10, 30, 5
# One to hold out, and two for the folds of the search inside.
LEAST_PER_CLASS = 3
MOST_NESTED_ROWS = 5_000
INNER_FOLDS = 3
SEARCH_ROWS = 20_000
SAMPLED_PER_CLASS = 10

Pair = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Splitter:
    y: np.ndarray
    units: np.ndarray
    classifies: bool
    forward: bool
    seed: int
    subjects: np.ndarray | None = None
    """Those that a forward split must keep apart."""

    def holdout(self, share: float) -> Pair:
        rows = np.arange(len(self.y))
        units, strata = self._units(rows)
        if self.forward:
            return self._pair(rows, *train_test_split(units, test_size=share, shuffle=False))
        strata = strata if self.stratifies(share) else None
        parts = train_test_split(units, test_size=share, random_state=self.seed, stratify=strata)
        return self._pair(rows, *parts)

    def stratifies(self, share: float) -> bool:
        """Only where each class leads two units, and the test set has room for all classes."""
        units, strata = self._units(np.arange(len(self.y)))
        if strata is None:
            return False
        return bool(np.bincount(strata)[strata].min() > 1 and share * len(units) > self.y.max())

    def folds(self, rows: np.ndarray, most: int) -> list[Pair]:
        units, strata = self._units(rows)
        count = self._fold_count(rows, len(units), strata, most)
        shuffled = StratifiedKFold if self.classifies else KFold
        splitter = (
            TimeSeriesSplit(count)
            if self.forward
            else shuffled(count, shuffle=True, random_state=self.seed)
        )
        with warnings.catch_warnings():
            # A rare class may be absent from some folds; the scores allow for that.
            warnings.filterwarnings("ignore", "The least populated class")
            parts = list(splitter.split(units, strata))
        return [self._pair(rows, units[fit], units[check]) for fit, check in parts]

    def sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """About `size` of the rows, with a few of every class among them."""
        if len(rows) <= size:
            return rows
        shuffled = np.random.default_rng(self.seed).permutation(rows)
        codes = range(self.y.max() + 1) if self.classifies else []
        firsts = [shuffled[self.y[shuffled] == code][:SAMPLED_PER_CLASS] for code in codes]
        return np.unique(np.concatenate([shuffled[:size], *firsts]))

    def _fold_count(
        self, rows: np.ndarray, n_units: int, strata: np.ndarray | None, most: int
    ) -> int:
        count = min(most, n_units - self.forward, len(rows) // 3)
        if strata is not None:
            sizes = np.unique(strata, return_counts=True)[1]
            # AUC needs both of two classes in every fold.
            count = min(count, sizes.min() if self.y.max() == 1 else sizes.max())
        return max(int(count), 2)

    def _units(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The distinct units, and the rarest class in each."""
        if not self.classifies or self.forward:
            return np.unique(self.units[rows]), None
        rarest_first = rows[np.argsort(np.bincount(self.y)[self.y[rows]], kind="stable")]
        units, first = np.unique(self.units[rarest_first], return_index=True)
        # Numbered as first seen, so that renaming the classes changes no split.
        return units, pd.factorize(self.y[rarest_first[first]])[0]

    def _pair(self, rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> Pair:
        train, test = (
            rows[np.isin(self.units[rows], first)],
            rows[np.isin(self.units[rows], second)],
        )
        if self.subjects is None:
            return train, test
        # Of the subjects on both sides, half keep their earlier rows, and half their later ones.
        shared = np.intersect1d(self.subjects[train], self.subjects[test])
        shared = np.random.default_rng(self.seed).permutation(shared)
        tested, trained = np.array_split(shared, 2)
        train = train[~np.isin(self.subjects[train], tested)]
        return train, test[~np.isin(self.subjects[test], trained)]


@dataclass(frozen=True)
class Plan:
    splitter: Splitter
    train: np.ndarray
    """The rows of the reported models: all of them under nested cross-validation."""
    held_out: list[Pair]
    """The one training and test set, or the outer folds."""
    search_rows: np.ndarray
    folds: list[Pair]
    record: Split

    @property
    def nested(self) -> bool:
        return self.record.scheme == "nested"


def make_plan(dataset: Dataset, problem: Problem, question: Question) -> Plan:
    forward = dataset.unit_kind == "time"
    apart = dataset.subjects if dataset.subjects_apart else None
    splitter = Splitter(dataset.y, dataset.units, problem.classifies, forward, question.seed, apart)
    _check_size(dataset)
    nested_for = None if forward else _shortage(dataset)
    everything = np.arange(len(dataset.y))
    if nested_for:
        held_out, train = splitter.folds(everything, question.folds), everything
    else:
        held_out = [splitter.holdout(question.test_size)]
        train = held_out[0][0]
    _check_parts(held_out)
    search_rows = splitter.sample(train, SEARCH_ROWS)
    folds = splitter.folds(search_rows, question.folds)
    _check_parts(folds)
    check_classes(dataset, problem, [*held_out, *folds])
    record = Split(
        scheme="nested" if nested_for else "holdout",
        too_few=nested_for,
        unit=dataset.unit_kind,
        subjects_apart=dataset.subjects_apart,
        n_units=len(np.unique(dataset.units)),
        n_train=len(train),
        n_test=sum(len(test) for _, test in held_out),
        n_search=len(search_rows),
        most_search_rows=SEARCH_ROWS,
        test_size=question.test_size,
        stratified=splitter.stratifies(question.test_size),
        folds=len(folds),
        outer_folds=len(held_out) if nested_for else 0,
        inner_folds=INNER_FOLDS if nested_for else 0,
        seed=question.seed,
    )
    return Plan(splitter, train, held_out, search_rows, folds, record)


def _check_parts(pairs: list[Pair]) -> None:
    if any(len(rows) == 0 for pair in pairs for rows in pair):
        raise refusal(
            "Too few rows are left to test later rows of other subjects. Use fewer --folds, or only "
            "one of --group and --time.",
            "样本不足以同时按时间向前划分并隔开各个体。请减小 --folds，或只使用 --group 与 --time 之一。",
        )


def _units_per_class(dataset: Dataset) -> dict[str, int]:
    classes = enumerate(dataset.target.classes)
    return {label: len(np.unique(dataset.units[dataset.y == code])) for code, label in classes}


def _shortage(dataset: Dataset) -> str | None:
    if len(dataset.y) < cutoffs.SMALL_SAMPLE_ROWS:
        return "rows"
    if len(dataset.y) > MOST_NESTED_ROWS:
        return None
    if dataset.units.max() + 1 < cutoffs.SMALL_SAMPLE_SUBJECTS:
        return "units"
    rarest = min(_units_per_class(dataset).values()) if dataset.target.task == "binary" else np.inf
    return "class" if rarest < cutoffs.SMALL_SAMPLE_POSITIVES else None


def _check_size(dataset: Dataset) -> None:
    n_rows, n_units = len(dataset.y), len(np.unique(dataset.units))
    least = LEAST_ROWS_FORWARD if dataset.unit_kind == "time" else LEAST_ROWS
    if n_rows < least:
        raise refusal(
            f"{n_rows} labelled rows are too few to train and check a model; {least} are needed.",
            f"有标签的样本只有 {n_rows} 行，不足以训练并检验模型，至少需要 {least} 行。",
        )
    if n_units < LEAST_UNITS:
        raise refusal(
            f"The rows form only {n_units} separate subjects, times or distinct rows, and a split "
            f"needs {LEAST_UNITS}. Check --group and --time.",
            f"样本只来自 {n_units} 个不同的个体、时点或不重复的行，划分至少需要 {LEAST_UNITS} 个。"
            "请检查 --group 与 --time。",
        )
    if rare := [label for label, n in _units_per_class(dataset).items() if n < LEAST_PER_CLASS]:
        name = dataset.target.name
        raise refusal(
            f"The class {quoted(rare)} of “{name}” has under {LEAST_PER_CLASS} separate rows, too "
            "few to split. In a study file (reportgen init), merge it with `relabel` or remove it "
            "with `filter`; for a number, --task regression also works.",
            f"“{name}”的类别 {quoted(rare)} 不足 {LEAST_PER_CLASS} 个独立样本，无法划分。可在研究文件"
            "（reportgen init）中用 relabel 合并或用 filter 剔除；数值目标也可用 --task regression。",
        )


def check_classes(dataset: Dataset, problem: Problem, pairs: list[Pair]) -> None:
    ranks = not METRICS[problem.metric].on_labels
    parts = [rows for fit, check in pairs for rows in ([fit, check] if ranks else [fit])]
    if problem.classifies and any(np.ptp(dataset.y[rows]) == 0 for rows in parts):
        raise refusal(
            f"A part of the split holds only one class of “{dataset.target.name}”, because a class "
            "lies in few subjects or in one period. Use fewer --folds, or --metric accuracy.",
            f"划分后有一部分只含“{dataset.target.name}”的一个类别，原因是某类集中在少数个体或某一时段。"
            "请减小 --folds，或改用 --metric accuracy。",
        )
