"""The words for a prediction's classes, models and scores."""

import operator
import re
from dataclasses import dataclass

from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.cutoffs import ERROR_METRICS
from reportgen.kinds.predict.records.explanations import ShownTree, Variation
from reportgen.language.numbers import Number, clock_time
from reportgen.language.words import TableWords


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

    def amount(self, value: float) -> str:
        """A difference or an error, in the target's unit."""
        if clock := self.answer.data.column(self.answer.target).clock:
            return clock_time(value, clock)
        return self._with_unit(self.answer.target, self.numbers.number(value))

    def response(self, value: float, unit: bool = True) -> str:
        """A predicted probability as a percentage, or a predicted number."""
        if self.answer.classes:
            return self.numbers.percent(value)
        return self.value(self.answer.target, value, unit)

    def model(self, name: str | None = None) -> str:
        """A model's name; by default the chosen one's."""
        name = name or self.answer.best_model
        spec = spec_of(name)
        if spec.regression_term and not self.answer.classes:
            name = spec.regression_term
        if name in self.answer.models and name not in self.values["models"]:
            return self.answer.models[name].estimator
        return self._cased(self.term(f"models.{name}"))

    def general_name(self, name: str) -> str:
        """A model's name whatever the task, for comparing data sets."""
        term = spec_of(name).general_term
        return self.term(term) if term else self.model(name)

    def parameter_of(self, model: str, name: str) -> str:
        """A parameter's name in words, as it is meant in this model."""
        return self.parameter(spec_of(model).parameter_terms.get(name, name))

    def metric(self, name: str | None = None) -> str:
        """A metric's name; by default the main one's."""
        name = name or self.answer.metric
        return self._cased(self.values["metrics"].get(name, name))

    def score(self, value: float | None, metric: str | None = None) -> Number:
        """A score on the main metric, or on the one named."""
        name = metric or self.answer.metric
        in_units = name in ERROR_METRICS and name != "log_loss"
        return self.numbers.number(value) if in_units else self.numbers.fixed(value)

    def gap(self, first: float, second: float, metric: str | None = None) -> Number:
        """How far apart two scores are as printed, so that a reader's subtraction agrees."""
        shown = (float(self.score(own, metric).replace("−", "-")) for own in (first, second))
        return self.score(abs(operator.sub(*shown)), metric)

    def best_at(self, scores: list[float]) -> int:
        """The position of the best of these scores on the main metric."""
        return scores.index((min if self.answer.metric in ERROR_METRICS else max)(scores))

    def held(self) -> str:
        """Where held-out scores come from: the test set, or nested cross-validation."""
        return self.term(f"words.{'nested' if self.answer.split.scheme == 'nested' else 'test'}")

    def worked_split(self, tree: ShownTree) -> str:
        """The root split's decrease of impurity as LaTeX, with the tree's own numbers."""
        root, plain = (
            tree.root,
            self.numbers.fixed if self.answer.classes else self.numbers.number,
        )

        def show(value: float) -> str:
            return re.sub(
                r"e(−?)0*(\d+)",
                r" \\times 10^{\1\2}",
                f"{value:.3e}".replace("+", "") if value >= 1e7 else plain(value),
            )

        parts = (
            rf"\frac{{{own.n_rows}}}{{{root.n_rows}}} \times {show(own.impurity)}"
            for own in root.children
        )
        return rf"\Delta I = {show(root.impurity)} - {' - '.join(parts)} = {show(tree.root_gain)}"

    def disturbance(self, variation: Variation) -> str:
        """What a row of the sensitivity study changed."""
        value = variation.value
        is_noise = variation.kind == "noise" and isinstance(value, float)
        text = self.numbers.percent(value, 0) if is_noise else self.setting(value)  # type: ignore[arg-type]
        parameter = self.parameter(variation.parameter or "")
        return self.term(f"labels.{variation.kind}_variation", value=text, parameter=parameter)
