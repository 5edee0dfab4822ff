"""What every model of one question must know, with the defaults filled in."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import choose, refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.models.metrics import ALIASES, METRICS, Prediction, metrics_for, score
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.cutoffs import (
    FEW_ROWS,
    IMBALANCE_RATIO,
    LOG_SKEWNESS,
    RARE_POSITIVE_SHARE,
    THRESHOLD_RATIO,
    USUAL_METRIC,
)
from reportgen.kinds.predict.records.data import Task
from reportgen.kinds.predict.settings import Costs, PredictQuestion

# Past this many features, screening to the best hundred is the default.
SCREEN_ABOVE = 200
SCREEN_TO = 100
RANKING_METRICS = ("roc_auc", "average_precision")
# On a small table, a linear model's scores on those are tied if they are this close to the best.
NEAR_TIE = 0.02


@dataclass(frozen=True)
class Problem:
    """A spec's functions take this, to suit their settings to the table."""

    task: Task
    n_outputs: int
    metric: str
    features: list[Feature]
    n_rows: int
    """All labelled rows. A fit inside the search of a small table may see only half of them."""
    seed: int
    balanced: bool = False
    target_scale: float = 1.0
    tunes_threshold: bool = False
    positive_is_rare: bool = True
    costs: Costs | None = None
    log_choices: tuple[bool, ...] = ()
    """Whether to fit the target's logarithm: the values to try, or none if that is no question."""
    screen: float = 0
    """Keep this many features or, below 1, those with at least this importance. 0 keeps all."""

    @property
    def classifies(self) -> bool:
        """Whether the target has classes."""
        return self.task in ("binary", "multiclass")

    @property
    def graded(self) -> bool:
        """Whether predictions are rounded to the grades of a scale."""
        return self.task == "ordinal"

    @property
    def sign(self) -> int:
        """-1 if lower scores are better."""
        return METRICS[self.metric].sign

    def score(self, y: np.ndarray, predicted: Prediction) -> np.ndarray:
        """On the main metric."""
        return score(self.metric, y, predicted)

    def merit(self, y: np.ndarray, predicted: Prediction) -> np.ndarray:
        """(..., 2): the score, and the squared error before any decision, which breaks ties."""
        error = 0.0
        if self.graded:
            error = ((predicted.unrounded - y) ** 2).mean(axis=-1)
        elif self.classifies:
            truth = y[:, None] == np.arange(self.n_outputs)
            error = ((predicted.values - truth) ** 2).sum(axis=-1).mean(axis=-1)
        return np.stack(np.broadcast_arrays(self.score(y, predicted), error), axis=-1)

    def best_first(self, merits: np.ndarray, is_linear: bool = False) -> np.ndarray:
        """Among equals, the earlier."""
        scores, errors = merits.T
        if is_linear and self.metric in RANKING_METRICS and self.n_rows < FEW_ROWS:
            # A penalty hardly changes how rows rank, so chance would pick one that spoils the
            # probabilities and the coefficients.
            scores = np.minimum(scores, scores.max() - NEAR_TIE)
        # A mean of fold scores is not exact, but errors may be tiny in any unit.
        scores = scores if self.task == "regression" else scores.round(12)
        return np.lexsort((errors.round(12), -self.sign * scores))


def make_problem(dataset: Dataset, question: PredictQuestion) -> Problem:
    """Settle the metric, the class weights, the threshold and the screening."""
    task = dataset.target.task
    counts = np.array(list(dataset.record.class_counts.values()) or [1])
    metric = _metric(question.metric, task, counts)
    balanced = bool(dataset.target.classes) and _weighs_classes(question, metric, counts)
    return Problem(
        task=task,
        n_outputs=len(counts),
        metric=metric,
        features=dataset.features,
        n_rows=len(dataset.y),
        seed=question.seed,
        balanced=balanced,
        tunes_threshold=_tunes_threshold(question, task, metric, counts, balanced),
        positive_is_rare=bool(counts[-1] <= counts[0]),
        costs=question.costs,
        log_choices=_log_choices(dataset, question.log_target),
        target_scale=dataset.record.target_scale,
        screen=_screen(question.screen, len(dataset.features)),
    )


def _metric(wanted: str | None, task: Task, counts: np.ndarray) -> str:
    if wanted is None:
        if task == "binary" and counts[1] < RARE_POSITIVE_SHARE * counts.sum():
            return "average_precision"
        return USUAL_METRIC[task]
    name = ALIASES.get(wanted.lower(), wanted.lower())
    if name == "f1" and task == "multiclass":
        name = "f1_macro"
    return choose(name, metrics_for(task), f"metric for a {task} target:", "适用于此目标的指标")


def _log_choices(dataset: Dataset, wanted: bool | None) -> tuple[bool, ...]:
    target = dataset.target
    is_positive = target.task == "regression" and target.y.min() > 0
    if wanted and not is_positive:
        raise refusal(
            f"log_target needs a regression in which every value of “{target.name}” is above 0.",
            f"log_target 要求回归任务，且“{target.name}”的取值都大于 0。",
        )
    if wanted is not None:
        return (True,) if wanted else ()
    summary = dataset.record.column(target.name).summary
    if is_positive and summary and (summary.skewness or 0) >= LOG_SKEWNESS:
        return (False, True)
    return ()


def _weighs_classes(question: PredictQuestion, metric: str, counts: np.ndarray) -> bool:
    if question.class_weight != "auto":
        return question.class_weight == "balanced"
    # These metrics count each class alike, so the fit should too.
    favours_rare = metric in ("f1", "f1_macro", "recall", "balanced_accuracy")
    is_imbalanced = bool(counts.max() >= IMBALANCE_RATIO * counts.min())
    return favours_rare and is_imbalanced and not question.tune_threshold and not question.costs


def _tunes_threshold(
    question: PredictQuestion, task: Task, metric: str, counts: np.ndarray, balanced: bool
) -> bool:
    if question.costs and (task != "binary" or question.tune_threshold is False):
        raise refusal(
            "`costs` choose the decision threshold, so they need two classes and a tuned threshold.",
            "costs 用于确定判定阈值，因此要求二分类，且不能关闭阈值调整。",
        )
    if question.costs:
        return True
    if task != "binary" and question.tune_threshold:
        raise refusal(
            "A decision threshold can be tuned for two classes only.",
            "只有二分类才能调整判定阈值。",
        )
    if question.tune_threshold is not None:
        return question.tune_threshold
    # Class weights move the decision already, and accuracy is best near one half.
    if task != "binary" or balanced or metric in ("accuracy", "precision"):
        return False
    return bool(counts.max() >= THRESHOLD_RATIO * counts.min())


def _screen(wanted: float | None, n_features: int) -> float:
    if wanted is None:
        return SCREEN_TO if n_features > SCREEN_ABOVE else 0
    return wanted if wanted < n_features else 0
