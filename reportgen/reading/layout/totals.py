"""Takes headings and totals out of a table; totals by their numbers first and their labels second."""

import re
from functools import cached_property

import numpy as np

from reportgen.portable.text import fold, tidy
from reportgen.portable.thinning import spaced, thinned
from reportgen.reading.cells import values
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.layout.odds import add_up
from reportgen.reading.layout.sums import LONGEST_GROUP, summing_rows
from reportgen.reading.names import name_key
from reportgen.reading.raw import Cells, RawColumn, RawTable

# Nothing but a total is called this.
TOTAL_NAMES = re.compile(r"(合计|总计|小计|总和|汇总|平均值|均值|subtotal|grandtotal):?")
# A brand or a film can be called this too, so these words only add to the evidence.
TOTAL_WORDS = re.compile(
    r"合计|总计|小计|共计|汇总|总和|平均|均值|全 *[国省市县校班]|\b((sub)?totals?|sum|mean|average)\b|^all\b"
)
LONGEST_TOTAL_NAME = 13
MOST_COLUMNS = 12
LABEL_COLUMNS = 3
LEAST_ROWS = 4
MOST_OTHER_TOTALS = 3
MOST_CATEGORIES = 1_000
MOST_HEADING_SHARE = 0.3
# Larger numbers could overflow when they are summed and compared.
HUGE = 1e100


class RowLabels:
    """The text columns at the left, where a total's label would stand."""

    def __init__(self, table: RawTable) -> None:
        self.n_rows = len(table.rows)
        first = list(table.columns.values())[:LABEL_COLUMNS]
        self.columns = [Distinct.of(column) for column in first if self._may_label(column)]

    def _may_label(self, column: RawColumn) -> bool:
        if column.numbers() is not None:
            return False
        # In a long table, a column of identifiers is not worth listing twice.
        sample = column.sample()
        return self.n_rows <= LONGEST_GROUP or len(set(sample.tolist())) < len(sample) / 2

    @cached_property
    def has_total_word(self) -> np.ndarray:
        """For each row, whether a label has a word such as "total"."""
        found = np.zeros(self.n_rows, bool)
        for column in self.columns:
            # One search through all texts spares most columns a look at each.
            has_any = _has_total_word("\n".join(column.texts))
            if has_any or "all" in map(str.lower, column.texts):
                found |= np.array(list(map(_has_total_word, column.texts)))[column.codes]
        return found

    def named_totals(self) -> np.ndarray:
        """Whatever its numbers, a row called 小计 is no sample; unless most rows are called so."""
        found = np.zeros(self.n_rows, bool)
        for column in self.columns[:2]:
            found |= np.array(list(map(_is_total_name, column.texts)))[column.codes]
        if found.sum() >= self.n_rows / 2:
            return np.zeros(self.n_rows, bool)
        return found


def _has_total_word(text: str) -> bool:
    return bool(TOTAL_WORDS.search(fold(text)))


def _is_total_name(text: str) -> bool:
    return len(text) <= LONGEST_TOTAL_NAME and bool(TOTAL_NAMES.fullmatch(name_key(text)))


def without_totals(table: RawTable, decimal: str) -> RawTable:
    """The table without the rows that sum up or average others."""
    if len(table.rows) < LEAST_ROWS:
        return table
    labels = RowLabels(table)
    numbers = _number_columns(table, decimal)
    is_total = labels.named_totals()
    if numbers:
        X = np.array(numbers).T
        words = labels.has_total_word
        found = summing_rows(X, words)
        # Among forty rows of a brand called Total, one may fit by chance.
        if words.sum() > 2 * words[found].sum() + MOST_OTHER_TOTALS:
            found = summing_rows(X, np.zeros_like(words))
        is_total[found] = True
        is_total |= _category_of_totals(X, labels) | _labelled_at_the_end(X, words)
        is_total |= _labelled_at_the_end(X[::-1], words[::-1])[::-1]
    if not is_total.any() or (~is_total).sum() < 2:
        return table
    return _only(table, ~is_total)


