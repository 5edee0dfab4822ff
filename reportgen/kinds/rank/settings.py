"""The settings of a ranking."""

from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.settings.base import About, Flag, Label, Labels, comma_separated
from reportgen.settings.table import GroupedQuestion, Seed

OBJECTIVE = ("entropy", "critic", "equal", "pca")


def _as_number(value: Any) -> Any:
    """A judgement such as "1/3" has no exact decimal."""
    try:
        return float(Fraction(value.replace(" ", ""))) if isinstance(value, str) else value
    except ZeroDivisionError:
        return value


def _as_weights(value: Any) -> Any:
    """A flag gives the team's numbers as 3,2,1."""
    if isinstance(value, str):
        return value.lower() if value.isalpha() else comma_separated(value)
    return value


def _as_grades(value: Any) -> Any:
    if isinstance(value, str) and not value.isdigit():
        return comma_separated(value)
    return value


Weight = Annotated[float, BeforeValidator(_as_number), Field(ge=0)]
Weights = str | dict[str, Weight] | list[Weight] | list[list[Weight]]


class RankQuestion(GroupedQuestion):
    """The indicators' directions and weights, and how to present the ranking."""

    ASKS = About("Which is best?", "哪个最好？")
    MAIN = ("weights", "features", "columns.better")

    high: Annotated[
        Labels,
        About(
            "rank: indicators that are best when high.",
            "rank：越大越好的指标。",
            Flag("COLS", type=list[str]),
        ),
    ] = []
    low: Annotated[
        Labels,
        About(
            "rank: indicators that are best when low.",
            "rank：越小越好的指标。",
            Flag("COLS", type=list[str]),
        ),
    ] = []
    weights: Annotated[
        Weights,
        BeforeValidator(_as_weights),
        About(
            "rank: entropy, critic, equal, pca, your own numbers or an AHP matrix. [default: entropy]",
            "rank：entropy、critic、equal、pca、自定的权重或 AHP 判断矩阵。[默认：entropy]",
            Flag("NAME"),
        ),
    ] = "entropy"
    normalize: Annotated[
        Literal["vector", "minmax"],
        About("How indicators are brought to one scale for TOPSIS.", "TOPSIS 中指标的归一化方式。"),
    ] = "vector"
    top: Annotated[
        int | None, About("rank: name the best N.", "rank：选出最好的 N 个。", Flag("N", type=int))
    ] = Field(default=None, ge=1)
    grades: Annotated[
        Annotated[int, Field(ge=2, le=26)] | Annotated[list[Label], Field(min_length=2)] | None,
        BeforeValidator(_as_grades),
        About(
            "rank: how many grades, or their names from the best down.",
            "rank：等级数，或由好到差的等级名称。",
            Flag("N"),
        ),
    ] = None
    cuts: Annotated[
        list[Annotated[float, Field(gt=0, lt=1)]],
        About(
            "The least score of each grade but the last. [default: equal shares]",
            "除末级外各等级的最低得分。[默认：各级数量相等]",
        ),
    ] = []
    seed: Seed = 42


SETTINGS = RankQuestion
