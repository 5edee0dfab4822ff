"""Brings the values of an earlier results.json up to the current format, one format at a time."""

import ast
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from reportgen.results.formulas import OPERATIONS, Formula, applied, constant

StoredValues = dict[str, Any]
# Stands for an operand in the code of an operation.
HOLE = re.compile(r"_(\d)")
DATE_ORDER_BY_DAY_FIRST = {True: "dmy", False: "mdy", None: None}


def _from_format_1(values: StoredValues) -> None:
    for question in (values, *values.get("other_questions", [])):
        question["kind"] = "predict"
        for steps in (question["data"]["preparation"], question.get("prediction_preparation")):
            if steps:
                _preparation_from_format_1(steps)
        _number_files(question)
        if question["balanced"] and "xgboost" in question["models"]:
            question["models"]["xgboost"]["weighted_by"] = "rows"
        if question["split"]["unit"] == "subject":
            question["evaluation"]["resampled"] = "subjects"
        # All intervals had one width.
        answers = question.get("predictions")
        if answers and answers["half_width"] is not None:
            answers["lower"] = [value - answers["half_width"] for value in answers["values"]]
            answers["upper"] = [value + answers["half_width"] for value in answers["values"]]


def _number_files(question: StoredValues) -> None:
    """Format 1 knew a file by its name only. Under one name, the same sheet must be another file's."""
    main = question["data"]["preparation"]
    first, *sources = _sources(main)
    new_rows = question.get("prediction_preparation")
    if new_rows:
        sources += _sources(new_rows)
    files: list[list[StoredValues]] = [[first]]
    for source in sources:
        number = _file_number(source, files)
        if number == len(files):
            files.append([])
        # Copied before it is numbered, so that it still equals a later mention of the same sheet.
        files[number].append(dict(source))
        source["file_number"] = number


def _sources(steps: StoredValues) -> list[StoredValues]:
    joined = [join["source"] for join in steps["joins"]]
    return [steps["source"], *joined]


def _file_number(source: StoredValues, files: list[list[StoredValues]]) -> int:
    """The first of the files that could hold this table, or else the next free number."""
    for number, tables in enumerate(files):
        if _could_lie_with(source, tables):
            return number
    return len(files)


def _could_lie_with(source: StoredValues, tables: list[StoredValues]) -> bool:
    if source["file"] != tables[0]["file"]:
        return False
    return all(table["sheet"] != source["sheet"] or table == source for table in tables)


def _preparation_from_format_1(steps: StoredValues) -> None:
    # Derived columns and filters held pandas code. They now hold the formula that it spelt.
    for step in [*steps["derived"], *steps["filters"]]:
        step["formula"] = _formula(_parsed(step.pop("code")))
    for source in _sources(steps):
        for reading in source["readings"]:
            _reading_from_format_1(reading)
    for step in steps["derived"]:
        if step["reading"]:
            _reading_from_format_1(step["reading"])


def _reading_from_format_1(reading: StoredValues) -> None:
    reading["date_order"] = DATE_ORDER_BY_DAY_FIRST[reading.pop("day_first")]
    # A unit or a currency sign was simply removed.
    if reading["unit"] or {"symbols", "percent"} & set(reading["cleanup"]):
        unit = unicodedata.normalize("NFKC", reading["unit"] or "")
        reading["factors"] = dict.fromkeys(["", unit, *"$¥€£元"], 1.0)
        if "percent" in reading["cleanup"]:
            reading["factors"]["%"] = 0.01


MIGRATIONS: dict[int, Callable[[StoredValues], None]] = {1: _from_format_1}


def _parsed(code: str) -> ast.expr:
    return ast.parse(code, mode="eval").body


def _formula(node: ast.expr) -> Formula:
    """The formula whose code this is."""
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
        pattern = _parsed(OPERATIONS[operation].format("_0", "_1", "_2"))
        if _fits(node, pattern, holes):
            operands = [_formula(holes[number]) for number in sorted(holes)]
            return applied(operation, *operands)
    raise ValueError(f"it holds code that reportgen did not write: {ast.unparse(node)[:60]}")


def _fits(node: Any, pattern: Any, holes: dict[int, ast.expr]) -> bool:
    """Whether the code is the pattern with something in each of its holes, which are noted."""
    if isinstance(pattern, ast.Name):
        hole = HOLE.fullmatch(pattern.id)
        if hole:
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