def without_headings(table: RawTable) -> RawTable:
    """A row with nothing but a label, such as 东部地区, heads the rows under it."""
    first, *others = table.columns.values()
    if len(others) < LABEL_COLUMNS or len(table.rows) > LONGEST_GROUP:
        return table
    if first.numbers() is not None:
        return table
    is_heading = np.ones(len(table.rows), bool)
    for column in others:
        is_heading &= Distinct.of(column).per_row() == ""
        if not is_heading.any():
            return table
    # At the end, such rows are new samples that wait for their values.
    is_heading[_start_of_last_run(is_heading) :] = False
    if 0 < is_heading.mean() < MOST_HEADING_SHARE:
        return _only(table, ~is_heading)
    return table


def _start_of_last_run(flags: np.ndarray) -> int:
    """The row after the last False; the end, if there is no False."""
    return len(flags) - int(np.argmin(flags[::-1]))


def _number_columns(table: RawTable, decimal: str) -> list[np.ndarray]:
    """Some of them, from the right, where amounts usually stand."""
    found = []
    for column in thinned(list(table.columns.values())[::-1], MOST_COLUMNS):
        numbers = column.numbers()
        if numbers is None and len(table.rows) <= LONGEST_GROUP:
            numbers = _parsed(column, decimal)
        if numbers is not None and 0 < np.nanmax(np.abs(spaced(numbers, 5_000)), initial=0) < HUGE:
            found.append(numbers)
    return found


def _parsed(column: RawColumn, decimal: str) -> np.ndarray | None:
    """A column of typed numbers such as 1,200; None if a few cells show that it is text."""
    texts = [text for text in map(tidy, spaced(column.sample(), 20).tolist()) if text]
    n_numbers = sum(values.parse_number(text, decimal) is not None for text in texts)
    if n_numbers <= 0.6 * len(texts):
        return None
    distinct = Distinct.of(column)
    numbers = [values.parse_number(text, decimal) for text in distinct.texts]
    return np.array(numbers, dtype=float)[distinct.codes]


def _category_of_totals(X: np.ndarray, labels: RowLabels) -> np.ndarray:
    """Such as "Total" beside "male" and "female", wherever its rows stand."""
    found = np.zeros(len(X), bool)
    for column in labels.columns:
        for code in np.unique(column.codes[labels.has_total_word])[:MOST_CATEGORIES].tolist():
            rows = column.codes == code
            if not _has_total_word(column.texts[code]) or rows.sum() > len(X) / 2.5:
                continue
            if add_up(X[rows], X[~rows]):
                found |= rows
    return found


def _labelled_at_the_end(X: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Rows such as "Total events" and "Total sports", of which one tops every row above.

    They need not add up: some of the rows may be left out of them, or hold a remark.
    """
    found = np.zeros(len(X), bool)
    start = _start_of_last_run(words)
    if start < len(X) and words[:start].sum() <= MOST_OTHER_TOTALS < start:
        tops = X[start:] > 2 * np.fmax.reduce(X[:start])
        n_filled = (~np.isnan(X[start:])).sum(axis=1)
        found[start:] = (tops.sum(axis=1) > n_filled / 4).any()
    return found


def _only(table: RawTable, kept: np.ndarray) -> RawTable:
    """The table with these rows. The others are recorded as notes."""
    columns: dict[str, RawColumn] = {}
    for name, column in table.columns.items():
        codes, cells = column.distinct()
        columns[name] = Cells(cells[codes[kept]])
    rows = table.rows[kept]
    left_out = table.rows[~kept].tolist()
    changes = {
        "note_rows": sorted([*table.source.note_rows, *left_out]),
        "first_row": int(rows[0]),
        "last_row": int(rows[-1]),
        "n_rows": len(rows),
    }
    return RawTable(columns, table.positions, rows, table.source.model_copy(update=changes))
