"""The largest input that is accepted. Each limit lies above what contests have set."""

from typing import NamedTuple

from reportgen.errors import refusal


class Limit(NamedTuple):
    """The most of something, with its name and the way out in both languages."""

    most: int
    english: str
    chinese: str
    english_cure: str = "Save just the rows and columns that you need in a new file."
    chinese_cure: str = "请把需要的行和列另存为新文件。"

    def check(self, value: float) -> None:
        """Refuse a value above the limit."""
        if value > self.most:
            raise refusal(
                f"Too many {self.english}: {value:,.0f}, and the limit is {self.most:,}. "
                + self.english_cure,
                f"{self.chinese}为 {value:,.0f}，超过上限 {self.most:,}。{self.chinese_cure}",
            )


FILE_MEGABYTES = Limit(500, "megabytes in the file", "文件大小（MB）")
UNPACKED_MEGABYTES = Limit(1_500, "megabytes in the unpacked workbook", "工作簿解压后的大小（MB）")
ROWS = Limit(2_000_000, "rows", "行数")
COLUMNS = Limit(5_000, "columns", "列数")
CELLS = Limit(50_000_000, "cells", "单元格数")
CLASSES = Limit(
    100,
    "classes in the target",
    "目标列的类别数",
    "Merge classes with `relabel`, or use --task regression for a number.",
    "请用 relabel 合并类别；数值目标请用 --task regression。",
)
CANDIDATES = Limit(
    5_000,
    "parameter combinations for one model",
    "单个模型的参数组合数",
    'List fewer values, or set search = "random".',
    '请减少取值，或设置 search = "random"。',
)
EXPRESSION_LENGTH = Limit(
    4_000, "characters in an expression", "表达式的字符数", "Derive it in steps.", "请分步构造。"
)
DERIVED_TEXT = Limit(
    40_000,
    "characters in a derived cell",
    "构造列中单元格的字符数",
    "Join less text.",
    "请减少拼接的文本。",
)
CHAPTER_MEGABYTES = Limit(
    15,
    "megabytes of text, pictures and code in one chapter",
    "一章中文字、图片和程序的大小（MB）",
    "Contests allow about 20 for the whole paper, so save the pictures smaller.",
    "竞赛允许的整篇论文约为 20 MB，请把图片存得小一些。",
)
CHAPTER_TABLE_CELLS = Limit(
    5_000,
    "cells in a chapter's table",
    "正文表格的单元格数",
    "Show a part of it in the paper.",
    "请只在正文中列出一部分。",
)
TABLE_USES = Limit(
    50,
    "uses of other tables behind one table",
    "一张表直接或间接引用其他表的次数",
    "Start again from a file in tables/.",
    "请改从 tables/ 中已写出的文件开始。",
)
BY_VALUES = Limit(
    200,
    "values of the column in `by`",
    "by 所指的列的取值个数",
    "Merge values with `relabel`, or choose some with `filter`.",
    "请用 relabel 合并取值，或用 filter 选出一部分。",
)
TESTS = Limit(
    100_000,
    "pairs to test",
    "要检验的变量对数",
    "Give a target, or choose columns with `features`.",
    "请指定 target，或用 features 选出一部分列。",
)
COEFFICIENTS = Limit(
    1_000,
    "coefficients to fit or to select from",
    "待估计或待筛选的系数个数",
    "Choose columns with `features`, or merge a category's values with `relabel`.",
    "请用 features 选出一部分列，或用 relabel 合并类别。",
)
CURVE_PARAMETERS = Limit(
    20, "parameters in a curve", "曲线的参数个数", "Use `terms` instead.", "请改用 terms。"
)
GRADES = Limit(
    30,
    "grades in an ordinal target",
    "有序目标的等级数",
    "Use the family linear.",
    "请改用 linear。",
)
SCALE_GRADES = Limit(
    101,
    "grades on the target's scale",
    "目标的等级数",
    "Use --task regression.",
    "请改用 --task regression。",
)
PREDICTION_PARTS = Limit(
    40,
    "targets and groups to fit a model for",
    "需要分别建模的目标和分组数",
    "Merge values of `by` with `relabel`, or leave `by` out, so that its column is a feature.",
    "请用 relabel 合并 by 的取值，或去掉 by，让该列作为特征。",
)
CLUSTERED_COLUMNS = Limit(
    1_000,
    "features and categories to cluster on",
    "用于聚类的特征与类别取值个数",
    "Choose columns with `features`.",
    "请用 features 选出一部分列。",
)
CLUSTERED_GROUPS = Limit(
    20,
    "values of `by` to cluster one by one",
    "需要分别聚类的分组数",
    "Merge values with `relabel`, or choose some with `filter`.",
    "请用 relabel 合并取值，或用 filter 选出一部分。",
)
RANKED_ROWS = Limit(
    200_000,
    "rows to rank",
    "参与排序的行数",
    "Summarize the rows first.",
    "请先用 summarize 汇总。",
)
INDICATORS = Limit(
    200,
    "indicators",
    "评价指标个数",
    "Choose columns with `features`.",
    "请用 features 选出一部分列。",
)
OPTIMIZED_ROWS = Limit(
    5_000,
    "rows to optimize one by one",
    "需要逐行优化的行数",
    "Choose fewer with `rows`.",
    "请用 rows 选出一部分。",
)
SERIES = Limit(
    2_000,
    "series to forecast",
    "需要预测的序列个数",
    "Choose some with `filter`, or add them up with `summarize`.",
    "请用 filter 选出一部分，或用 summarize 汇总。",
)
SERIES_STEPS = Limit(
    5_000_000,
    "steps from the first time to the last",
    "从最早到最晚的时间步数",
    "Summarize the rows by day, week or month.",
    "请按日、周或月汇总。",
)
HORIZON = Limit(
    2_000,
    "steps to forecast",
    "预测期数",
    "Summarize the rows by week or month.",
    "请按周或月汇总。",
)
KNOWN_COLUMNS = Limit(
    50,
    "columns and categories that are known in advance",
    "未来取值已知的列与类别个数",
    "Choose fewer with `features`.",
    "请用 features 选出一部分列。",
)
