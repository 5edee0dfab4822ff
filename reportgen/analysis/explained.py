"""The stages that apply to any fitted model, the product's own or a user's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.explain import dependence
from reportgen.explain.criteria import impurity, split_criteria
from reportgen.explain.importance import importances
from reportgen.explain.outlines import NotRestatable
from reportgen.explain.rules import Rows, explain_tree, surrogate
from reportgen.explain.segments import worst_segment
from reportgen.explain.sensitivity import Ranking
from reportgen.findings import judge
from reportgen.modeling.clusters import clusters_of, target_memory
from reportgen.modeling.encoding import Encoder
from reportgen.modeling.evaluation import evaluate
from reportgen.modeling.fitting import Fitted
from reportgen.modeling.heldout import HeldOut
from reportgen.modeling.metrics import Prediction
from reportgen.modeling.problem import Problem
from reportgen.modeling.significance import (
    Choices,
    Evidence,
    baseline_p,
    signed_errors,
    without_ranking,
)
from reportgen.modeling.splits import SEARCH_ROWS
from reportgen.results.data import Split
from reportgen.results.document import Analysis
from reportgen.results.models import Evaluation
from reportgen.thinning import thinned
from reportgen.waiting import together
from reportgen.workers import Workers

Fields = dict[str, Any]
Stage = Callable[[], Fields]


@dataclass(frozen=True)
class Explainer:
    """Each stage returns some fields of the Analysis."""

    problem: Problem
    rows: Rows
    split: Split
    chosen: Fitted
    held_out: HeldOut
    ranked: dict[str, Prediction]
    """Held-out predictions of every model but the baseline, the chosen one first."""
    baseline: Prediction
    workers: Workers
    encoder: Encoder | None = None
    folds: Evidence | None = None
    """The cross-validated predictions of the training rows, where there is a test set too."""
    n_settings: int = 1
    """How many settings of the chosen model those folds chose among."""
    unseen: np.ndarray | None = None
    """For a user's own split: the test rows that are no copies of training rows."""

    def _train(self) -> tuple[np.ndarray, np.ndarray]:
        rows = thinned(self.rows.train, SEARCH_ROWS)
        return self.rows.dataset.X[rows], self.rows.dataset.y[rows]

    def evaluation(self) -> Fields:
        dataset, rows = self.rows.dataset, self.held_out.rows
        test, pooled = self._evidence()
        # A score also depends on the spread of the target, so its interval needs that memory too.
        memory = max((pooled or test).memory, target_memory(dataset))
        chosen = next(iter(self.ranked.values()))
        clusters = clusters_of(dataset, rows, signed_errors(self.held_out.y, chosen), memory)
        target = replace(dataset.target, y=self.held_out.y)
        fields = self.workers.submit(evaluate, self.problem, target, self.ranked, clusters)
        return {"evaluation": Evaluation(**self._against_baseline(test, pooled), **fields.result())}

    def _evidence(self) -> tuple[Evidence, Evidence | None]:
        """The held-out rows; and those together with the folds, if there are any besides."""
        dataset, rows, folds = self.rows.dataset, self.held_out.rows, self.folds
        chosen = next(iter(self.ranked.values()))
        if folds is None:
            return Evidence.of(dataset, rows, chosen, self.baseline), None
        pooled = Evidence.of(
            dataset,
            np.r_[folds.rows, rows],
            Prediction.joined([folds.model, chosen]),
            without_ranking(Prediction.joined([folds.baseline, self.baseline])),
        )
        return Evidence.of(dataset, rows, chosen, self.baseline, pooled.memory), pooled

    def _against_baseline(self, test: Evidence, pooled: Evidence | None) -> Fields:
        if self.unseen is not None:
            return self._on_unseen_rows(test, np.flatnonzero(self.unseen))
        # Under nested cross-validation the rows that score the models also chose among them.
        evidence = (None, test) if self.split.scheme == "nested" else (test, pooled)
        choices = Choices(len(self.ranked), self.n_settings)
        arguments = (self.problem, *evidence, choices, self.split.unit == "time")
        p, record = self.workers.submit(baseline_p, *arguments).result()
        return {"baseline_p": p, "pooled": record}

    def _on_unseen_rows(self, test: Evidence, at: np.ndarray) -> Fields:
        fresh = Evidence.of(self.rows.dataset, test.rows[at], test.model[at], test.baseline[at])
        return {
            "baseline_p": baseline_p(self.problem, fresh, None, Choices(), forward=False)[0],
            "unseen": fresh.record(self.problem),
        }

    def criteria(self) -> Fields:
        dataset, classifies = self.rows.dataset, self.problem.classifies
        return {
            "split_criteria": split_criteria(dataset.features, dataset.X, dataset.y, classifies),
            "target_impurity": impurity("entropy" if classifies else "squared_error", dataset.y),
        }

    def rules(self, trees: dict[str, Fitted], depth: int) -> Fields:
        explain = partial(explain_tree, chosen=self.chosen, rows=self.rows, depth=depth)
        try:
            shown = [explain(name, fitted) for name, fitted in trees.items()]
        except NotRestatable:
            shown = []
        if not shown:
            shown = [
                explain("surrogate", surrogate(self.problem, self.chosen, self._train()[0], depth))
            ]
        return {"trees": [tree for tree, _ in shown], "rules": [r for _, own in shown for r in own]}

    def ranking(self, trees: Fitted | None, then: Callable[[Ranking], Fields]) -> Fields:
        """Importances, and the stages that need to know the leading features."""
        found, checks = importances(
            self.problem, self.held_out, self._train(), trees, self.encoder, self.workers
        )
        position = {feature.name: at for at, feature in enumerate(self.problem.features)}
        # A feature that the model never uses has no curve and no rank worth testing.
        used = [own for own in found if own.permutation_sd] or found[:1]
        losses = {position[own.feature]: own.permutation for own in used}
        ranking = list(losses)
        chosen = next(iter(self.ranked.values()))
        return {
            "importances": found,
            "importance_checks": checks,
            "worst_segment": worst_segment(self.problem, self.held_out, chosen, ranking),
            **gather([partial(then, losses), partial(self._dependence, ranking)]),
        }

    def _dependence(self, ranking: list[int]) -> Fields:
        problem, target = self.problem, self.rows.dataset.target
        averager = dependence.Averager(
            self.chosen, problem.features, target, self._train()[0], problem.seed
        )
        surface = self.workers.submit(dependence.interaction, averager, ranking[:2])
        calls = [(averager, column) for column in ranking[: dependence.CURVES]]
        curves = self.workers.map(dependence.dependence, calls)
        return {"partial_dependence": list(filter(None, curves)), "interaction": surface.result()}

    def analysis(self, fields: Fields, **about_evaluation: Any) -> Analysis:
        dataset = self.rows.dataset
        about_evaluation["worst_segment"] = fields.pop("worst_segment")
        fields["evaluation"] = fields["evaluation"].model_copy(update=about_evaluation)
        analysis = Analysis(
            task=self.problem.task,
            target=dataset.target.name,
            metric=self.problem.metric,
            best_model=next(iter(self.ranked)),
            classes=dataset.target.labels,
            positive=dataset.target.classes[1] if self.problem.task == "binary" else None,
            balanced=self.problem.balanced,
            data=dataset.record,
            split=self.split,
            **{"cv_metric": self.problem.metric, **fields},
        )
        return analysis.model_copy(update={"findings": judge(analysis)})


def gather(stages: list[Stage]) -> Fields:
    return {key: value for fields in together(stages) for key, value in fields.items()}
