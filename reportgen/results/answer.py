"""What the answers to all kinds of question share."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from reportgen.results.data import TableFacts, TimeOrder
from reportgen.results.record import Record, Text, Value


class Finding(Record):
    """A judgement of an answer, with the numbers that it rests on."""

    code: str
    kind: Literal["strength", "weakness", "note"]
    evidence: dict[str, Value | list[str]] = {}


class Answer(Record):
    """One question's part of results.json. Each kind adds its own fields."""

    WARNINGS: ClassVar[tuple[str, ...]] = ()
    """The findings that a team must know of before it quotes the answer."""

    kind: str
    name: str | None = None
    number: int | None = None
    """As the contest numbers it."""
    title: Text | None = None
    """The question in the team's words; pass it through `own()`."""
    findings: list[Finding] = []
    handed_on: dict[str, list[Value]] = {}
    """The answer for each row, by column, where a later table or question takes it."""

    @property
    def members(self) -> Sequence[Answer]:
        """The answers that it is made of, such as one prediction for each target."""
        return []

    @property
    def warnings(self) -> list[str]:
        """The codes of those findings that every summary repeats."""
        return [finding.code for finding in self.findings if finding.code in self.WARNINGS]

    @property
    def finding_codes(self) -> list[str]:
        """The code of every finding, in the order in which they are told."""
        return [finding.code for finding in self.findings]

    def findings_of(self, kind: str) -> list[Finding]:
        """The findings of one kind: strength, weakness or note."""
        return [finding for finding in self.findings if finding.kind == kind]

    def finding(self, *codes: str) -> Finding | None:
        """The first finding with one of these codes."""
        for finding in self.findings:
            if finding.code in codes:
                return finding
        return None


class TableAnswer(Answer):
    """The answer to a question about a table."""

    data: TableFacts


class GroupedAnswer(TableAnswer):
    """The answer to a question that tests or fits, for all rows or for each value of `by`."""

    by: str | None
    order: TimeOrder | None = None
    n_subjects: int | None = None
    n_without_target: int = 0
    n_without_by: int = 0
    """Rows that are left out for a gap in `by`."""


class ItemsAnswer(GroupedAnswer):
    """The answer to a question that gives each row a cluster or a rank."""

    identifiers: dict[str, list[str]]
    """The columns that tell the rows apart, for all rows in the table's order."""
    known: str | None = None
    """The study's target, which the answer is only compared with."""
    behind_known: list[str] = []
    """The features that an earlier answer ties to it, so that some agreement is built in."""

    @property
    def target(self) -> None:
        """It explains no column."""
        return None

    @property
    def name_columns(self) -> list[str]:
        """Those of `identifiers` that it takes to tell the rows of one group apart."""
        names = [name for name in self.identifiers if name != self.by]
        for count in range(1, len(names)):
            cells = [self.identifiers[name] for name in (*names[:count], *filter(None, [self.by]))]
            if len(set(zip(*cells, strict=True))) == len(cells[0]):
                return names[:count]
        return names
