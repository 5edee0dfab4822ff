"""A linear model, written out in the table's own units."""

from typing import Literal

from reportgen.results.record import Record

# A formula shows this many terms.
MOST_WRITTEN_TERMS = 12

Link = Literal["identity", "log", "logit", "softmax"]


class LinearTerm(Record):
    """One variable of the equation, with its coefficient."""

    feature: str
    kind: Literal["number", "log", "date", "ordered", "level", "missing", "other"]
    """A number or its logarithm; days from 1970; a level's place from 1; or 1 where that holds."""
    level: str | None = None
    reference: str | None = None
    """The category's commonest level, which has no term. Null if that is a gap."""
    rare: list[str] = []
    """For any other level: the known ones that it stands for."""
    coefficients: list[float]
    """One, or one for each of several classes."""
    step: float = 1
    """A round change of the variable that is usual in this table."""
    fill: float | None = None
    """What a gap counts as, if the column has gaps and one value fills them."""
    added: float = 0
    """What is added before a logarithm is taken."""
    least: float | None = None
    """A lower value counts as this before a logarithm is taken. Null if no row has one."""

    @property
    def is_indicator(self) -> bool:
        """Whether the variable is 1 or 0."""
        return self.kind in ("level", "missing", "other")


class LinearEquation(Record):
    """The chosen model as a sum. The terms that vary most among the rows come first."""

    link: Link
    intercepts: list[float]
    terms: list[LinearTerm]
    digits: int
    """Significant digits at which the printed equation still gives the model's predictions."""
    n_fitted: int
    n_zero: int = 0
    """Terms that are left out, since the penalty set them to 0."""
    limits: tuple[float, float] | None = None
    """Predictions are kept between these."""

    @property
    def written_terms(self) -> list[LinearTerm]:
        """Those that the paper's formula and table show."""
        return self.terms[:MOST_WRITTEN_TERMS]

    @property
    def is_written_whole(self) -> bool:
        """Whether the paper shows every term."""
        return len(self.terms) <= MOST_WRITTEN_TERMS

    def terms_to_read(self, features: list[str]) -> list[LinearTerm]:
        """The largest written term of each of these features, if it has a plain reading."""
        first: dict[str, LinearTerm] = {}
        for term in self.written_terms:
            if term.kind != "other" and not term.added:
                first.setdefault(term.feature, term)
        return [first[name] for name in features if name in first]
