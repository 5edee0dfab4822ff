"""The lines of a headline that any question about a table has."""

from reportgen.language.words import TableWords

MOST_LEFT_OUT = 12


def left_out(words: TableWords) -> list[str]:
    """A line with the columns that are not used, and why; none if there are no such columns."""
    columns = []
    for name, reason in words.answer.data.dropped.items():
        if reason not in ("not_listed", "part_of_whole"):
            columns.append(f"{words.quote(name)} ({words.term(f'reasons.{reason}')})")
    if not columns:
        return []
    shown = "; ".join(columns[:MOST_LEFT_OUT])
    if len(columns) > MOST_LEFT_OUT:
        shown += " …"
    return [words.term("headline.left_out", columns=shown)]
