"""Figures of the tuning and of the evaluation."""

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.models import ClassCurve, Curve

SMALL = 0.6
# More curves cannot be told apart in greyscale; more classes do not fit a legible matrix.
MOST_CURVES, MOST_MATRIX_CLASSES = 6, 20


def _pair(words: PredictWords, curve: Curve, x: list[float], checked: str) -> list[Series]:
    return [
        Series(checked, x, curve.validation),
        Series(words.term("labels.train"), x, curve.train),
    ]


def pruning(words: PredictWords) -> Chart | None:
    tree = next((model for model in words.answer.models.values() if model.pruning_path), None)
    if (
        tree is None
        or tree.depth_curve is None
        or tree.pruning_path is None
        or len(tree.depth_curve.x) < 3
    ):
        return None
    depth, path, checked = tree.depth_curve, tree.pruning_path, words.term("labels.validation")
    leaves = [float(count) for count in path.leaves]
    panels = [
        Plot(
            words.parameter("max_depth"),
            words.metric(),
            _pair(words, depth, depth.x, checked),
            "whole",
        ),
        Plot(
            words.term("labels.pruned_leaves"),
            words.metric(),
            _pair(words, path, leaves, checked),
            "log",
        ),
    ]
    return Chart(words.term("figures.pruning"), panels)


def oob(words: PredictWords) -> Chart | None:
    forest = next((model for model in words.answer.models.values() if model.oob_curve), None)
    if forest is None or forest.oob_curve is None:
        return None
    classifies, curve = bool(words.answer.classes), forest.oob_curve
    y_label = words.term("labels.oob_error" if classifies else "labels.oob_rmse")
    line = Series("", curve.x, curve.validation, "line")
    plot = Plot(words.parameter("n_estimators"), y_label, [line], "whole", classifies)
    return Chart(words.term("figures.oob"), [plot], 2.0, SMALL)


def folds(words: PredictWords) -> Chart | None:
    models = {n: m for n, m in words.answer.candidates.items() if m.cv_scores}
    if len(models) < 2:
        return None
    bars = Bars(
        words.metric(),
        list(map(words.model, models)),
        [model.cv_mean or 0 for model in models.values()],
        dots=[model.cv_scores for model in models.values()],
        as_points=True,
    )
    return Chart(
        words.term("figures.folds", metric=words.metric()), [bars], bar_height(len(models)), 0.75
    )


def confusion(words: PredictWords) -> Chart | None:
    analysis = words.answer
    train, test = analysis.best.train_confusion_matrix, analysis.best.confusion_matrix
    if train is None or test is None or len(test) > MOST_MATRIX_CLASSES:
        return None
    rows = columns = list(map(words.label, analysis.classes))
    if len(rows) > 3 and max(map(len, rows)) > 3:
        columns = [f"({at + 1})" for at in range(len(rows))]
        rows = [f"{name} {number}" for name, number in zip(rows, columns, strict=True)]
    axes = words.term("labels.actual"), words.term("labels.predicted")
    panels = [
        Heatmap(
            *axes, rows, columns, matrix, [list(map(str, row)) for row in matrix], "rows", title
        )
        for matrix, title in ((train, words.term("labels.train")), (test, held_title(words)))
    ]
    caption = words.term("figures.confusion", model=words.model())
    if len(rows) > 6:
        return Chart(caption, panels, 0.8 + 0.16 * len(rows), columns=1)
    return Chart(caption, panels, 1.3 + 0.24 * len(rows), min(0.55 + 0.125 * len(rows), 1))


def held_title(words: PredictWords) -> str:
    return words.term("labels.nested" if words.answer.split.scheme == "nested" else "labels.test")


def roc(words: PredictWords) -> Chart | None:
    evaluation, counts = words.answer.evaluation, words.answer.data.class_counts
    if not evaluation.roc:
        return None
    largest = sorted((curve.label for curve in evaluation.roc), key=lambda label: -counts[label])[
        :MOST_CURVES
    ]

    def lines(curves: list[ClassCurve], area: str) -> list[Series]:
        return [
            Series(
                f"{words.label(own.label) if len(curves) > 1 else area}: {words.numbers.fixed(own.area)}",
                own.x,
                own.y,
                "line",
            )
            for own in curves
            if own.label in largest
        ]

    axis = {key: words.term(f"labels.{key}") for key in ("false_alarms", "recall", "precision")}
    diagonal = Series("", [0, 1], [0, 1], "guide")
    frame = Series("", [0, 1], [0, 0], "guide")
    panels = [
        Plot(
            axis["false_alarms"],
            axis["recall"],
            [*lines(evaluation.roc, "AUC"), diagonal],
            legend="lower right" if len(largest) == 1 else "beside",
        ),
        Plot(
            axis["recall"],
            axis["precision"],
            [*lines(evaluation.precision_recall, "AP"), frame],
            legend="best" if len(largest) == 1 else "beside",
        ),
    ]
    caption = words.term("figures.roc", model=words.model())
    if len(largest) < len(evaluation.roc):
        caption = words.term("figures.largest_classes", caption=caption, count=len(largest))
    return Chart(caption, panels, 2.5 if len(largest) == 1 else 2.2)


def calibration(words: PredictWords) -> Chart | None:
    found = words.answer.evaluation.calibration
    if found is None:
        return None
    series = [Series("", found.predicted, found.observed), Series("", [0, 1], [0, 1], "guide")]
    plot = Plot(
        words.term("labels.stated_probability"), words.term("labels.observed_share"), series
    )
    return Chart(words.term("figures.calibration", model=words.model()), [plot], 2.2, 0.5)


def residuals(words: PredictWords) -> Chart | None:
    found = words.answer.evaluation.residuals
    if found is None:
        return None
    x, y = found.predicted, found.actual
    errors = [actual - predicted for actual, predicted in zip(y, x, strict=True)]
    ends, predicted = [min(*x, *y), max(*x, *y)], words.term("labels.predicted")
    level = Series("", [min(x), max(x)], [0, 0], "guide")
    panels = [
        Plot(
            predicted,
            words.term("labels.actual"),
            [Series("", x, y, "dots"), Series("", ends, ends, "guide")],
        ),
        Plot(predicted, words.term("labels.residual"), [Series("", x, errors, "dots"), level]),
    ]
    return Chart(words.term("figures.residuals", model=words.model()), panels, 2.5)


def learning(words: PredictWords) -> Chart | None:
    curve = words.answer.learning_curve
    if curve is None:
        return None
    series = _pair(words, curve, curve.x, held_title(words))
    plot = Plot(words.term("labels.training_rows"), words.metric(), series, "whole")
    return Chart(words.term("figures.learning", model=words.model()), [plot], 2.1, SMALL)


FIGURES = (pruning, oob, folds, confusion, roc, calibration, residuals, learning)
