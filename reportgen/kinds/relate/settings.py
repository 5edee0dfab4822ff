"""The settings of a question about relations."""

from typing import Annotated, Literal

from pydantic import BeforeValidator

from reportgen.settings.base import About, Flag, Label, Labels, comma_separated
from reportgen.settings.table import GroupedQuestion

TestName = Literal[
    "chi2", "yates", "fisher",
    "welch", "student", "anova", "mann_whitney", "kruskal",
    "paired_t", "wilcoxon", "friedman",
    "pearson", "spearman", "kendall",
]  # fmt: skip


class RelateQuestion(GroupedQuestion):
    """Each feature against the target or, without one, every pair of features."""

    ASKS = About("Are these related?", "它们之间有关系吗？")
    MAIN = ("target", "by", "group", "features")

    test: Annotated[
        Annotated[list[TestName], BeforeValidator(comma_separated)],
        About(
            "relate: the test, such as fisher, welch, kruskal or pearson. [default: from the data]",
            "relate：指定检验，如 fisher、welch、kruskal、pearson。[默认：按数据选择]",
            Flag("NAME"),
        ),
    ] = []
    control: Annotated[
        Labels,
        About(
            "relate: columns to hold fixed, as in a partial correlation.",
            "relate：要控制的列，如用于偏相关。",
            Flag("COLS", type=list[str]),
        ),
    ] = []
    counts: Annotated[
        Label | None,
        About(
            "relate: the column that says how many cases each row stands for; none to disable.",
            "relate：频数列，即每一行代表多少个样本；none 表示没有。",
            Flag("COL"),
        ),
    ] = None
    paired: Annotated[
        bool,
        About(
            "relate: the columns measure one quantity, such as before and after.",
            "relate：各列是同一个量的配对测量，如前测与后测。",
            Flag(type=bool, names=("--paired",)),
        ),
    ] = False
    grey: Annotated[
        bool,
        About(
            "relate: add grey relational grades.",
            "relate：加入灰色关联度。",
            Flag(type=bool, names=("--grey",)),
        ),
    ] = False
    runs: Annotated[
        bool,
        About(
            "relate: test whether the order of the values is random.",
            "relate：用游程检验判断取值的先后次序是否随机。",
            Flag(type=bool, names=("--runs",)),
        ),
    ] = False
    adjust: Annotated[
        Literal["holm", "fdr"],
        About(
            "relate: how p-values allow for many tests. [default: holm]",
            "relate：多重检验的校正方法。[默认：holm]",
            Flag("holm|fdr"),
        ),
    ] = "holm"


SETTINGS = RelateQuestion
