"""The answer to a regression."""

from typing import Literal

from reportgen.kinds.regress.settings import Family
from reportgen.results.answer import GroupedAnswer
from reportgen.results.formulas import Formula, applied, constant
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record

LEVEL = 0.05
INTERCEPT = "intercept"
# Above this variance inflation, a coefficient is not read on its own.
COLLINEAR = 10.0
Errors = Literal["classical", "robust", "clustered", "serial"]
Method = Literal[
    "linear", "mixed", "serial", "logistic", "ordinal", "poisson", "negative_binomial", "curve"
]


class Coefficient(Record):
    """One number of an equation, in the table's own units."""

    term: str
    """A plain number's is its column's name, and a level's is such as `Sex[male]`."""
    by: str | None = None
    estimate: float
    se: float
    p: float
    """Not adjusted for the number of terms."""
    low: float
    high: float
    """The 95% interval."""


class Regressor(Record):
    """What a coefficient multiplies: a number, where some categories have certain levels."""

    name: str
    term: str
    """The term that it belongs to, such as `Sex`."""
    number: Formula | None = None
    levels: dict[str, str] = {}
    sd: float = 0.0
    span: tuple[float, float] = (0.0, 0.0)
    """Its least and its greatest value in the fitted rows."""
    is_flag: bool = False

    @property
    def formula(self) -> Formula:
        """The whole product."""
        product = self.number or constant(1.0)
        for column, level in self.levels.items():
            test = applied("is_level", Formula(operation="column", value=column), constant(level))
            product = applied("*", product, test)
        return product

    @property
    def inputs(self) -> list[str]:
        """The columns that it is made of."""
        return list(dict.fromkeys(str(part.value) for part in self.formula.using("column")))


class TermTest(Record):
    """The test of one term, with all of its coefficients, after all terms that do not contain it."""

    term: str
    df: int
    df_error: float | None
    """Null for a χ² test."""
    statistic: float | None
    """F, or χ²; null where the fit is exact."""
    p: float
    p_adjusted: float
    sum_squares: float | None = None
    inflation: float = 1.0
    """The variance inflation from the terms that share no column with it."""

    @property
    def is_significant(self) -> bool:
        """At the 5% level, after adjusting for the number of terms."""
        return self.p_adjusted < LEVEL


class Shape(Record):
    """One of the shapes that were compared."""

    name: str
    n_parameters: int
    r2: float | None
    sigma: float | None
    """Both are null if its fit did not converge."""


class Curve(Record):
    """A curve of a stated or a chosen form. Its parameters stand in the formula as columns do."""

    formula: Formula
    parameters: list[str]
    inputs: list[str]
    shape: str | None = None
    shapes: list[Shape] = []
    course: Literal["rising", "falling", "peak", "valley", "other"] | None = None
    """Over the observed range of its one input."""
    turn: tuple[float, float] | None = None
    line: list[tuple[float, float]] = []
    points: list[tuple[float, float]] = []


class Settled(Record):
    """Rows whose outcome is always the same extreme one, which no finite coefficient can give."""

    column: str
    level: str
    outcome: float
    n_rows: int
    p_adjusted: float
    """The chance of that by accident, for any level of any term. Subjects count once."""


class Checks(Record):
    """The conditions of a fit. Null means that a check does not apply, or has too few rows."""

    equal_variance_p: float | None = None
    normality_p: float | None = None
    skewness: float | None = None
    durbin_watson: float | None = None
    curvature_p: float | None = None
    """Of adding the square of the fitted predictor."""
    dispersion: float | None = None
    """Pearson's χ² per degree of freedom, in the Poisson fit."""
    overdispersion_p: float | None = None
    zeros: tuple[int, float] | None = None
    """How many counts are 0, and how many the model expects."""
    parallel_p: float | None = None
    """Of one slope serving for every cut of an ordinal target."""
    events_per_coefficient: float | None = None
    largest_cook: float | None = None


class Variation(Record):
    """The fit again, with other standard errors or without its most influential rows."""

    errors: Errors
    n_removed: int = 0
    largest_change: float
    """With other errors, the greatest ratio of two; else the greatest move, in standard errors."""
    changed: list[str]
    """The terms whose verdict, or the sign of whose significant coefficient, differs."""


