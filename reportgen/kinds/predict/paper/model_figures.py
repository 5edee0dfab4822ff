"""Figures of the tuning and of the evaluation."""

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height, numbered
from reportgen.kinds.predict.paper.table_parts import held_out_heading
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.evaluation import ClassCurve
from reportgen.kinds.predict.records.models import Curve, Model

SMALL = 0.6
# More curves cannot be told apart in greyscale; more classes do not fit a legible matrix.
MOST_CURVES = 6
MOST_MATRIX_CLASSES = 20
MOST_CLASSES_SIDE_BY_SIDE = 6
# A matrix with more classes, and with longer names, gets numbers under its columns.
FEW_CLASSES = 3
SHORT_NAME = 3
FEWEST_DEPTHS = 3
DIAGONAL = Series("", [0, 1], [0, 1], "guide")


def _against_training(
    words: PredictWords, curve: Curve, x: list[float], label: str
) -> list[Series]:
    """The curve's validation scores under this label, and its training scores."""
    return [Series(label, x, curve.validation), Series(words.term("labels.train"), x, curve.train)]


def _pruned_tree(words: PredictWords) -> Model | None:
    for model in words.answer.models.values():
        if model.pruning_path:
            return model
    return None


def pruning(words: PredictWords) -> Chart | None:
    """A tree's scores by its depth, and by the leaves that pruning leaves it."""
    tree = _pruned_tree(words)
    if tree is None or tree.depth_curve is None or tree.pruning_path is None:
        return None
    if len(tree.depth_curve.x) < FEWEST_DEPTHS:
        return None
    label = words.term("labels.validation")
    leaves = [float(count) for count in tree.pruning_path.leaves]
    by_depth = _against_training(words, tree.depth_curve, tree.depth_curve.x, label)
    by_leaves = _against_training(words, tree.pruning_path, leaves, label)
    panels = [
        Plot(words.parameter("max_depth"), words.metric(), by_depth, x_scale="whole"),
        Plot(words.term("labels.pruned_leaves"), words.metric(), by_leaves, x_scale="log"),
    ]
    return Chart(words.term("figures.pruning"), panels)


def oob(words: PredictWords) -> Chart | None:
    """A forest's out-of-bag error as it gains trees."""
    curves = [model.oob_curve for model in words.answer.models.values() if model.oob_curve]
    if not curves:
        return None
    classifies = bool(words.answer.classes)
    x_label = words.parameter("n_estimators")
    y_label = words.term("labels.oob_error" if classifies else "labels.oob_rmse")
    line = Series("", curves[0].x, curves[0].validation, "line")
    plot = Plot(x_label, y_label, [line], x_scale="whole", y_percent=classifies)
    return Chart(words.term("figures.oob"), [plot], height=2.0, share=SMALL)


def folds(words: PredictWords) -> Chart | None:
    """Each candidate's score in every fold, and its mean."""
    names = []
    means = []
    scores = []
    for name, model in words.answer.candidates.items():
        if model.cv_scores:
            names.append(words.model(name))
            means.append(model.cv_mean or 0)
            scores.append(model.cv_scores)
    if len(names) < 2:
        return None
    bars = Bars(words.metric(), names, means, dots=scores, as_points=True)
    caption = words.term("figures.folds", metric=words.metric())
    return Chart(caption, [bars], height=bar_height(len(names)), share=0.75)


def _confusion_panel(
    words: PredictWords, labels: list[str], matrix: list[list[int]], title: str
) -> Heatmap:
    rows = columns = labels
    if len(rows) > FEW_CLASSES and max(map(len, rows)) > SHORT_NAME:
        rows, columns = numbered(rows)
    texts = [list(map(str, row)) for row in matrix]
    actual = words.term("labels.actual")
    predicted = words.term("labels.predicted")
    return Heatmap(actual, predicted, rows, columns, matrix, texts, shading="rows", title=title)


def confusion(words: PredictWords) -> Chart | None:
    """The chosen model's confusion matrices, in training and held out."""
    train = words.answer.best.train_confusion_matrix
    test = words.answer.best.confusion_matrix
    if train is None or test is None or len(test) > MOST_MATRIX_CLASSES:
        return None
    labels = [words.label(label) for label in words.answer.classes]
    panels = [
        _confusion_panel(words, labels, train, words.term("labels.train")),
        _confusion_panel(words, labels, test, held_out_heading(words)),
    ]
    caption = words.term("figures.confusion", model=words.model())
    n_classes = len(words.answer.classes)
    if n_classes > MOST_CLASSES_SIDE_BY_SIDE:
        return Chart(caption, panels, height=0.8 + 0.16 * n_classes, columns=1)
    share = min(0.55 + 0.125 * n_classes, 1)
    return Chart(caption, panels, height=1.3 + 0.24 * n_classes, share=share)


