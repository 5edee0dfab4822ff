"""Makes a table of a question's rows and its answer, for later tables and questions."""

from dataclasses import dataclass

import pandas as pd

from reportgen.portable.columns import column_type
from reportgen.portable.stacking import with_rows_below
from reportgen.preparing.handing_on import handed_on, with_lasting_rules
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.unlabelled import Unlabelled
from reportgen.results.data import TableFacts
from reportgen.results.preparation import Answered, Preparation
from reportgen.results.record import Value


@dataclass(frozen=True)
class AnsweredRows:
    """A question's table, and its answer for each row."""

    prepared: Prepared
    facts: TableFacts
    inputs: list[str]
    """The columns that the answer was worked out from."""
    known: pd.DataFrame
    """The answer's columns, indexed like the table. A row that it lacks has no answer."""
    unlabelled: Unlabelled | None = None
    new: pd.DataFrame | None = None
    """The same for the rows to predict, in their order."""
    keys: pd.DataFrame | None = None
    """Where the answer has rows of its own, as a forecast has: they replace the table's."""

    @property
    def _rows_below(self) -> Unlabelled | None:
        """The rows to predict, unless they are the table's own."""
        return self.unlabelled if self.unlabelled and self.unlabelled.record else None

    def of_own_rows(self) -> pd.DataFrame:
        """The answers for the table's own rows, those with a blank target included."""
        if self.unlabelled and self.new is not None and not self._rows_below:
            return pd.concat([self.known, self.new.set_axis(self.unlabelled.frame.index)])
        return self.known

    def _answers(self) -> pd.DataFrame:
        if self.keys is not None:
            return self.known
        answers = self.of_own_rows().reindex(self.prepared.frame.index)
        if self._rows_below and self.new is not None:
            answers = pd.concat([answers, self.new])
        return answers.reset_index(drop=True)

    def values(self) -> dict[str, list[Value]]:
        """The answer's columns, for results.json."""
        answers = self._answers()
        if self.keys is not None:
            dates = dict.fromkeys(self.keys.select_dtypes("datetime"), "str")
            answers = pd.concat([self.keys.astype(dates), answers], axis=1)
        return answers.astype(object).where(answers.notna(), None).to_dict("list")

    def as_table(self, name: str) -> Prepared:
        """The rows, then any rows to predict, with the answer's columns beside them."""
        prepared = self.prepared
        answers = self._answers()
        frame = prepared.frame.reset_index(drop=True) if self.keys is None else self.keys
        below = self._rows_below
        if below:
            frame = with_rows_below(frame, below.frame, prepared.target)
        composition = prepared.record.composition
        left_out = list(composition.made.values()) if composition else []
        frame = frame.drop(columns=left_out)
        time = self.facts.time
        renamed = {}
        for column in answers.columns.intersection(frame.columns):
            renamed[column] = f"{column} (before {name})"
        frame = pd.concat([frame.rename(columns=renamed), answers], axis=1)
        step = Answered(
            columns={column: column_type(answers[column]) for column in answers},
            own_keys={}
            if self.keys is None
            else {key: column_type(self.keys[key]) for key in self.keys},
            inputs=self.inputs,
            renamed=renamed,
            target=prepared.target,
            new=below.record if below else None,
            n_new=len(below.frame) if below else 0,
            n_unanswered=int(answers.isna().all(axis=1).sum()),
            left_out=left_out,
            group=self.facts.group,
            time=time
            if time and time in frame and self.facts.column(time).reason == "time"
            else None,
        )
        table = handed_on(prepared, {})
        record = Preparation(source=table.source, name=name, answer=step)
        rules = with_lasting_rules(
            {}, prepared, [column for column in frame if column not in answers]
        )
        frame = frame.set_axis(frame.index + 1)
        return Prepared(frame, record, rules, None, [table], parents=[prepared])
