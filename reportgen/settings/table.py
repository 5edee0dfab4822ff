"""The settings of a question about a table: its columns' roles, and its rows to predict."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reportgen.results.record import Text
from reportgen.settings.base import About, Flag, Label, Labels, Question
from reportgen.settings.steps import Place, Steps
from reportgen.settings.workspace import source_key

Positive = Annotated[
    Label | None,
    About(
        "The positive class. [default: the one that says yes, else the rarer]",
        "正类。[默认：表示“是”的一类，否则取较少的一类]",
        Flag("LABEL"),
    ),
]
Seed = Annotated[
    int,
    About("Random seed. [default: 42]", "随机种子。[默认：42]", Flag("N", type=int)),
    Field(ge=0, lt=2**31),
]


def _as_place(value: Any) -> Any:
    """A file alone is short for `{ data = file }`."""
    return value if isinstance(value, dict | Place) else {"data": value}


class TableQuestion(Steps, Question):
    """A question about a table. It need not have a target."""

    target: Annotated[
        Label | None,
        About(
            "The column to predict or explain; whole words of its name will do.",
            "要预测或解释的列，可只写列名中独有的一部分。",
            Flag(
                "COL",
                names=(
                    "--target",
                    "-t",
                ),
            ),
        ),
    ] = None
    noun: Annotated[Text | None, About("What a row is.", "每一行代表什么。")] = None
    features: Annotated[
        Labels,
        About(
            "Use only these columns: a,b or a pattern such as p1_*.",
            "只使用这些列：a,b 或 p1_* 这样的通配符。",
            Flag("COLS", type=list[str]),
        ),
    ] = []
    drop: Annotated[
        Labels,
        About(
            "Leave a column out. May be repeated.",
            "不使用某列，可重复。",
            Flag("COL", type=list[str]),
        ),
    ] = []
    keep: Annotated[
        Labels,
        About(
            "Use a column that would be left out.",
            "强制使用某列，可重复。",
            Flag("COL", type=list[str]),
        ),
    ] = []
    composition: Annotated[
        bool | Labels,
        About(
            "The number features are parts of a whole; a study can list the parts.",
            "数值特征是同一整体的各个成分；研究文件中可列出各成分。",
            Flag(type=bool, names=("--composition",)),
        ),
    ] = False
    group: Annotated[
        Label | None,
        About(
            "Keep each subject on one side of every split; none to disable.",
            "同一个体不跨越划分；none 表示不分组。",
            Flag("COL"),
        ),
    ] = None
    time: Annotated[
        Label | None,
        About("Make every split forward in this column.", "所有划分按此列向前。", Flag("COL")),
    ] = None
    predict: Annotated[
        Any, About("A file or a sheet of rows to predict.", "待预测的文件或工作表。", Flag("FILE"))
    ] = None
    predict_sheet: Annotated[
        Label | None, About("The sheet of that file.", "待预测文件中的工作表。", Flag("NAME"))
    ] = None

    predict_from: Annotated[
        dict[str, Annotated[Place, BeforeValidator(_as_place)]],
        About(
            "For the rows to predict: the file that replaces each named table's own.",
            "对待预测数据，各表改用的文件。",
        ),
    ] = {}

    @property
    def names_rows_to_predict(self) -> bool:
        """Whether the rows to predict lie outside the question's own table."""
        return self.predict is not None or self.predict_sheet is not None or bool(self.predict_from)

    def computed_with(self) -> list[str]:
        """Also the column of the time."""
        return [*super().computed_with(), self.time or ""]

    def inputs(self) -> list[Path]:
        """The table, the joined tables and the rows to predict, where they are files."""
        new_places = [Place(data=self.predict), *self.predict_from.values()]
        return super().inputs() + [path for place in new_places for path in place.files()]

    def all_targets(self) -> list[str]:
        """The columns that it predicts or explains."""
        return [self.target] if self.target else []

    def targets_among(self, questions: Iterable[Question]) -> list[str]:
        """The targets of those questions that may be about the same rows as this one."""
        targets = []
        for other in questions:
            if not isinstance(other, TableQuestion):
                continue
            if self.table or other.table or self._source_keys() & other._source_keys():
                targets += other.all_targets()
        return targets

    def _source_keys(self) -> set[object]:
        return {source_key(source) for source in self.sources()}


class GroupedQuestion(TableQuestion):
    """A question that can be answered for each value of a column."""

    by: Annotated[
        Label | None,
        About("Answer for each value of this column.", "按此列的取值分别作答。", Flag("COL")),
    ] = None
