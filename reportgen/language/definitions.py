"""The table that defines a study's indicators. Any kind of question about a table can offer it."""

from reportgen.language.formulas import unbracketed
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table
from reportgen.language.words import TableWords


def definitions(words: TableWords) -> Table | None:
    """Each indicator of the summarized tables, with its formula."""
    indicators = words.answer.data.preparation.indicators
    if not indicators:
        return None
    has_several_tables = len({table.name for table, _ in indicators}) > 1
    rows = []
    for table, indicator in indicators:
        shown_table = table.name if has_several_tables and words.readable(table.name) else ABSENT
        rows.append(
            [words.titled(indicator.name), unbracketed(indicator.formula, words), shown_table]
        )
    header = [words.term(f"labels.{key}") for key in ("indicator", "definition", "made_table")]
    return Table(words.term("tables.definitions"), header, rows)
