"""A table whose rows are to be grouped or ranked. They need names, and no target."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from reportgen.portable.columns import as_labels, column_type
from reportgen.preparing.answered import AnsweredRows
from reportgen.preparing.examining import Examined, examine
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.unlabelled import Unlabelled, identifiers
from reportgen.results.data import TableFacts
from reportgen.settings.table import GroupedQuestion
from reportgen.settings.workspace import Workspace


@dataclass(frozen=True)
class Items:
    """The rows with their columns' roles. `known` is the study's target, to set the answer against."""

    examined: Examined
    facts: TableFacts
    known: str | None

    @property
    def frame(self) -> pd.DataFrame:
        """All rows."""
        return self.examined.prepared.frame

    def groups(self) -> dict[str | None, pd.DataFrame]:
        """The rows of each value of `by`, or else all rows, in the table's order."""
        by = self.examined.by
        if by is None:
            return {None: self.frame}
        labels = as_labels(self.frame[by])
        return {value: self.frame[labels == value] for value in self.examined.levels(by)}

    def shared_fields(self, question: GroupedQuestion) -> dict[str, Any]:
        """Those of every such answer. The order of the rows plays no part in one."""
        own: dict[str, Any] = {"order": None, "identifiers": self.names(), "known": self.known}
        own["behind_known"] = [
            name
            for name in self.facts.features
            if self.known and self.examined.is_circular(self.known, name)
        ]
        return self.examined.shared_fields(question) | own

    def scales(self) -> dict[str, list[str]]:
        """The levels of each feature that the study orders."""
        ordered = filter(self.examined.is_ordered, self.facts.features)
        return {name: self.examined.prepared.rule(name).levels for name in ordered}

    def names(self) -> dict[str, list[str]]:
        """The columns that tell the rows apart, or else the rows' numbers; and the one in `by`."""
        rows = Unlabelled(self.frame, self.examined.prepared.tables[0])
        found = identifiers(rows, self.facts)
        if not found or pd.DataFrame(found).duplicated().any():
            for name, column in self.frame.items():
                if column_type(column) == "category" and column.is_unique:
                    found = {str(name): column.fillna("").tolist()} | found
                    break
        found = found or {"row": list(map(str, self.frame.index))}
        if self.examined.by:
            found[self.examined.by] = as_labels(self.frame[self.examined.by]).fillna("").tolist()
        return found

    def answered(self, inputs: list[str], columns: dict[str, list[Any]]) -> AnsweredRows:
        """The table with an answer for each row, which is worked out from `inputs`."""
        answers = pd.DataFrame(columns, self.frame.index)
        numbers = answers.select_dtypes("number").columns
        answers = answers.astype(dict.fromkeys(numbers, float))
        return AnsweredRows(self.examined.prepared, self.facts, inputs, answers)


def items_of(prepared: Prepared, question: GroupedQuestion, workspace: Workspace) -> Items:
    """A target is no feature, and a row without one is a row like any other."""
    known = prepared.target
    others = question.targets_among(workspace.questions)
    question = question.model_copy(update={"target": None})
    examined = examine(replace(prepared, target=None), question, other_targets=others)
    if known is not None and known != examined.by:
        examined.reasons[known] = "compared"
    else:
        known = None
    _find_names_within_groups(examined)
    facts = examined.facts(question)
    refuse_unsettled(examined.prepared.unsettled_points([*facts.used, *filter(None, [known])]))
    return Items(examined, facts, known)


def _find_names_within_groups(examined: Examined) -> None:
    """In a table of firms by year, the firm names a row within its year, and is no feature."""
    if examined.by is None:
        return
    frame = examined.prepared.frame
    for name, reason in examined.reasons.items():
        is_text = column_type(frame[name]) == "category" and not examined.is_ordered(name)
        is_free = reason in ("used", "not_listed")
        if is_free and is_text and not frame.duplicated([examined.by, name]).any():
            examined.reasons[name] = "identifier"
