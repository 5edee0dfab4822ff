"""The settings of a single column."""

from typing import Annotated, Literal

from reportgen.results.record import Better, Text
from reportgen.settings.base import About, Label, Labels, Settings


class ColumnRule(Settings):
    """What a study says about one column."""

    type: Annotated[
        Literal["number", "category", "date"] | None,
        About("number, category or date.", "number、category 或 date。"),
    ] = None
    use: Annotated[
        bool | None,
        About(
            "Whether questions may use it, whatever it looks like.",
            "各问题是否使用此列，不再自动判断。",
        ),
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
    better: Annotated[
        Better | None,
        About(
            "For a ranking: high, low, the best value, or [least, most] of the best range.",
            "用于排序：high、low、最优值，或最优区间 [下限, 上限]。",
        ),
    ] = None
    name: Annotated[
        Text | None, About("The column's name in the paper.", "此列在论文中的名称。")
    ] = None
    unit: Annotated[Text | None, About("Its unit.", "单位。")] = None
    labels: Annotated[
        dict[str, Text], About("The names of its values in the paper.", "各取值在论文中的名称。")
    ] = {}

    @property
    def acts_on_cells(self) -> bool:
        """Whether it changes how cells are read, so that a computed column must be read again."""
        fills_blanks = self.blank not in (None, "missing", "predict")
        return bool(self.type or self.levels or self.missing or fills_blanks)

    @property
    def stated_bounds(self) -> tuple[float | None, float | None] | None:
        """`bounds`, with None for an open end."""
        if self.bounds is None:
            return None
        least, most = (None if end == "none" else end for end in self.bounds)
        return least, most
