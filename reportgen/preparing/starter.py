"""Writes the commented study.toml that `init` gives."""

import json
import os
from pathlib import Path

from reportgen.errors import refusal, say
from reportgen.file_names import is_toml
from reportgen.preparing.inspection import Inspection, inspect
from reportgen.settings.table import TableQuestion


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _line(key: str, value: object, example: object, english: str, chinese: str) -> str:
    """A setting; as a comment with an example value unless the user gave one."""
    setting = f"{key} = {_toml(value)}" if value else f"# {key} = {_toml(example)}"
    return f"{setting}  # {say(english, chinese)}"


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.resolve().drive == folder.resolve().drive
    return Path(os.path.relpath(path, folder) if same_drive else path.resolve()).as_posix()


def write_starter(question: TableQuestion, path: Path) -> Path:
    path = path if is_toml(path) else path / "study.toml"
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
    source, names = seen.preparation.source, [column.name for column in seen.columns]
    target = next((column.name for column in seen.columns if column.role == "target"), None)
    numbers = [
        column.name
        for column in seen.columns
        if column.type == "number" and column.role == "feature"
    ]
    number = f"`{(numbers or names)[0]}`"
    lines = [
        say("# Run this with: reportgen run study.toml", "# 运行方式：reportgen run study.toml"),
        say("# Remove a line's leading # to use it.", "# 去掉行首的 # 即可启用该行。"),
        *(f"# {question}" for question in seen.questions),
        f"data = {_toml(_relative(Path(question.data), folder))}",
        *([f"sheet = {_toml(source.sheet)}"] if source.sheet else []),
        _line(
            "header",
            question.header,
            source.header_rows or [0],
            "rows of column names",
            "表头所在的行",
        ),
        _line("target", target, names[-1], "the column to predict", "要预测的列"),
        _line("positive", None, "yes", "the class of interest", "正类"),
        _line("drop", question.drop, names[:1], "columns to leave out", "不参与建模的列"),
        _line("keep", question.keep, names[:1], "columns to use after all", "强制保留的列"),
        _line(
            "group",
            question.group,
            next((own.name for own in seen.columns if own.role == "group"), names[0]),
            'keeps a subject\'s rows together; or "none"',
            '同一个体的行不拆开；或 "none"',
        ),
        _line(
            "time", question.time, "date", "makes every split forward in time", "所有划分按时间向前"
        ),
        _line(
            "predict",
            question.predict
            and (
                _relative(Path(question.predict), folder)
                if Path(question.predict).exists()
                else str(question.predict)
            ),
            "new.xlsx",
            "a file or sheet of rows to predict",
            "待预测的文件或工作表",
        ),
        _line("missing", None, ["-999"], "cells that mean missing", "表示缺失的写法"),
        _line("blank", None, 0, "what a blank means in number columns", "数值列中空白的含义"),
        _line("filter", None, [f"{number} >= 0"], "rows to keep", "要保留的行"),
        *(
            f"{key} = {_toml(value)}"
            for key in ("decimal", "date_order", "range", "encoding", "predict_sheet")
            if (value := getattr(question, key))
        ),
        *(['totals = "keep"'] if question.totals == "keep" else []),
        "",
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
        "",
        say(
            "# Tables like these must come after all the lines above.",
            "# 以下各表必须写在上面各行之后。",
        ),
        "# [[join]]  # " + say("add the columns of another sheet", "并入另一张工作表的列"),
        '# sheet = "Sheet2"',
        f"# on = {_toml(names[0])}",
        "",
        "# [derive]",
        f'# "squared" = {_toml(number + " ** 2")}',
    ]
    made = {step.name for step in seen.preparation.derived}
    for column in (own for own in seen.columns if own.name not in made):
        lines += [
            "",
            f"# [columns.{_toml(column.name)}]  # {column.type}, {column.role}",
            f"# name = {{ zh = {_toml(column.name)}, en = {_toml(column.name)} }}",
            '# unit = ""'
            if column.type == "number"
            else f"# levels = {_toml(list(column.levels))}",
        ][: 4 if column.type == "number" or 1 < column.n_distinct == len(column.levels) else 3]
        if column.name == target and column.n_missing:
            lines.append(
                _line(
                    "blank",
                    None,
                    "predict",
                    'a label, a number, "predict" or "missing"',
                    '某个类别、数值、"predict" 或 "missing"',
                )
            )
    lines += [
        "",
        "# [[questions]]  # "
        + say("one such table per question of the paper", "论文的每个问题写一个"),
        f"# target = {_toml(names[-1])}",
    ]
    return "\n".join(lines) + "\n"
