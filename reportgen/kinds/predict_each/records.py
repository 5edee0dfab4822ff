"""The record of several predictions that answer one question."""

from typing import Literal

from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.importances import Importance
from reportgen.results.answer import GroupedAnswer
from reportgen.results.record import Record

# A table has room for a column for so many parts, and the paper for so many written-out models.
MOST_PART_COLUMNS = 5
MOST_WRITTEN_PARTS = 4
# The table of factors has each part's leading features, so many of them.
FACTORS_PER_PART = 4


class Part(Record):
    """The prediction of one target, in one group."""

    by: str | None
    """The group's value; null for all rows."""
    answer: PredictAnswer
    positions: list[int] = []
    """Where each of its predictions stands in the answer sheet, from 0."""

    @property
    def has_skill(self) -> bool:
        """Whether its model beats the baseline."""
        return self.answer.finding("beats_baseline") is not None

    @property
    def leader(self) -> str | None:
        """The feature that a model with skill relies on most, if that is clear."""
        top = self.answer.importances[0]
        return top.feature if self.has_skill and top.clear else None

    def importance_of(self, feature: str) -> Importance | None:
        """None if the model has no skill, or lacks the feature."""
        for importance in self.answer.importances if self.has_skill else ():
            if importance.feature == feature:
                return importance
        return None


class Skipped(Record):
    """A group that could not have a model of its own."""

    target: str
    by: str
    n_rows: int


class EachAnswer(GroupedAnswer):
    """`data` describes the whole table, for the first target."""

    WARNINGS = (*cutoffs.WARNINGS, "groups_skipped", "rows_unanswered")

    kind: Literal["predict_each"] = "predict_each"
    targets: list[str]
    parts: list[Part]
    skipped: list[Skipped] = []
    identifiers: dict[str, list[str]] = {}
    """The columns that tell the rows of the answer sheet apart."""
    n_requested: int = 0
    n_unanswered: int = 0
    """Rows to predict whose group has no model, for some target."""

    @property
    def members(self) -> list[PredictAnswer]:
        """Each part's own answer."""
        return [part.answer for part in self.parts]

    @property
    def target(self) -> str:
        """The first target."""
        return self.targets[0]

    @property
    def has_several_targets(self) -> bool:
        """Otherwise the parts are groups."""
        return len(self.targets) > 1

    @property
    def uses_targets_as_features(self) -> bool:
        """Whether the study keeps one target as a feature for another."""
        return any(name in member.data.features for member in self.members for name in self.targets)

    @property
    def has_few_parts(self) -> bool:
        """Whether a table has room for a column per part."""
        return len(self.parts) <= MOST_PART_COLUMNS

    @property
    def writes_out_parts(self) -> bool:
        """Whether the paper has room for each part's equation or rule."""
        return len(self.parts) <= MOST_WRITTEN_PARTS

    @property
    def skilled_parts(self) -> list[Part]:
        """Those whose model beats the baseline."""
        return [part for part in self.parts if part.has_skill]

    @property
    def logged_parts(self) -> list[Part]:
        """Those whose chosen model is fitted to the target's logarithm."""
        return [part for part in self.parts if part.answer.best_model in part.answer.logged_models]

    @property
    def shared_metric(self) -> str | None:
        """The main metric, if all parts have the same."""
        metrics = {member.metric for member in self.members}
        return metrics.pop() if len(metrics) == 1 else None

    @property
    def extremes(self) -> tuple[Part, Part] | None:
        """The best and the worst predicted part, if their scores can be compared."""
        metric = self.shared_metric
        # An error is in its target's own unit.
        if metric is None or (metric in cutoffs.ERROR_METRICS and self.has_several_targets):
            return None
        sign = 1 if metric in cutoffs.ERROR_METRICS else -1
        ranked = sorted(self.parts, key=lambda part: sign * part.answer.best.test[metric])
        return (ranked[0], ranked[-1]) if len(ranked) > 1 else None

    @property
    def extremes_overlap(self) -> bool:
        """Whether the intervals of those two scores meet."""
        intervals = [
            part.answer.evaluation.intervals[part.answer.metric] for part in self.extremes or ()
        ]
        return max(each.low for each in intervals) <= min(each.high for each in intervals)

    @property
    def leaders(self) -> dict[str, list[Part]]:
        """Each feature that some model relies on most, with those parts; the commonest first."""
        found: dict[str, list[Part]] = {}
        for part in self.parts:
            if part.leader:
                found.setdefault(part.leader, []).append(part)
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    @property
    def factors(self) -> list[str]:
        """The features that clearly matter to some part, by their best rank."""
        ranks: dict[str, list[int]] = {}
        for part in self.skilled_parts:
            for rank, importance in enumerate(part.answer.importances[:FACTORS_PER_PART]):
                if importance.clear:
                    ranks.setdefault(importance.feature, []).append(rank)
        return sorted(ranks, key=lambda name: (min(ranks[name]), -len(ranks[name])))

    @property
    def common_factors(self) -> list[str]:
        """The features that lead in every model with skill, other than one that is always first."""
        if len(self.skilled_parts) < 2:
            return []
        leading = [part.answer.leading_features for part in self.skilled_parts]
        common = [name for name in self.factors if all(name in names for names in leading)]
        return [name for name in common if len(self.leaders.get(name, ())) < len(leading)]

    @property
    def left_out_of_all(self) -> dict[str, list[str]]:
        """By reason, the columns that no model uses, other than the targets."""
        used = {name for member in self.members for name in member.data.features}
        found = {}
        for reason, names in self.data.unexpectedly_dropped.items():
            unused = [name for name in names if name not in used and name not in self.targets]
            if unused:
                found[reason] = unused
        return found

    def lacking_in(self, part: Part) -> list[str]:
        """The features that another part uses and this one does not, other than the targets."""
        used = dict.fromkeys(name for member in self.members for name in member.data.features)
        return [name for name in used if name not in (*part.answer.data.features, *self.targets)]

    def parts_with(self, code: str) -> list[Part]:
        """Those that have this finding."""
        return [part for part in self.parts if part.answer.finding(code)]

    def position_of(self, part: Part) -> int:
        """What `as_member` takes to turn to this part."""
        return next(place for place, other in enumerate(self.parts) if other is part)
