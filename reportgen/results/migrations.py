"""Brings the values of an earlier results.json up to the current format, one format at a time."""

import ast
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from reportgen.results.formulas import OPERATIONS, Formula, applied, constant

Values = dict[str, Any]
HOLE = re.compile(r"_(\d)")


def _from_format_1(values: Values) -> None:
    for question in (values, *values.get("other_questions", [])):
        question["kind"] = "predict"
        for steps in (question["data"]["preparation"], question.get("prediction_preparation")):
            if steps:
                _preparation_from_format_1(steps)
        _number_files(question)
        if question["balanced"] and "xgboost" in question["models"]:
            question["models"]["xgboost"]["weighted_by"] = "rows"
        if question["split"]["unit"] == "subject":
            question["evaluation"] |= {"resampled": "subjects"}
        # All intervals had one width.
        answers = question.get("predictions")
        if answers and answers["half_width"] is not None:
            answers["lower"] = [value - answers["half_width"] for value in answers["values"]]
            answers["upper"] = [value + answers["half_width"] for value in answers["values"]]


def _number_files(question: Values) -> None:
    """Format 1 knew a file by its name only. Under one name, the same sheet must be another file's."""
    main = question["data"]["preparation"]
    sources = [join["source"] for join in main["joins"]]
    new_rows = question.get("prediction_preparation")
    if new_rows:
        sources += [new_rows["source"], *(join["source"] for join in new_rows["joins"])]
    files: list[list[Values]] = [[main["source"]]]
    for source in sources:
        file = next((known for known in files if _could_lie_with(source, known)), None)
        if file is None:
            file = []
            files.append(file)
        number = [known is file for known in files].index(True)
        file.append(dict(source))
        source["file_number"] = number


def _could_lie_with(source: Values, tables: list[Values]) -> bool:
    if source["file"] != tables[0]["file"]:
        return False
    return all(table["sheet"] != source["sheet"] or table == source for table in tables)


def _preparation_from_format_1(steps: Values) -> None:
    # Derived columns and filters held pandas code. They now hold the formula that it spelt.
    for step in [*steps["derived"], *steps["filters"]]:
        step["formula"] = _formula(_parsed(step.pop("code")))
    sources = [steps["source"], *(join["source"] for join in steps["joins"])]
    readings = [reading for source in sources for reading in source["readings"]]
    readings += [step["reading"] for step in steps["derived"] if step["reading"]]
    for reading in readings:
        reading["date_order"] = {True: "dmy", False: "mdy", None: None}[reading.pop("day_first")]
        # A unit or a currency sign was simply removed.
        if reading["unit"] or {"symbols", "percent"} & set(reading["cleanup"]):
            unit = unicodedata.normalize("NFKC", reading["unit"] or "")
            reading["factors"] = dict.fromkeys(["", unit, *"$¥€£元"], 1.0)
            if "percent" in reading["cleanup"]:
                reading["factors"]["%"] = 0.01


MIGRATIONS: dict[int, Callable[[Values], None]] = {1: _from_format_1}


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def _formula(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(value=str() | float() as value):
            return constant(value)
        case ast.Subscript(value=ast.Name(id="table"), slice=ast.Constant(value=str() as name)):
            return Formula(operation="column", value=name)
        case ast.List():
            return applied("list", *map(_formula, node.elts))
        case ast.Dict():
            return applied("numbered", *map(_formula, node.values))
    # The longest first: weekday's code is also that of a sum.
    for operation in sorted(OPERATIONS, key=lambda name: -len(OPERATIONS[name])):
        holes: dict[int, ast.expr] = {}
        if _fits(node, _parsed(OPERATIONS[operation].format("_0", "_1", "_2")), holes):
            return applied(operation, *(_formula(holes[at]) for at in sorted(holes)))
    raise ValueError(f"it holds code that reportgen did not write: {ast.unparse(node)[:60]}")


def _fits(node: Any, pattern: Any, holes: dict[int, ast.expr]) -> bool:
    """Whether the code is the pattern with something in each of its holes, which are noted."""
    if isinstance(pattern, ast.Name) and (hole := HOLE.fullmatch(pattern.id)):
        holes[int(hole[1])] = node
        return True
    if type(node) is not type(pattern):
        return False
    if isinstance(pattern, ast.AST):
        fields = pattern._fields
        return all(_fits(getattr(node, name), getattr(pattern, name), holes) for name in fields)
    if isinstance(pattern, list):
        pairs = zip(node, pattern, strict=False)
        return len(node) == len(pattern) and all(_fits(*pair, holes) for pair in pairs)
    return bool(node == pattern)
