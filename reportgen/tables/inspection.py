"""What `inspect` shows: how a file is read and how each column would be used."""

from reportgen.results.data import Column
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record
from reportgen.study import Question
from reportgen.tables.describe import describe_column
from reportgen.tables.prepare import prepare
from reportgen.tables.roles import assign_reasons


class Inspection(Record):
    n_rows: int
    columns: list[Column]
    preparation: Preparation


def inspect(question: Question) -> Inspection:
    prepared = prepare(question)
    frame, tallies = prepared.frame, prepared.tallies
    reasons, _ = assign_reasons(prepared, question)
    columns = [describe_column(frame[name], tallies[name], why) for name, why in reasons.items()]
    return Inspection(n_rows=len(frame), columns=columns, preparation=prepared.record)