def _class_lines(
    words: PredictWords, curves: list[ClassCurve], shown: list[str], area_name: str
) -> list[Series]:
    """The curves of the classes shown, each labelled with the area under it."""
    lines = []
    for curve in curves:
        if curve.label in shown:
            name = words.label(curve.label) if len(curves) > 1 else area_name
            label = f"{name}: {words.numbers.fixed(curve.area)}"
            lines.append(Series(label, curve.x, curve.y, "line"))
    return lines


def roc(words: PredictWords) -> Chart | None:
    """The ROC and the precision-recall curves of the largest classes."""
    evaluation = words.answer.evaluation
    if not evaluation.roc:
        return None
    labels = [curve.label for curve in evaluation.roc]
    labels.sort(key=words.answer.data.class_counts.__getitem__, reverse=True)
    shown = labels[:MOST_CURVES]
    roc_lines = _class_lines(words, evaluation.roc, shown, "AUC")
    precision_lines = _class_lines(words, evaluation.precision_recall, shown, "AP")
    floor = Series("", [0, 1], [0, 0], "guide")
    if len(shown) == 1:
        roc_legend = "lower right"
        precision_legend = "best"
        height = 2.5
    else:
        roc_legend = precision_legend = "beside"
        height = 2.2
    false_alarms = words.term("labels.false_alarms")
    recall = words.term("labels.recall")
    precision = words.term("labels.precision")
    panels = [
        Plot(false_alarms, recall, [*roc_lines, DIAGONAL], legend=roc_legend),
        Plot(recall, precision, [*precision_lines, floor], legend=precision_legend),
    ]
    caption = words.term("figures.roc", model=words.model())
    if len(shown) < len(labels):
        caption = words.term("figures.largest_classes", caption=caption, count=len(shown))
    return Chart(caption, panels, height)


def calibration(words: PredictWords) -> Chart | None:
    """How often a prediction came true, against the probability that it stated."""
    found = words.answer.evaluation.calibration
    if found is None:
        return None
    stated = words.term("labels.stated_probability")
    observed = words.term("labels.observed_share")
    plot = Plot(stated, observed, [Series("", found.predicted, found.observed), DIAGONAL])
    caption = words.term("figures.calibration", model=words.model())
    return Chart(caption, [plot], height=2.2, share=0.5)


def gains(words: PredictWords) -> Chart | None:
    """How much of the class that is sought is found, as rows are taken from the likeliest down."""
    priority = words.answer.evaluation.priority
    if priority is None or priority.gains is None:
        return None
    curve = priority.gains
    series = [
        Series("", curve.x, curve.y, "line"),
        Series("", [priority.share], [priority.found or 0]),
        DIAGONAL,
    ]
    found = words.term("labels.share_found", label=words.label(curve.label))
    plot = Plot(words.term("labels.share_taken"), found, series)
    return Chart(words.term("figures.gains", model=words.model()), [plot], height=2.2, share=0.5)


def grades(words: PredictWords) -> Chart | None:
    """The actual grades against the predicted ones."""
    matrix = words.answer.evaluation.grade_matrix
    if not matrix or len(matrix) > MOST_MATRIX_CLASSES:
        return None
    labels = [words.grade(grade.number) for grade in words.answer.data.grades]
    panel = _confusion_panel(words, labels, matrix, held_out_heading(words))
    caption = words.term("figures.grades", model=words.model())
    share = min(0.4 + 0.035 * len(labels), 1)
    return Chart(caption, [panel], height=1.1 + 0.17 * len(labels), share=share)


def residuals(words: PredictWords) -> Chart | None:
    """The actual values, and the errors, against the predictions."""
    found = words.answer.evaluation.residuals
    if found is None:
        return None
    x = found.predicted
    y = found.actual
    errors = [actual - predicted for actual, predicted in zip(y, x, strict=True)]
    ends = [min(*x, *y), max(*x, *y)]
    diagonal = Series("", ends, ends, "guide")
    level = Series("", [min(x), max(x)], [0, 0], "guide")
    x_label = words.term("labels.predicted")
    panels = [
        Plot(x_label, words.term("labels.actual"), [Series("", x, y, "dots"), diagonal]),
        Plot(x_label, words.term("labels.residual"), [Series("", x, errors, "dots"), level]),
    ]
    return Chart(words.term("figures.residuals", model=words.model()), panels, height=2.5)


def learning(words: PredictWords) -> Chart | None:
    """The chosen model's scores as it is given more rows."""
    curve = words.answer.learning_curve
    if curve is None:
        return None
    series = _against_training(words, curve, curve.x, held_out_heading(words))
    plot = Plot(words.term("labels.training_rows"), words.metric(), series, x_scale="whole")
    caption = words.term("figures.learning", model=words.model())
    return Chart(caption, [plot], height=2.1, share=SMALL)


FIGURES = (pruning, oob, folds, confusion, roc, calibration, gains, grades, residuals, learning)
