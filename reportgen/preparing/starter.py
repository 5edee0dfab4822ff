"""Writes the commented study.toml that `init` gives."""

import json
import os
from pathlib import Path

from reportgen.errors import refusal, say
from reportgen.file_names import is_toml
from reportgen.preparing.inspection import Inspection, inspect
from reportgen.results.data import Column, Role
from reportgen.settings.table import TableQuestion

# These are written only if the user gave them.
RARE_SETTINGS = ("decimal", "date_order", "range", "encoding", "predict_sheet")


def write_starter(question: TableQuestion, path: Path) -> Path:
    """Create the study file at `path`, or in that folder, and say where. None is overwritten."""
    if question.table or len(question.files()) != 1:
        raise refusal("`init` starts from one table's file.", "init 需要一个数据文件。")
    if not is_toml(path):
        path = path / "study.toml"
    text = _starter(question, inspect(question), path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise refusal(
            f"Cannot create {path}: {error.strerror}. Choose another name with -o.",
            f"无法创建 {path}：{error.strerror}。请用 -o 另取文件名。",
        ) from error
    return path


def _starter(question: TableQuestion, seen: Inspection, folder: Path) -> str:
    paragraphs = [
        _source_lines(question, seen, folder)
        + _role_lines(question, seen)
        + _row_lines(question, seen, folder),
        _model_and_paper_lines(),
        _join_lines(seen),
        ["# [derive]", f'# "squared" = {_toml(_example_number(seen) + " ** 2")}'],
    ]
    derived = {step.name for step in seen.preparation.derived}
    for column in seen.columns:
        if column.name not in derived:
            paragraphs.append(_column_lines(column))
    paragraphs += [_table_lines(seen), _question_lines(seen)]
    return "\n\n".join(map("\n".join, paragraphs)) + "\n"


def _source_lines(question: TableQuestion, seen: Inspection, folder: Path) -> list[str]:
    source = seen.preparation.source
    lines = [
        say("# Run this with: reportgen run study.toml", "# 运行方式：reportgen run study.toml"),
        say("# Remove a line's leading # to use it.", "# 去掉行首的 # 即可启用该行。"),
    ]
    lines += [f"# {point}" for point in seen.questions]
    lines.append(f"data = {_toml(_relative(question.files()[0], folder))}")
    if source.sheet:
        lines.append(f"sheet = {_toml(source.sheet)}")
    found_rows = source.header_rows or [0]
    lines.append(
        _line("header", question.header, found_rows, "rows of column names", "表头所在的行")
    )
    return lines


def _role_lines(question: TableQuestion, seen: Inspection) -> list[str]:
    first = seen.columns[0].name
    last = seen.columns[-1].name
    group = _column_in_role(seen, "group") or first
    return [
        _line(
            "target", _column_in_role(seen, "target"), last, "the column to predict", "要预测的列"
        ),
        _line("positive", None, "yes", "the class of interest", "正类"),
        _line(
            "features",
            question.features,
            [first],
            "use only these; * is a wildcard",
            "只使用这些列，可用通配符 *",
        ),
        _line("drop", question.drop, [first], "columns to leave out", "不参与建模的列"),
        _line("keep", question.keep, [first], "columns to use after all", "强制保留的列"),
        _line(
            "group",
            question.group,
            group,
            'keeps a subject\'s rows together; or "none"',
            '同一个体的行不拆开；或 "none"',
        ),
        _line(
            "time", question.time, "date", "makes every split forward in time", "所有划分按时间向前"
        ),
    ]


def _row_lines(question: TableQuestion, seen: Inspection, folder: Path) -> list[str]:
    predict = _predict_setting(question, folder)
    lines = [
        _line(
            "predict",
            predict,
            "new.xlsx",
            "a file or sheet of rows to predict",
            "待预测的文件或工作表",
        ),
        _line("missing", None, ["-999"], "cells that mean missing", "表示缺失的写法"),
        _line("blank", None, 0, "what a blank means in number columns", "数值列中空白的含义"),
        _line("filter", None, [f"{_example_number(seen)} >= 0"], "rows to keep", "要保留的行"),
    ]
    for key in RARE_SETTINGS:
        value = getattr(question, key)
        if value:
            lines.append(f"{key} = {_toml(value)}")
    if question.totals == "keep":
        lines.append('totals = "keep"')
    return lines


def _model_and_paper_lines() -> list[str]:
    return [
        _line(
            "models",
            None,
            ["baseline", "linear", "tree", "forest", "boosting"],
            "also id3, c45, lightgbm, xgboost",
            "还可选 id3、c45、lightgbm、xgboost",
        ),
        _line("metric", None, "f1", "what to tune for", "调参所依据的指标"),
        _line("lang", None, ["zh", "en"], "languages of the paper", "论文的语言"),
        _line("title", None, "…", "the paper's title", "论文标题"),
        '# noun = { zh = "客户", en = "customer" }  # ' + say("what a row is", "每一行代表什么"),
    ]


def _join_lines(seen: Inspection) -> list[str]:
    return [
        say(
            "# Tables like these must come after all the lines above.",
            "# 以下各表必须写在上面各行之后。",
        ),
        "# [[join]]  # " + say("add the columns of another sheet", "并入另一张工作表的列"),
        '# sheet = "Sheet2"',
        f"# on = {_toml(seen.columns[0].name)}",
    ]


def _column_lines(column: Column) -> list[str]:
    name = _toml(column.name)
    lines = [
        f"# [columns.{name}]  # {column.type}, {column.role}",
        f"# name = {{ zh = {name}, en = {name} }}",
    ]
    knows_all_levels = column.n_distinct == len(column.levels)
    if column.type == "number":
        lines.append('# unit = ""')
    elif knows_all_levels and column.n_distinct > 1:
        lines.append(f"# levels = {_toml(list(column.levels))}")
    if column.role == "target" and column.n_missing:
        english = 'a label, a number, "predict" or "missing"'
        chinese = '某个类别、数值、"predict" 或 "missing"'
        lines.append(_line("blank", None, "predict", english, chinese))
    return lines


def _table_lines(seen: Inspection) -> list[str]:
    key = _toml(seen.repeated_key or seen.columns[0].name)
    number = _example_number(seen)
    return [
        say(
            '# A table of your own making. A question or a join uses it with: table = "mine"',
            '# 自己整理的表。问题或 join 中写 table = "mine" 即可使用。',
        ),
        "# [tables.mine]",
        _line("data", None, "logs/*.csv", "several files are stacked", "多个文件上下拼接"),
        '# melt = { columns = "W*", name = "week", value = "amount" }  # '
        + say("columns become rows", "把列转为行"),
        f"# within = {key}  # "
        + say(
            "for lag, lead, diff, cumsum, rolling_mean",
            "用于 lag、lead、diff、cumsum、rolling_mean",
        ),
        _line("order", None, "date", "what orders the rows", "给出先后的列"),
        f"# derive = {{ previous = {_toml(f'lag({number})')} }}",
        f'# summarize = {{ by = {key}, columns = {{ n = "count()", average = {_toml(f"mean({number})")} }} }}',
        '# pivot = { name = "month", value = "average" }  # '
        + say("values become columns", "把取值转为列"),
    ]


def _question_lines(seen: Inspection) -> list[str]:
    hint = say("one such table per question of the paper", "论文的每个问题写一个")
    return [f"# [[questions]]  # {hint}", f"# target = {_toml(seen.columns[-1].name)}"]


def _column_in_role(seen: Inspection, role: Role) -> str | None:
    for column in seen.columns:
        if column.role == role:
            return column.name
    return None


def _example_number(seen: Inspection) -> str:
    """A column for the example expressions, in backticks: a numeric feature, if there is one."""
    for column in seen.columns:
        if column.type == "number" and column.role == "feature":
            return f"`{column.name}`"
    return f"`{seen.columns[0].name}`"


def _predict_setting(question: TableQuestion, folder: Path) -> str | None:
    if not question.predict:
        return None
    path = Path(question.predict)
    if path.exists():
        return _relative(path, folder)
    return str(question.predict)  # A sheet's name.


def _line(key: str, value: object, example: object, english: str, chinese: str) -> str:
    """A setting; as a comment with an example value unless the user gave one."""
    hint = say(english, chinese)
    if value:
        return f"{key} = {_toml(value)}  # {hint}"
    return f"# {key} = {_toml(example)}  # {hint}"


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _relative(path: Path, folder: Path) -> str:
    if path.resolve().drive != folder.resolve().drive:
        return path.resolve().as_posix()
    return Path(os.path.relpath(path, folder)).as_posix()
