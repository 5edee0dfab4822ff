"""The settings that say where a table lies, how it is read and prepared, and its columns' roles."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from reportgen.results.record import Text
from reportgen.settings.base import About, Flag, Label, Labels, Question, RowNumbers, Settings


class ColumnRule(Settings):
    """What a study says about one column."""

    type: Annotated[
        Literal["number", "category", "date"] | None,
        About("number, category or date.", "number、category 或 date。"),
    ] = None
    levels: Annotated[Labels, About("All levels, from low to high.", "全部等级，由低到高。")] = []
    blank: Annotated[
        float | str | None, About("What a blank cell means.", "空白单元格的含义。")
    ] = None
    missing: Annotated[Labels, About("Cells that mean missing.", "表示缺失的写法。")] = []
    impute: Annotated[
        Literal["median", "mean", "mode"], About("How gaps are filled.", "缺失值的填补方式。")
    ] = "median"
    impute_by: Annotated[
        str | None, About("Fill gaps within each value of this column.", "按此列的取值分组填补。")
    ] = None
    convert: Annotated[
        dict[str, float], About("A factor for each typed unit.", "每种单位的换算系数。")
    ] = {}
    case: Annotated[
        Literal["merge", "keep"] | None,
        About(
            "Merge or keep spellings that differ in letter case.",
            "仅大小写不同的写法合并还是保留。",
        ),
    ] = None
    relabel: Annotated[
        dict[str, Label], About("Old values, and what they become.", "原取值及其新取值。")
    ] = {}
    threshold: Annotated[
        float | None,
        About("Values from here up become 1, the others 0.", "不低于此值记为 1，其余记为 0。"),
    ] = None
    bounds: Annotated[
        tuple[float | Literal["none"], float | Literal["none"]] | None,
        About("The least and the greatest prediction.", "预测值的下限和上限。"),
    ] = None
    name: Annotated[
        Text | None, About("The column's name in the paper.", "此列在论文中的名称。")
    ] = None
    unit: Annotated[Text | None, About("Its unit.", "单位。")] = None
    labels: Annotated[
        dict[str, Text], About("The names of its values in the paper.", "各取值在论文中的名称。")
    ] = {}


class Place(Settings):
    """Where a table lies."""

    data: Annotated[Any, About("The table's file.", "数据文件。")] = None
    sheet: Annotated[
        Label | None, About("The sheet to read.", "要读取的工作表。", Flag("NAME"))
    ] = None
    header: Annotated[
        RowNumbers | None,
        About(
            "The header row, or two as 2,3; 0 for none.",
            "表头所在行，两行写作 2,3；无表头写 0。",
            Flag("N"),
        ),
    ] = None
    range: Annotated[
        Annotated[str, Field(pattern="^[A-Za-z]{1,3}:[A-Za-z]{1,3}$")] | None,
        About("The columns that hold the table.", "数据表所在的列范围。", Flag("A:D")),
    ] = None
    encoding: Annotated[
        str | None,
        About(
            "A text file's encoding, if it is misread.",
            "文本文件的编码，识别有误时指定。",
            Flag("NAME"),
        ),
    ] = None


class Join(Place):
    """Another table whose columns are added to every row."""

    on: Annotated[Labels, About("The key columns of this table.", "本表中用于匹配的列。")] = Field(
        min_length=1
    )
    to: Annotated[
        Labels,
        About(
            "The other table's key columns, if they are named otherwise.",
            "另一张表中的对应列（列名不同时）。",
        ),
    ] = []
    pattern: Annotated[
        str | None,
        About(
            "A regular expression that takes the key out of the first key column.",
            "从第一个匹配列中提取键的正则表达式。",
        ),
    ] = None
    columns: Annotated[
        Labels, About("The columns to add; by default all.", "要并入的列，默认为全部。")
    ] = []


class TableQuestion(Place, Question):
    """A question about a table. It need not have a target."""

    target: Annotated[
        Label | None,
        About(
            "The column to predict; whole words of its name will do.",
            "要预测的列，可只写列名中独有的一部分。",
            Flag(
                "COL",
                names=(
                    "--target",
                    "-t",
                ),
            ),
        ),
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None,
        About("The decimal mark, . or ,", "小数点符号：. 或 ,", Flag("MARK")),
    ] = None
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        About("How to read 01/02/2024.", "01/02/2024 的读法。", Flag("dmy|mdy|ymd")),
    ] = None
    totals: Annotated[
        Literal["skip", "keep"],
        About(
            "keep, if rows are wrongly skipped as totals.",
            "若有行被误当作合计，写 keep。",
            Flag("skip|keep"),
        ),
    ] = "skip"
    missing: Annotated[Labels, About("Cells that mean missing.", "表示缺失的写法。")] = []
    blank: Annotated[
        float | Literal["zero", "missing"] | None,
        About("What a blank cell means.", "空白单元格的含义。"),
    ] = None
    join: Annotated[
        list[Join], About("Other tables whose columns are added.", "要并入的其他表。")
    ] = []
    derive: Annotated[
        dict[str, str], About("New columns, each with its expression.", "新构造的列及其表达式。")
    ] = {}
    filter: Annotated[
        Labels, About("Expressions that a row must meet.", "每一行须满足的条件。")
    ] = []
    columns: Annotated[
        dict[str, ColumnRule], About("Settings for single columns.", "各列的设置。")
    ] = {}
    noun: Annotated[Text | None, About("What a row is.", "每一行代表什么。")] = None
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

    def inputs(self) -> list[Path]:
        """The table, the rows to predict and the joined tables, where they are files."""
        sources = [self.data, self.predict, *(step.data for step in self.join)]
        return [Path(source) for source in sources if isinstance(source, str | Path)]

    def targets_among(self, questions: Iterable[Question]) -> list[str]:
        """The targets of those questions that are about the same table as this one."""
        targets = []
        for other in questions:
            if (
                isinstance(other, TableQuestion)
                and other.target
                and _is_same(self.data, other.data)
            ):
                targets.append(other.target)
        return targets

    def file_number(self, data: Any) -> int:
        """0 for the question's own file or DataFrame, and 1 and up for its others."""
        distinct = [self.data]
        for source in (*(step.data for step in self.join), data):
            if source is not None and not any(_is_same(source, known) for known in distinct):
                distinct.append(source)
        if data is None:
            return 0
        return [_is_same(data, known) for known in distinct].index(True)


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, str | Path) and isinstance(second, str | Path):
        return Path(first).resolve() == Path(second).resolve()
    return first is second
