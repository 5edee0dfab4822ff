"""What every model of one question must know, with the defaults filled in."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import choose, refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.models.metrics import ALIASES, METRICS, Prediction, metrics_for, score
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.cutoffs import (
    IMBALANCE_RATIO,
    RARE_POSITIVE_SHARE,
    THRESHOLD_RATIO,
    USUAL_METRIC,
)
from reportgen.kinds.predict.records.data import Task
from reportgen.kinds.predict.settings import PredictQuestion

# Past this many features, screening to the best hundred is the default.
SCREEN_ABOVE, SCREEN_TO = 200, 100


@dataclass(frozen=True)
class Problem:
    task: Task
    n_outputs: int
    metric: str
    features: list[Feature]
    n_rows: int
    seed: int
    balanced: bool = False
    target_scale: float = 1.0
    tunes_threshold: bool = False
    positive_is_rare: bool = True
    screen: float = 0
    """Keep this many features or, below 1, those with at least this importance. 0 keeps all."""

    @property
    def classifies(self) -> bool:
        return self.task != "regression"

    @property
    def sign(self) -> int:
        return METRICS[self.metric].sign

    def score(self, y: np.ndarray, predicted: Prediction) -> np.ndarray:
        return score(self.metric, y, predicted)

    def merit(self, y: np.ndarray, predicted: Prediction) -> np.ndarray:
        """(..., 2): the score, and the squared error of the probabilities, which breaks ties."""
        own, error = self.score(y, predicted), 0.0
        if self.classifies:
            truth = y[:, None] == np.arange(self.n_outputs)
            error = ((predicted.values - truth) ** 2).sum(axis=-1).mean(axis=-1)
        return np.stack(np.broadcast_arrays(own, error), axis=-1)

    def best_first(self, merits: np.ndarray) -> np.ndarray:
        """Among equals, the earlier."""
        scores, errors = merits.T
        # A mean of fold scores is not exact, but errors may be tiny in any unit.
        scores = scores.round(12) if self.classifies else scores
        return np.lexsort((errors.round(12), -self.sign * scores))


def make_problem(dataset: Dataset, question: PredictQuestion) -> Problem:
    task, n_features = dataset.target.task, len(dataset.features)
    counts = np.array(list(dataset.record.class_counts.values()) or [1])
    metric = _metric(question.metric, task, counts)
    if task != "binary" and question.tune_threshold:
        raise refusal(
            "A decision threshold can be tuned for two classes only.",
            "只有二分类才能调整判定阈值。",
        )
    # These metrics count each class alike, so the fit should too.
    favours_rare = metric in ("f1", "f1_macro", "recall", "balanced_accuracy")
    weigh = favours_rare and counts.max() >= IMBALANCE_RATIO * counts.min()
    wanted = {"auto": weigh and not question.tune_threshold, "balanced": True, "none": False}
    balanced = task != "regression" and bool(wanted[question.class_weight])
    # Class weights move the decision already, and accuracy is best near one half.
    unequal = task == "binary" and counts.max() >= THRESHOLD_RATIO * counts.min()
    by_default = unequal and not balanced and metric not in ("accuracy", "precision")
    default_screen = SCREEN_TO if n_features > SCREEN_ABOVE else 0
    screen = default_screen if question.screen is None else question.screen
    return Problem(
        task=task,
        n_outputs=len(counts),
        metric=metric,
        features=dataset.features,
        n_rows=len(dataset.y),
        seed=question.seed,
        balanced=balanced,
        tunes_threshold=bool(
            by_default if question.tune_threshold is None else question.tune_threshold
        ),
        positive_is_rare=bool(counts[-1] <= counts[0]),
        target_scale=dataset.record.target_scale,
        screen=screen if screen < n_features else 0,
    )


def _metric(wanted: str | None, task: Task, counts: np.ndarray) -> str:
    if wanted is None:
        rare = task == "binary" and counts[1] < RARE_POSITIVE_SHARE * counts.sum()
        return "average_precision" if rare else USUAL_METRIC[task]
    name = ALIASES.get(wanted.lower(), wanted.lower())
    name = "f1_macro" if (name, task) == ("f1", "multiclass") else name
    return choose(name, metrics_for(task), f"metric for a {task} target:", "适用于此目标的指标")
