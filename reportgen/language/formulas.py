"""A filter's or a derived column's formula in a language's own words and signs."""

from typing import TYPE_CHECKING

from reportgen.results.formulas import Formula, constant

if TYPE_CHECKING:
    from reportgen.language.words import TableWords

# How tightly each operation holds its operands. Any other is written like a function.
BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(("not", "in", "missing", "contains", "==", "!=", "<", "<=", ">", ">="), 3),
    **{"+": 4, "-": 4, "*": 5, "/": 5, "//": 5, "%": 5, "negative": 6, "**": 7},
}
TIGHTEST = 8
# These only settle a column's type, and where it is missing.
UNSAID = ("as_numbers", "as_text", "where_known")


def in_words(formula: Formula, words: "TableWords") -> str:
    formula = _essence(formula)
    operation, operands = formula.operation, formula.operands
    if operation == "column":
        return words.plain_name(str(formula.value))
    if operation == "constant":
        is_number = isinstance(formula.value, float)
        return words.numbers.exact(formula.value) if is_number else str(formula.value)  # type: ignore[arg-type]
    if operation in ("list", "numbered"):
        return words.term("words.comma").join(in_words(own, words) for own in operands)
    if operation == "not" and operands[0].operation in ("missing", "in", "contains"):
        operation, operands = f"not_{operands[0].operation}", operands[0].operands
    if operation in ("==", "!=", "in", "not_in") and operands[0].operation == "column":
        operands = [operands[0], _with_labels(operands[1], str(operands[0].value), words)]
    fields = {"abc"[at]: _operand(own, operation, at, words) for at, own in enumerate(operands)}
    return words.term(f"operations.{operation}", **fields)


def _essence(formula: Formula) -> Formula:
    adds_nothing = formula.operation == "+" and formula.operands[1] == constant(0.0)
    return _essence(formula.operands[0]) if formula.operation in UNSAID or adds_nothing else formula


def _with_labels(values: Formula, column: str, words: "TableWords") -> Formula:
    if isinstance(values.value, str) and values.operation == "constant":
        return constant(words.level(column, values.value))
    if values.operation != "list":
        return values
    return values.model_copy(
        update={"operands": [_with_labels(own, column, words) for own in values.operands]}
    )


def _operand(operand: Formula, operation: str, position: int, words: "TableWords") -> str:
    text, inner = in_words(operand, words), _essence(operand).operation
    own, outer = BINDING.get(inner, TIGHTEST), BINDING.get(operation.removeprefix("not_"), 0)
    # a - (b - c) needs its brackets, and "a and b or c" is clearer with them.
    same_level = (
        own == outer and (position > 0 or operation in ("not", "**")) and inner not in ("and", "or")
    )
    if own < outer or same_level or (inner, operation) == ("and", "or"):
        return f"({text})"
    return text
