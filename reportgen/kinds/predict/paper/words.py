"""The words for a prediction's classes, models and scores, and what its templates ask of it."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.cutoffs import ERROR_METRICS
from reportgen.kinds.predict.records.equation import LinearTerm
from reportgen.kinds.predict.records.importances import Importance
from reportgen.kinds.predict.records.rules import Rule, ShownTree
from reportgen.kinds.predict.records.sensitivity import Variation
from reportgen.language.numbers import Number, Numbers, clock_time, in_latex
from reportgen.language.sums import broken_sum
from reportgen.language.words import TableWords
from reportgen.results.reading import Reading

# Metrics of the probabilities themselves, which no decision threshold changes.
PROBABILITY_METRICS = ("roc_auc", "average_precision", "log_loss")
# A formula shows an impurity of this size with a power of ten.
LARGE_IMPURITY = 1e7
# The text names this many of the most important features.
NAMED_FEATURES = 3
LEFT_SIDES = {"identity": r"\hat{y}", "log": r"\ln \hat{y}", "logit": r"\ln \frac{p}{1 - p}"}
# A float holds no larger power of e.
LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class PredictWords(TableWords):
    """What a prediction's templates can call, besides the words for any table."""

    answer: PredictAnswer

    def label(self, value: object) -> str:
        """A class's display name."""
        return self.level(self.answer.target, value)

    def outcome(self, label: str) -> str:
        """A class in running text: its display name in quotation marks, or `Churn = Yes`."""
        target = self.answer.target
        named = self.own(self._naming(target).labels.get(label))
        return self.quote(named or f"{self.plain_name(target)} = {label}")

    def grade(self, number: float) -> str:
        """The grade that has this whole number, by its display name."""
        return self.label(self.answer.data.grade_label(number))

    def amount(self, value: float) -> str:
        """A difference or an error, in the target's unit."""
        clock = self.answer.data.column(self.answer.target).clock
        if clock:
            return clock_time(value, clock)
        if self.answer.data.has_numbered_grades:
            return self.term("words.grade_steps", number=self.numbers.number(value))
        return self._with_unit(self.answer.target, self.numbers.number(value))

    def response(self, value: float, unit: bool = True) -> str:
        """A predicted probability as a percentage, or a predicted number."""
        if self.answer.classes:
            return self.numbers.percent(value)
        number = self.value(self.answer.target, value, unit)
        if unit and self.answer.data.has_numbered_grades:
            # Alone, the number would be taken for a grade itself.
            return self.term(
                "words.grade_number", number=number, count=len(self.answer.data.grades)
            )
        return number

    def prediction(self, value: float | str) -> str:
        """A predicted class, grade or number, as a table shows it."""
        if isinstance(value, str):
            return self.label(value)
        return self.grade(value) if self.answer.data.grades else self.response(value, unit=False)

    def percentage_points(self, difference: float) -> Number:
        """A difference of two shares as a number of percentage points: 0.052 gives 5.2."""
        return self.numbers.fixed(difference * 100, 1)

    def model(self, name: str | None = None) -> str:
        """A model's name; by default the chosen one's."""
        name = name or self.answer.best_model
        spec = spec_of(name)
        if spec.regression_term and not self.answer.classes:
            name = spec.regression_term
        if name in self.answer.models and name not in self.values["models"]:
            return self.answer.models[name].estimator
        return self._cased(self.term(f"models.{name}"))

    def model_names(self, names: Iterable[str]) -> str:
        """Models as a phrase: `a, b and c`."""
        return self.listing(map(self.model, names))

    def general_name(self, name: str) -> str:
        """A model's name whatever the task, for comparing data sets."""
        term = spec_of(name).general_term
        if term:
            return self._cased(self.term(term))
        return self.model(name)

    def parameter_of(self, model: str, name: str) -> str:
        """A parameter's name in words, as it is meant in this model."""
        return self.parameter(spec_of(model).parameter_term(name))

    def metric(self, name: str | None = None) -> str:
        """A metric's name; by default the main one's."""
        name = name or self.answer.metric
        if self.answer.data.formed_from:
            # Nothing says that an earlier answer is right, so a model can only agree with it.
            name = name.replace("accuracy", "agreement")
        return self._cased(self.values["metrics"].get(name, name))

    def score(self, value: float | None, metric: str | None = None) -> Number:
        """A score on the main metric, or on the one named."""
        name = metric or self.answer.metric
        if name in ERROR_METRICS and name != "log_loss":  # These are in the target's units.
            return self.numbers.number(value)
        return self.numbers.fixed(value)

    def gap(self, first: float, second: float, metric: str | None = None) -> Number:
        """How far apart two scores are as printed, so that a reader's subtraction agrees."""
        difference = self._as_printed(first, metric) - self._as_printed(second, metric)
        return self.score(abs(difference), metric)

    def _as_printed(self, score: float, metric: str | None) -> float:
        return float(self.score(score, metric).replace("−", "-"))

    def best_at(self, scores: list[float]) -> int:
        """The position of the best of these scores on the main metric."""
        if self.answer.metric in ERROR_METRICS:
            return scores.index(min(scores))
        return scores.index(max(scores))

    def held(self) -> str:
        """Where held-out scores come from: the test set, or nested cross-validation."""
        if self.answer.split.scheme == "nested":
            return self.term("words.nested")
        return self.term("words.test")

    def worked_split(self, tree: ShownTree) -> str:
        """The root split's decrease of impurity as LaTeX, with the tree's own numbers."""
        root = tree.root
        parts = []
        for child in root.children:
            share = rf"\frac{{{child.n_rows}}}{{{root.n_rows}}}"
            parts.append(rf"{share} \times {self._impurity_tex(child.impurity)}")
        before = self._impurity_tex(root.impurity)
        gain = self._impurity_tex(tree.root_gain)
        return rf"\Delta I = {before} - {' - '.join(parts)} = {gain}"

    def written_equation(self) -> str:
        """A linear model's sum as LaTeX. Several classes have a table instead."""
        equation = self.answer.equation
        assert equation is not None
        numbers = Numbers(significant_digits=equation.digits)
        intercept = numbers.number(equation.intercepts[0])
        pieces = [in_latex(intercept)]
        widths = [len(intercept)]
        for place, term in enumerate(equation.written_terms, 1):
            size = numbers.number(abs(term.coefficients[0]))
            sign = "-" if term.coefficients[0] < 0 else "+"
            pieces.append(rf"{sign} {in_latex(size)}\, u_{{{place}}}")
            widths.append(len(size) + len("+ u1"))
        if not equation.is_written_whole:
            pieces.append(r"+ \cdots")
            widths.append(len("+ ..."))
        return broken_sum(LEFT_SIDES[equation.link], pieces, widths)

    def step_of(self, term: LinearTerm) -> str:
        """A term's usual change, with the unit of its column."""
        return self._with_unit(term.feature, self.numbers.exact(term.step))

    def factor_of(self, term: LinearTerm) -> Number:
        """By how much that change, or a logged feature's doubling, multiplies the odds or the target."""
        step = math.log(2) if term.kind == "log" else term.step
        exponent = min(term.coefficients[0] * step, LARGEST_EXPONENT)
        return self.numbers.number(math.exp(exponent))

    def _impurity_tex(self, value: float) -> str:
        if value >= LARGE_IMPURITY:
            text = f"{value:.3e}".replace("+", "")
        elif self.answer.classes:
            text = self.numbers.fixed(value)
        else:
            text = self.numbers.number(value)
        return re.sub(r"e(−?)0*(\d+)", r" \\times 10^{\1\2}", text)

    def disturbance(self, variation: Variation) -> str:
        """What a row of the sensitivity study changed."""
        text: str
        if variation.kind == "noise" and isinstance(variation.value, float):
            text = self.numbers.percent(variation.value, 0)
        else:
            text = self.setting(variation.value)
        parameter = self.parameter_of(self.answer.best_model, variation.parameter or "")
        return self.term(f"labels.{variation.kind}_variation", value=text, parameter=parameter)

    # What the templates ask about several parts of the answer at once.

    def pruned_tree(self) -> str | None:
        """The key in `r.models` of the tree that has a pruning path, if there is one."""
        for name, model in self.answer.models.items():
            if model.pruning_path:
                return name
        return None

    def bagged_model(self) -> str | None:
        """The key in `r.models` of the model with an out-of-bag curve, or else of any forest."""
        for name, model in self.answer.models.items():
            if model.oob_curve:
                return name
        return next(iter(self.answer.models_of("forest")), None)

    def metric_uses_threshold(self) -> bool:
        """Whether the main metric judges predicted classes, and not their probabilities."""
        return self.answer.metric not in PROBABILITY_METRICS

    def positive_share(self) -> float:
        """Of two classes: the share of the held-out rows that are of the positive one."""
        _, positive = self.answer.evaluation.per_class
        return positive.support / self.answer.split.n_test

    def feature_types(self) -> list[str]:
        """Each feature's type: number, category or date."""
        return [column.type for column in self.answer.data.columns if column.role == "feature"]

    def leading_importances(self) -> list[Importance]:
        """The three largest importances that stand out from their own scatter, or fewer."""
        clear = [importance for importance in self.answer.importances if importance.clear]
        return clear[:NAMED_FEATURES]

    def leaders_rank_first(self) -> bool:
        """Whether no unclear importance is ranked above one of `leading_importances()`."""
        leading = self.leading_importances()
        return leading == self.answer.importances[: len(leading)]

    def n_unclear_importances(self) -> int:
        """How many features' importance does not stand out from its own scatter."""
        return sum(not importance.clear for importance in self.answer.importances)

    def rules_of(self, tree: ShownTree) -> list[Rule]:
        """The rules of one of `r.trees`, widest first."""
        return [rule for rule in self.answer.rules if rule.model == tree.model]

    def rules_have_thresholds(self, tree: ShownTree) -> bool:
        """Whether any rule of this tree has a condition on a number or a date."""
        return any(rule.has_threshold for rule in self.rules_of(tree))

    def rules_favour_small_class(self, tree: ShownTree) -> bool:
        """Whether weights, resampling or a threshold make a rule name a minority of its rows."""
        answer = self.answer
        is_weighted = answer.balanced or answer.best.own_weights
        has_threshold = answer.evaluation.threshold is not None
        if not (is_weighted or has_threshold or answer.best.samplers):
            return False
        return any(rule.is_mostly_wrong for rule in self.rules_of(tree))

    def leaf_threshold(self, tree: ShownTree) -> float | None:
        """The share from which this tree's leaves name the positive class, if it was tuned."""
        model = self.answer.models.get(tree.model)
        if model and model.thresholds:
            return model.thresholds[0]
        return None

    def columns_not_in_prediction(self) -> list[str]:
        """The columns that were left out because the rows to be predicted lack them."""
        columns = self.answer.data.columns
        return [column.name for column in columns if column.reason == "not_in_prediction"]

    def odd_prediction_readings(self) -> list[Reading]:
        """How the features with irregular cells were read in the rows to be predicted."""
        preparation = self.answer.prediction_preparation
        if preparation is None:
            return []
        readings = preparation.readings_of(self.answer.data.features)
        return [reading for reading in readings if reading.odd]

    def class_listing(self) -> str:
        """All classes as a phrase, each in quotation marks."""
        return self.listing(self.quote(self.label(label)) for label in self.answer.classes)
