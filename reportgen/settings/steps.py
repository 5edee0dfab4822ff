"""The settings that say where a table lies, how it is read, and which steps reshape it."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from reportgen.file_names import files_like
from reportgen.settings.base import About, Flag, Label, Labels, RowNumbers, Settings, as_list
from reportgen.settings.columns import ColumnRule


class Place(Settings):
    """Where a table lies."""

    data: Annotated[
        Any, About("The table's file; several are stacked.", "数据文件，多个文件则上下拼接。")
    ] = None
    table: Annotated[
        Label | None,
        About(
            "A table of the study, in place of a file.",
            "研究文件中定义的表，代替数据文件。",
            Flag("NAME"),
        ),
    ] = None
    sheet: Annotated[
        Label | list[Label] | None, About("The sheet to read.", "要读取的工作表。", Flag("NAME"))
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
    source_column: Annotated[
        Label | None,
        About(
            "A new column for each stacked row's file or sheet.",
            "新增一列，记录各行来自哪个文件或工作表。",
        ),
    ] = None

    def sources(self) -> list[Any]:
        """Each file or DataFrame, with patterns such as `logs/*.csv` filled in."""
        found: list[Any] = []
        for source in as_list(self.data):
            if isinstance(source, str | Path):
                found += files_like(Path(source))
            elif source is not None:
                found.append(source)
        return found

    def files(self) -> list[Path]:
        """The sources that are files."""
        return [source for source in self.sources() if isinstance(source, Path)]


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


class Melt(Settings):
    """Turns columns such as one per week into rows."""

    columns: Annotated[Labels, About("Names, patterns or ranges.", "列名、通配符或范围。")] = Field(
        min_length=1
    )
    name: Annotated[Label, About("The new column for their names.", "存放原列名的新列。")]
    value: Annotated[Label, About("The new column for their cells.", "存放原取值的新列。")]


class Summarize(Settings):
    """Makes one row of all the rows with the same keys."""

    by: Annotated[Labels, About("The key columns.", "分组所依据的列。")] = Field(min_length=1)
    columns: Annotated[
        dict[str, str], About("The indicators, each with its expression.", "各指标及其表达式。")
    ] = Field(min_length=1)


class Pivot(Settings):
    """Turns the values of a column into columns."""

    name: Annotated[
        Label, About("The column whose values head the new ones.", "其取值成为新列名的列。")
    ]
    value: Annotated[Labels, About("The columns that fill them.", "填入新列的列。")] = Field(
        min_length=1
    )
    by: Annotated[Labels, About("The columns that tell the new rows apart.", "区分各行的列。")] = []
    fill: Annotated[
        float | None, About("For a cell without a row.", "没有对应记录时填入的值。")
    ] = None


class Steps(Place):
    """How a table is made. A named table has just these settings, and a question has them too."""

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
    melt: Annotated[Melt | None, About("Columns that become rows.", "把若干列转为行。")] = None
    join: Annotated[
        list[Join], About("Other tables whose columns are added.", "要并入的其他表。")
    ] = []
    derive: Annotated[
        dict[str, str], About("New columns, each with its expression.", "新构造的列及其表达式。")
    ] = {}
    within: Annotated[
        Labels,
        About("The subject inside which rows follow each other.", "滞后、累计等在哪个个体内进行。"),
    ] = []
    order: Annotated[Labels, About("The columns that order the rows.", "给出各行先后的列。")] = []
    filter: Annotated[
        Labels, About("Expressions that a row must meet.", "每一行须满足的条件。")
    ] = []
    columns: Annotated[
        dict[str, ColumnRule], About("Settings for single columns.", "各列的设置。")
    ] = {}
    summarize: Annotated[
        Summarize | None, About("One row per key, with indicators.", "按键汇总为指标。")
    ] = None
    pivot: Annotated[Pivot | None, About("Values that become columns.", "把一列的取值转为列。")] = (
        None
    )

    @property
    def regroups(self) -> bool:
        """Whether its last steps make other rows than those that were read."""
        return self.summarize is not None or self.pivot is not None

    def computed_with(self) -> list[str]:
        """The texts that name the columns which must be quantities, and not codes."""
        indicators = self.summarize.columns.values() if self.summarize else ()
        return [*self.derive.values(), *self.filter, *indicators, *self.order]

    def inputs(self) -> list[Path]:
        """The files of the table and of those that are joined to it."""
        return [path for place in (self, *self.join) for path in place.files()]

    def tables_used(self) -> list[str]:
        """The names of the tables that it is made from."""
        return [place.table for place in (self, *self.join) if place.table is not None]
