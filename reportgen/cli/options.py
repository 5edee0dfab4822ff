"""Every flag, once. A flag's name is that of the setting that it fills."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.errors import say


def _flag(kind: Any, english: str, chinese: str, metavar: str | None = None, *names: str) -> Any:
    return Annotated[
        kind | None,
        typer.Option(*names, help=say(english, chinese), metavar=metavar, show_default=False),
    ]


READING = {
    "target": _flag(
        str,
        "The column to predict; whole words of its name will do.",
        "要预测的列，可只写列名中独有的一部分。",
        "COL",
        "--target",
        "-t",
    ),
    "sheet": _flag(str, "The sheet to read.", "要读取的工作表。", "NAME"),
    "header": _flag(
        str,
        "The header row, or two as 2,3; 0 for none.",
        "表头所在行，两行写作 2,3；无表头写 0。",
        "N",
    ),
    "range": _flag(str, "The columns that hold the table.", "数据表所在的列范围。", "A:D"),
    "encoding": _flag(
        str, "A text file's encoding, if it is misread.", "文本文件的编码，识别有误时指定。", "NAME"
    ),
    "totals": _flag(
        str,
        "keep, if rows are wrongly skipped as totals.",
        "若有行被误当作合计，写 keep。",
        "skip|keep",
    ),
    "decimal": _flag(str, "The decimal mark, . or ,", "小数点符号：. 或 ,", "MARK"),
    "date_order": _flag(str, "How to read 01/02/2024.", "01/02/2024 的读法。", "dmy|mdy|ymd"),
    "drop": _flag(list[str], "Leave a column out. May be repeated.", "不使用某列，可重复。", "COL"),
    "keep": _flag(
        list[str], "Use a column that would be left out.", "强制使用某列，可重复。", "COL"
    ),
    "group": _flag(
        str,
        "Keep each subject on one side of every split; none to disable.",
        "同一个体不跨越划分；none 表示不分组。",
        "COL",
    ),
    "time": _flag(str, "Make every split forward in this column.", "所有划分按此列向前。", "COL"),
    "predict": _flag(
        str, "A file or a sheet of rows to predict.", "待预测的文件或工作表。", "FILE"
    ),
    "predict_sheet": _flag(str, "The sheet of that file.", "待预测文件中的工作表。", "NAME"),
}
ANALYSIS = {
    "task": _flag(
        str,
        "binary, multiclass, classification or regression.",
        "binary、multiclass、classification 或 regression。",
        "TASK",
    ),
    "positive": _flag(
        str,
        "The positive class. [default: the one that says yes, else the rarer]",
        "正类。[默认：表示“是”的一类，否则取较少的一类]",
        "LABEL",
    ),
    "models": _flag(
        str,
        "From linear,tree,forest,boosting (the default),id3,c45,lightgbm,xgboost.",
        "可选 linear,tree,forest,boosting（默认）,id3,c45,lightgbm,xgboost。",
        "A,B",
    ),
    "metric": _flag(
        str,
        "What to tune for. [default: roc_auc, f1_macro or r2]",
        "调参指标。[默认：roc_auc、f1_macro 或 r2]",
        "NAME",
    ),
    "folds": _flag(int, "Cross-validation folds. [default: 5]", "交叉验证折数。[默认：5]", "N"),
    "test_size": _flag(
        float, "Share of rows in the test set. [default: 0.2]", "测试集比例。[默认：0.2]", "SHARE"
    ),
    "search": _flag(str, "How to search. [default: grid]", "搜索方式。[默认：grid]", "grid|random"),
    "class_weight": _flag(
        str, "Class weights. [default: auto]", "类别权重。[默认：auto]", "auto|balanced|none"
    ),
    "tune_threshold": _flag(
        bool,
        "Tune the decision threshold on training folds. [default: from classes of 2:1]",
        "在训练折上调整判定阈值。[默认：两类之比达到 2:1 时]",
        None,
        "--tune-threshold/--no-tune-threshold",
    ),
    "screen": _flag(
        float,
        "Keep the best N features or, below 1, those this important; 0 keeps all.",
        "保留最重要的 N 个特征；小于 1 时为重要性阈值；0 表示全部保留。",
        "N",
    ),
    "shap": _flag(
        bool,
        "Add TreeSHAP (needs the shap package).",
        "加入 TreeSHAP 分析（需安装 shap）。",
        None,
        "--shap",
    ),
    "seed": _flag(int, "Random seed. [default: 42]", "随机种子。[默认：42]", "N"),
}
PAPER = {
    "lang": _flag(str, "Languages. [default: zh]", "语言。[默认：zh]", "zh,en"),
    "formats": _flag(
        str,
        "Formats. [default: md,tex,pdf,docx]",
        "格式。[默认：md,tex,pdf,docx]",
        "A,B",
        "--format",
    ),
    "style": _flag(
        str,
        "cumcm, mcm, huawei or plain. [default: cumcm for zh, mcm for en]",
        "cumcm、mcm、huawei 或 plain。[默认：中文 cumcm，英文 mcm]",
        "NAME",
    ),
    "length": _flag(
        str, "How much to show. [default: the style's]", "篇幅。[默认：由样式决定]", "brief|full"
    ),
    "sections": _flag(str, "Which sections, in which order.", "章节及其顺序。", "A,B"),
    "templates": _flag(
        Path, "Your own templates, searched first.", "自定义模板文件夹，优先使用。", "DIR"
    ),
    "pdf_engine": _flag(
        str,
        "[default: weasyprint where it loads, else typst]",
        "[默认：能用 weasyprint 则用，否则用 typst]",
        "weasyprint|typst",
    ),
    "heading_level": _flag(
        int,
        "Top heading of LaTeX fragments: 1 section, 2 subsection.",
        "LaTeX 片段的最高级标题：1 为 section，2 为 subsection。",
        "N",
    ),
    "title": _flag(str, "The paper's title.", "论文标题。", "TEXT"),
    "keywords": _flag(str, "Its keywords.", "关键词。", "A,B"),
    "team": _flag(
        str,
        "The team number, where the style prints one.",
        "队号（样式需要时才会印出）。",
        "NUMBER",
    ),
}
JOBS = {
    "jobs": _flag(
        int,
        "Processes to use. [default: the cores, up to 6]",
        "使用的进程数。[默认：核心数，至多 6]",
        "N",
        "--jobs",
        "-j",
    )
}


def taking(*groups: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. They arrive in its `**flags`, as None where not given."""

    def decorate(command: Any) -> Any:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        flags = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for group in groups
            for name, kind in group.items()
        ]
        command.__signature__ = signature.replace(parameters=[*own, *flags])
        command.__annotations__ |= {flag.name: flag.annotation for flag in flags}
        return command

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value is not None and value != []}
