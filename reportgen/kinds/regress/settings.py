"""The settings of a regression."""

from typing import Annotated, Literal

from reportgen.settings.base import About, Flag, Labels
from reportgen.settings.table import GroupedQuestion, Positive

Family = Literal["linear", "logistic", "ordinal", "poisson", "negative_binomial"]


class RegressQuestion(GroupedQuestion):
    """A target, and the terms or the curve that should explain it."""

    ASKS = About("What is the equation?", "方程是什么？")
    MAIN = ("target", "by", "group", "features")

    terms: Annotated[
        Labels,
        About(
            'regress: a term, such as "week ** 2" or "week * bmi". May be repeated.',
            'regress：方程中的一项，如 "week ** 2"、"week * bmi"，可重复。',
            Flag("TERM", type=list[str]),
        ),
    ] = []
    family: Annotated[
        Family | None,
        About(
            "regress: linear, logistic, ordinal, poisson or negative_binomial. [default: from the target]",
            "regress：linear、logistic、ordinal、poisson 或 negative_binomial。[默认：按目标选择]",
            Flag("NAME"),
        ),
    ] = None
    curve: Annotated[
        str | None,
        About(
            'regress: a form such as "a * exp(b * x)", or auto.',
            'regress：曲线的形式，如 "a * exp(b * x)"；auto 表示自动比较。',
            Flag("FORM"),
        ),
    ] = None
    start: Annotated[
        dict[str, float], About("First guesses for a curve's parameters.", "曲线参数的初始值。")
    ] = {}
    select: Annotated[
        bool,
        About(
            "regress: keep only the terms that a stepwise search picks.",
            "regress：只保留逐步筛选选出的项。",
            Flag(type=bool, names=("--select",)),
        ),
    ] = False
    errors: Annotated[
        Literal["auto", "classical", "robust"],
        About(
            "regress: the standard errors. [default: auto]",
            "regress：标准误的算法。[默认：auto]",
            Flag("auto|classical|robust"),
        ),
    ] = "auto"
    positive: Positive = None

    def computed_with(self) -> list[str]:
        """Also the curve, and the terms that are more than a product of columns."""
        computed = [term for term in self.terms if "**" in term or set(term) & set("(^/+")]
        return [*super().computed_with(), *computed, self.curve or ""]


SETTINGS = RegressQuestion
