"""The settings of a search for the best inputs."""

from typing import Annotated, Literal

from reportgen.settings.base import About, Labels, Question


class OptimizeQuestion(Question):
    """In its expressions, an earlier question's name stands for that question's prediction."""

    ASKS = About("Which inputs give the best outcome?", "什么条件下结果最好？")
    MAIN = ("maximize", "minimize", "vary", "subject_to")

    maximize: Annotated[Labels, About("What to make greatest.", "要最大化的表达式。")] = []
    minimize: Annotated[Labels, About("What to make least.", "要最小化的表达式。")] = []
    vary: Annotated[
        dict[str, Literal["observed", "values"] | list[float] | list[str]],
        About(
            "The columns to vary, each with its range or its values.", "可调整的列及其范围或取值。"
        ),
    ]
    subject_to: Annotated[Labels, About("Conditions that must hold.", "必须满足的约束。")] = []
    hold: Annotated[
        dict[str, float | str],
        About("The values of inputs that do not vary.", "不调整的输入的取值。"),
    ] = {}
    rows: Annotated[
        str | None,
        About(
            "Optimize each row that meets this, or all.",
            "对满足此条件的每一行分别优化；all 表示全部。",
        ),
    ] = None

    def expressions_of_models(self) -> list[str]:
        """The objectives and the constraints."""
        return [*self.maximize, *self.minimize, *self.subject_to]


SETTINGS = OptimizeQuestion
