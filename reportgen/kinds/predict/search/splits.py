"""Divides the rows into training and held-out parts, never through a subject or a duplicate."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import quoted, refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.models.metrics import METRICS
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import ForwardSplitter, Pair, Splitter
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.data import Split
from reportgen.kinds.predict.settings import PredictQuestion

LEAST_ROWS = 10
LEAST_ROWS_FORWARD = 30
LEAST_UNITS = 5
# One to hold out, and two for the folds of the search inside.
LEAST_PER_CLASS = 3
MOST_NESTED_ROWS = 5_000
INNER_FOLDS = 3
SEARCH_ROWS = 20_000


@dataclass(frozen=True)
class Plan:
    """Which rows each fit and each score may use."""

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
        """Whether outer folds take the place of a test set."""
        return self.record.scheme == "nested"


def make_plan(dataset: Dataset, problem: Problem, question: PredictQuestion) -> Plan:
    """A test set, or nested cross-validation where the rows are too few for one."""
    forward = dataset.unit_kind == "time"
    splitter = Splitter(dataset.y, dataset.units, problem.classifies, question.seed)
    if forward:
        apart = dataset.subjects if dataset.subjects_apart else None
        splitter = ForwardSplitter(
            dataset.y, dataset.units, problem.classifies, question.seed, apart
        )
    _check_size(dataset)
    nested_for = None if forward else _shortage(dataset)
    everything = np.arange(len(dataset.y))
    if nested_for:
        held_out, train = some_folds(splitter, everything, question.folds), everything
    else:
        held_out = [splitter.holdout(question.test_size)]
        train = held_out[0][0]
    _check_parts(held_out)
    search_rows = splitter.sample(train, SEARCH_ROWS)
    folds = some_folds(splitter, search_rows, question.folds)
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


def some_folds(splitter: Splitter, rows: np.ndarray, most: int) -> list[Pair]:
    """`most` folds, or fewer if the rows cannot fill so many."""
    return splitter.folds(rows, splitter.fold_count(rows, most))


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
    if dataset.target.task != "binary":
        return None
    rarest = min(_units_per_class(dataset).values())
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
    counts = _units_per_class(dataset)
    rare = [label for label, count in counts.items() if count < LEAST_PER_CLASS]
    if rare:
        name = dataset.target.name
        raise refusal(
            f"The class {quoted(rare)} of “{name}” has under {LEAST_PER_CLASS} separate rows, too "
            "few to split. In a study file (reportgen init), merge it with `relabel` or remove it "
            "with `filter`. If its values are grades or scores, use --task ordinal.",
            f"“{name}”的类别 {quoted(rare)} 不足 {LEAST_PER_CLASS} 个独立样本，无法划分。可在研究文件"
            "（reportgen init）中用 relabel 合并或用 filter 剔除。若其取值是等级或评分，请用 --task ordinal。",
        )


def check_classes(dataset: Dataset, problem: Problem, pairs: list[Pair]) -> None:
    """Every fit needs two classes, and so does every part on which probabilities are ranked."""
    parts = [fit_rows for fit_rows, _ in pairs]
    if not METRICS[problem.metric].on_labels:
        parts += [check_rows for _, check_rows in pairs]
    if problem.classifies and any(np.ptp(dataset.y[rows]) == 0 for rows in parts):
        raise refusal(
            f"A part of the split holds only one class of “{dataset.target.name}”, because a class "
            "lies in few subjects or in one period. Use fewer --folds, or --metric accuracy.",
            f"划分后有一部分只含“{dataset.target.name}”的一个类别，原因是某类集中在少数个体或某一时段。"
            "请减小 --folds，或改用 --metric accuracy。",
        )
