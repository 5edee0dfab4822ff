"""A filter's or a derived column's formula in a language's own words and signs."""

from typing import TYPE_CHECKING

from reportgen.results.formulas import AGGREGATES, WINDOWS, Formula, constant

if TYPE_CHECKING:
    from reportgen.language.words import TableWords

# How tightly each operation holds its operands. Any other is written like a function.
BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(
        ("not", "in", "missing", "contains", "true", "==", "!=", "<", "<=", ">", ">="), 3
    ),
    **dict.fromkeys(("+", "-"), 4),
    **dict.fromkeys(("*", "/", "//", "%"), 5),
    "negative": 6,
    "**": 7,
}
TIGHTEST = 8
# These only settle a column's type, and where it is missing.
UNSAID = ("as_numbers", "as_text", "where_known", "where_given", "finite", "summary_numbers")
# terms.toml puts brackets around all of the wording of these.
BRACKETED = ("where", "summary_where", "fill", "floor", "round", "group_slope", *WINDOWS)


def in_words(formula: Formula, words: TableWords) -> str:
    """The formula as text, with display names and only the brackets that help."""
    formula = _essence(formula)
    operation = formula.operation
    operands = formula.operands
    if operation in ("column", "indicator"):
        return words.plain_name(str(formula.value))
    if operation == "constant":
        if isinstance(formula.value, float):
            return words.numbers.exact(formula.value)
        return str(formula.value)
    if operation in ("list", "numbered"):
        return words.term("words.comma").join(in_words(item, words) for item in operands)
    if operation == "not" and operands[0].operation in ("missing", "in", "contains"):
        operation = f"not_{operands[0].operation}"
        operands = operands[0].operands
    if operation in ("==", "!=", "in", "not_in") and operands[0].operation == "column":
        operands = [operands[0], _with_labels(operands[1], str(operands[0].value), words)]
    # terms.toml calls the operands {a}, {b} and {c}.
    fields = {}
    for position, operand in enumerate(operands):
        text = unbracketed(operand, words) if operation in AGGREGATES else in_words(operand, words)
        if _needs_brackets(_essence(operand).operation, operation, position):
            text = f"({text})"
        fields["abc"[position]] = text
    return words.term(f"operations.{operation}", **fields)


def unbracketed(formula: Formula, words: TableWords) -> str:
    """For a place where it stands alone, and needs no brackets around its whole wording."""
    text = in_words(formula, words)
    return text[1:-1] if _essence(formula).operation in BRACKETED and text[0] in "(（" else text


def _essence(formula: Formula) -> Formula:
    """The formula without the outer steps that a reader need not see."""
    adds_nothing = formula.operation == "+" and formula.operands[1] == constant(0.0)
    if formula.operation in UNSAID or adds_nothing:
        return _essence(formula.operands[0])
    return formula


def _with_labels(values: Formula, column: str, words: TableWords) -> Formula:
    """A value, or a list of values, with the display names of this column's categories."""
    if isinstance(values.value, str) and values.operation == "constant":
        return constant(words.level(column, values.value))
    if values.operation != "list":
        return values
    labelled = [_with_labels(item, column, words) for item in values.operands]
    return values.model_copy(update={"operands": labelled})


def _needs_brackets(inner: str, outer: str, position: int) -> bool:
    """Whether the operation `inner` needs them as the operand of `outer` at this position."""
    if inner == "and" and outer == "or":
        return True  # "a and b or c" is clearer with them.
    inner_binding = BINDING.get(inner, TIGHTEST)
    outer_binding = BINDING.get(outer.removeprefix("not_"), 0)
    if outer in WINDOWS:
        return inner_binding < TIGHTEST
    if inner_binding != outer_binding:
        return inner_binding < outer_binding
    if inner in ("and", "or"):
        return False
    return position > 0 or outer in ("not", "**")  # As in a - (b - c).