class Equation(Record):
    """The fit for all rows, or for one value of `by`."""

    by: str | None
    method: Method
    errors: Errors
    n: int
    n_subjects: int | None = None
    regressors: list[Regressor] = []
    baselines: dict[str, str] = {}
    """Each category's level that has no coefficient."""
    curve: Curve | None = None
    cutpoints: list[float] = []
    classes: list[str] = []
    """For an ordinal fit, the classes that the cutpoints lie between."""
    digits: int = 4
    """The significant digits that the printed equation needs to give the fitted values."""
    tests: list[TermTest] = []
    overall: TermTest | None = None
    """All terms together; only with the model's own errors."""
    sigma: float | None = None
    subject_sd: float | None = None
    rho: float | None = None
    alpha: float | None = None
    widening: float = 1.0
    """The factor on a likelihood's standard errors, where the coefficients are many for the rows."""
    adjusted_r2: float | None = None
    aic: float | None = None
    is_exact: bool = False
    fit: dict[str, float]
    validated: dict[str, float] = {}
    """The same scores from cross-validation; empty if the rows are too few."""
    baseline_accuracy: float | None = None
    is_forward: bool = False
    """Whether the rows are a series, which is validated forward in time."""
    units: Literal["rows", "subjects", "moments", "series"] = "rows"
    """What hangs together."""
    trend: str | None = None
    """The term that was added because the target and a feature both have a trend."""
    fixed_units: str | None = None
    """The column whose few subjects or series each got a coefficient."""
    candidates: list[Regressor] = []
    """All that the search chose from."""
    search: tuple[list[list[int]], list[int]] | None = None
    """Their places, from 1: those of each term that it could add, and those that it began with."""
    parts: list[int] = []
    """The places of the log-ratios among the coefficients, which then add up to 0."""
    aliased: list[str] = []
    """Regressors that were left out because the others determine them."""
    settled: list[Settled] = []
    checks: Checks = Checks()
    other_errors: Variation | None = None
    without_influential: Variation | None = None
    residual_points: list[tuple[float, float]] = []
    """Fitted values with residuals or, for classes, bins of expected with observed values."""
    quantile_points: list[tuple[float, float]] = []

    @property
    def significant(self) -> list[TermTest]:
        """The significant terms that the question asked about, the clearest first."""
        own = [test for test in self.tests if test.term not in (self.trend, self.fixed_units)]
        return sorted((test for test in own if test.is_significant), key=lambda test: test.p)

    @property
    def has_powers(self) -> bool:
        """Whether a number has a term of its own, and a power of it has another."""
        numbers = [regressor.number for regressor in self.regressors if regressor.number]
        return any(number.operation == "**" and number.operands[0] in numbers for number in numbers)

    @property
    def has_products(self) -> bool:
        """Whether a term is made of several columns."""
        return any(len(regressor.inputs) > 1 for regressor in self.regressors)

    @property
    def clearly_settled(self) -> list[Settled]:
        """The levels whose one outcome is no accident."""
        return [item for item in self.settled if item.p_adjusted < LEVEL]

    @property
    def depends_on_time(self) -> bool:
        """Whether the rows' order changed the fit or its errors."""
        return bool(self.trend) or "serial" in (self.method, self.errors)

    @property
    def metric(self) -> str:
        """The name of the main score."""
        return next(iter(self.fit))


class Failure(Record):
    """A value of `by` that has no equation."""

    by: str
    reason: str


class GroupContrast(Record):
    """Whether a coefficient is the same for all values of `by`."""

    term: str
    statistic: float
    p: float
    p_adjusted: float


class Forecasts(Record):
    """The equation's answers for the rows that were to be predicted."""

    identifiers: dict[str, list[str]]
    columns: dict[str, list[float | str | None]]
    """`prediction`, then `p_LABEL` for classes, or the 90% interval's `lower` and `upper`."""
    n_filled: int
    """Rows with a gap or an unknown level, for which a typical value stood in."""
    n_outside: int
    coverage: float | None
    """The share of cross-validated rows that such an interval held."""

    @property
    def values(self) -> list[float | str]:
        """The predictions that could be made."""
        return [value for value in self.columns["prediction"] if value is not None]


class RegressAnswer(GroupedAnswer):
    """The equation of a target."""

    WARNINGS = (
        *("no_term_shown", "failed_groups", "aliased_terms", "settled_rows", "many_rows_lost"),
        *("exact_fit", "order_taken_as_time", "curved_residuals", "predicts_poorly"),
    )

    kind: Literal["regress"] = "regress"
    target: str
    family: Family
    family_reason: str
    classes: list[str] = []
    """Negative then positive, or from low to high."""
    row_column: str | None = None
    """The name of the rows' position, where that stands for time."""
    n_incomplete: int = 0
    """Rows that are left out for a gap in some feature."""
    is_selected: bool = False
    coefficients: list[Coefficient]
    equations: list[Equation]
    failures: list[Failure] = []
    contrasts: list[GroupContrast] = []
    predictions: Forecasts | None = None
    prediction_preparation: Preparation | None = None

    def coefficients_of(self, equation: Equation) -> dict[str, Coefficient]:
        """One equation's, by name."""
        return {item.term: item for item in self.coefficients if item.by == equation.by}

    def estimates_of(self, equation: Equation) -> dict[str, float]:
        """The same as plain numbers."""
        return {name: item.estimate for name, item in self.coefficients_of(equation).items()}

    @property
    def first(self) -> Equation:
        """The only equation, or the first group's."""
        return self.equations[0]

    @property
    def has_common_baselines(self) -> bool:
        """Whether every equation compares a category with the same level."""
        return all(equation.baselines == self.first.baselines for equation in self.equations)

    @property
    def n_settled(self) -> int:
        """The rows that were set aside because their level has only one outcome."""
        return sum(item.n_rows for equation in self.equations for item in equation.settled)

    @property
    def clear_contrasts(self) -> list[GroupContrast]:
        """The coefficients that differ significantly between the values of `by`."""
        return [item for item in self.contrasts if item.p_adjusted < LEVEL]
