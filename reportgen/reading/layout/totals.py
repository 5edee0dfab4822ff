"""Takes headings and totals out of a table; totals by their numbers first and their labels second."""

import re
from functools import cached_property

import numpy as np

from reportgen.portable.text import fold, tidy
from reportgen.portable.thinning import spaced, thinned
from reportgen.reading.cells import values
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.layout.sums import LONGEST_GROUP, add_up, summing_rows
from reportgen.reading.names import name_key
from reportgen.reading.raw import Cells, RawColumn, RawTable

# Nothing but a total is called this.
TOTAL_NAMES = re.compile(r"(合计|总计|小计|总和|汇总|平均值|均值|subtotal|grandtotal):?")
# A brand or a film can be called this too, so these words only add to the evidence.
TOTAL_WORDS = re.compile(
    r"合计|总计|小计|共计|汇总|总和|平均|均值|全 *[国省市县校班]|\b((sub)?totals?|sum|mean|average)\b|^all\b"
)
MOST_COLUMNS, LABEL_COLUMNS = 12, 3
LEAST_ROWS = 4
MOST_OTHER_TOTALS = 3
MOST_CATEGORIES = 1_000


class Labels:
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
        found = np.zeros(self.n_rows, bool)
        for column in self.columns:
            if TOTAL_WORDS.search(fold("\n".join(column.texts))) or "all" in map(
                str.lower, column.texts
            ):
                found |= np.array([bool(TOTAL_WORDS.search(fold(own))) for own in column.texts])[
                    column.codes
                ]
        return found

    def named_totals(self) -> np.ndarray:
        """Whatever its numbers, a row called 小计 is no sample; unless most rows are called so."""
        found = np.zeros(self.n_rows, bool)
        for column in self.columns[:2]:
            named = [
                len(own) < 14 and bool(TOTAL_NAMES.fullmatch(name_key(own))) for own in column.texts
            ]
            found |= np.array(named)[column.codes]
        return found if found.sum() < self.n_rows / 2 else np.zeros(self.n_rows, bool)


def without_totals(table: RawTable, decimal: str) -> RawTable:
    if len(table.rows) < LEAST_ROWS:
        return table
    labels, numbers = Labels(table), _number_columns(table, decimal)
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
    if (
        len(others) < LABEL_COLUMNS
        or len(table.rows) > LONGEST_GROUP
        or first.numbers() is not None
    ):
        return table
    is_heading = np.ones(len(table.rows), bool)
    for column in others:
        is_heading &= Distinct.of(column).per_row() == ""
        if not is_heading.any():
            return table
    # At the end, such rows are new samples that wait for their values.
    is_heading[len(is_heading) - int(np.argmin(is_heading[::-1])) :] = False
    return _only(table, ~is_heading) if 0 < is_heading.mean() < 0.3 else table


def _number_columns(table: RawTable, decimal: str) -> list[np.ndarray]:
    """Some of them, from the right, where amounts usually stand."""
    found = []
    for column in thinned(list(table.columns.values())[::-1], MOST_COLUMNS):
        numbers = column.numbers()
        if numbers is None and len(table.rows) <= LONGEST_GROUP:
            numbers = _parsed(column, decimal)
        if numbers is not None and 0 < np.nanmax(np.abs(spaced(numbers, 5_000)), initial=0) < 1e100:
            found.append(numbers)
    return found


def _parsed(column: RawColumn, decimal: str) -> np.ndarray | None:
    texts = [text for text in map(tidy, spaced(column.sample(), 20).tolist()) if text]
    if sum(values.parse_number(text, decimal) is not None for text in texts) <= 0.6 * len(texts):
        return None
    distinct = Distinct.of(column)
    numbers = [values.parse_number(text, decimal) for text in distinct.texts]
    return np.array(numbers, dtype=float)[distinct.codes]


def _category_of_totals(X: np.ndarray, labels: Labels) -> np.ndarray:
    """Such as "Total" beside "male" and "female", wherever its rows stand."""
    found = np.zeros(len(X), bool)
    for column in labels.columns:
        for code in np.unique(column.codes[labels.has_total_word])[:MOST_CATEGORIES].tolist():
            rows = column.codes == code
            if not TOTAL_WORDS.search(fold(column.texts[code])) or rows.sum() > len(X) / 2.5:
                continue
            if add_up(X[rows], X[~rows]):
                found |= rows
    return found


def _labelled_at_the_end(X: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Rows such as "Total events" and "Total sports", of which one tops every row above.

    They need not add up: some of the rows may be left out of them, or hold a remark.
    """
    found = np.zeros(len(X), bool)
    start = len(X) - int(np.argmin(words[::-1]))
    if start < len(X) and words[:start].sum() <= MOST_OTHER_TOTALS < start:
        tops = X[start:] > 2 * np.fmax.reduce(X[:start])
        found[start:] = (tops.sum(axis=1) > (~np.isnan(X[start:])).sum(axis=1) / 4).any()
    return found


def _only(table: RawTable, kept: np.ndarray) -> RawTable:
    columns: dict[str, RawColumn] = {}
    for name, column in table.columns.items():
        codes, cells = column.distinct()
        columns[name] = Cells(cells[codes[kept]])
    rows, left_out = table.rows[kept], table.rows[~kept].tolist()
    changes = {
        "note_rows": sorted([*table.source.note_rows, *left_out]),
        "first_row": int(rows[0]),
        "last_row": int(rows[-1]),
        "n_rows": len(rows),
    }
    return RawTable(columns, table.positions, rows, table.source.model_copy(update=changes))
