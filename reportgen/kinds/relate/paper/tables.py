"""The tables of a question about relations. A column that is empty throughout is not shown."""

from typing import Any

from reportgen.kinds.relate.paper.words import RelateWords
from reportgen.kinds.relate.records import Group, Test
from reportgen.language.definitions import definitions
from reportgen.language.fonts import width
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table

MOST_SIDE_BY_SIDE = 6
# In em.
LONG_PAIR = 16


def _table(words: RelateWords, name: str, header: list[str], rows: list[list[Any]]) -> Table | None:
    return Table(words.term(f"tables.{name}"), header, rows) if rows else None


def _labels(words: RelateWords, *keys: str) -> list[str]:
    return [words.term(f"labels.{key}") for key in keys]


def _by_label(words: RelateWords) -> str:
    return words.plain_name(words.answer.by) if words.answer.by else ""


def _by(words: RelateWords, by: str | None) -> str:
    return ABSENT if by is None else words.level(str(words.answer.by), by)


def _pair(words: RelateWords, a: str, b: str | None) -> str:
    """With a target, only the other column is named."""
    names = [a] if b is None else [b] if words.answer.target else [a, b]
    return " – ".join(map(words.plain_name, names))


def _test_rows(words: RelateWords, tests: list[Test]) -> list[list[Any]]:
    numbers = words.numbers
    # Long names need the room, and tests.csv has every number.
    is_crowded = len(tests) > 1 and any(
        width(_pair(words, test.a, test.b)) > LONG_PAIR for test in tests
    )
    rows = []
    for test in tests:
        statistic = (
            ABSENT
            if is_crowded or test.is_correlation or test.test == "biserial"
            else numbers.number(test.statistic)
        )
        method = [words.term(f"short_tests.{test.test}"), test.n, statistic]
        p_values = [
            ABSENT if is_crowded else numbers.p_cell(test.p),
            numbers.p_cell(test.p_adjusted) if len(tests) > 1 else ABSENT,
        ]
        effect = [words.effect(test), words.effect_span(test)]
        rows.append(
            [_by(words, test.by), _pair(words, test.a, test.b), *method, *p_values, *effect]
        )
    return rows


def _test_header(words: RelateWords) -> list[str]:
    keys = ("columns", "method", "n", "statistic", "p", "p_adjusted", "effect", "interval")
    return [_by_label(words), *_labels(words, *keys)]


def tests(words: RelateWords) -> Table | None:
    """Every test of two columns, the most important first."""
    table = _table(words, "tests", _test_header(words), _test_rows(words, words.answer.pair_tests))
    if table and words.answer.target:
        caption = words.term("tables.target_tests", target=words.plain_name(words.answer.target))
        return Table(caption, table.header, table.rows)
    return table


def runs(words: RelateWords) -> Table | None:
    """The runs tests."""
    found = [test for test in words.answer.tests if test.test == "runs"]
    return _table(words, "runs", _test_header(words), _test_rows(words, found))


def _statistics(words: RelateWords, group: Group) -> list[Any]:
    values = (group.mean, group.sd, group.median)
    return [group.n, *(words.numbers.number(value, group.sd) for value in values)]


def groups(words: RelateWords) -> Table | None:
    """The groups of each test: side by side if all tests have the same few, and else in rows."""
    described = [test for test in words.answer.pair_tests if test.groups]
    levels = list(dict.fromkeys(group.level for test in described for group in test.groups))
    has_one_grouping = len({test.grouped_by for test in described}) == 1 and described[0].grouped_by
    if has_one_grouping and len(described) > 1 and len(levels) <= MOST_SIDE_BY_SIDE:
        return _groups_side_by_side(words, described, levels)
    rows = []
    for test in described:
        for group in test.groups:
            if test.grouped_by is None:
                names = [words.titled(group.level), ABSENT]
            else:
                level = words.level(test.grouped_by, group.level)
                names = [
                    words.titled(test.measured),
                    f"{words.plain_name(test.grouped_by)} = {level}",
                ]
            rows.append([_by(words, test.by), *names, *_statistics(words, group)])
    header = [_by_label(words), *_labels(words, "columns", "group", "n", "mean", "sd", "median")]
    return _table(words, "groups", header, rows)


def _groups_side_by_side(words: RelateWords, described: list[Test], levels: list[str]) -> Table:
    naming = words.answer.data.naming
    rows = []
    for test in described:
        cells = dict.fromkeys(levels, ABSENT)
        column = test.measured
        for group in test.groups:
            mean, sd = (words.numbers.number(value, group.sd) for value in (group.mean, group.sd))
            cells[group.level] = f"{mean} ± {sd} ({group.n})"
            if group.part_mean is not None:
                column = naming[test.measured].log_ratio_of or column
                cells[group.level] = f"{words.numbers.number(group.part_mean)} ({group.n})"
        rows.append([_by(words, test.by), words.titled(column), *cells.values()])
    grouping = str(described[0].grouped_by)
    names = [words.level(grouping, level) for level in levels]
    key = "parts_side_by_side" if words.answer.data.preparation.composition else "side_by_side"
    caption = words.term(f"tables.{key}", name=words.plain_name(grouping))
    return Table(caption, [_by_label(words), *_labels(words, "columns"), *names], rows)


def crossed(words: RelateWords) -> Table | None:
    """The cross tables that have the same first column as the most important one."""
    described = [(test, test.table) for test in words.answer.pair_tests if test.table]
    if not described:
        return None
    first = described[0][0].a
    described = [(test, table) for test, table in described if test.a == first]
    found = dict.fromkeys(level for _, table in described for level in table.rows)
    levels = [level for level in words.answer.levels.get(first, found) if level in found]
    rows = []
    for test, table in described:
        for column, value in enumerate(table.columns):
            cells = dict.fromkeys(levels, "0")
            for row, level in enumerate(table.rows):
                share = words.numbers.percent(table.share(row, column))
                cells[level] = f"{table.counts[row][column]} ({share})"
            names = [words.plain_name(str(test.b)), words.level(str(test.b), value)]
            rows.append([_by(words, test.by), *names, *cells.values()])
    header = [_by_label(words), *_labels(words, "columns", "value")]
    header += [words.level(first, level) for level in levels]
    return Table(words.term("tables.crossed", name=words.plain_name(first)), header, rows)


def contrasts(words: RelateWords) -> Table | None:
    """The pairs of groups, after each significant test of several."""
    rows = []
    for test in words.answer.pair_tests:
        for contrast in test.contrasts:
            levels = [
                words.level(str(test.grouped_by), level)
                for level in (contrast.higher, contrast.lower)
            ]
            p = words.numbers.p_cell(contrast.p_adjusted)
            rows.append([_by(words, test.by), _pair(words, test.a, test.b), *levels, p])
    header = [_by_label(words), *_labels(words, "columns", "higher", "lower", "p_adjusted")]
    return _table(words, "contrasts", header, rows)


def matrix(words: RelateWords) -> Table | None:
    """The effect for every pair of columns."""
    answer = words.answer
    names = answer.data.features
    if answer.target or len(names) < 3:
        return None
    effects: dict[tuple[str | None, ...], str] = {}
    for test in answer.pair_tests:
        cell = words.numbers.fixed(test.effect) if test.is_correlation else words.effect(test)
        effects[test.by, test.a, test.b] = cell
        if not test.is_side_by_side:
            effects[test.by, test.b, test.a] = cell
    rows = []
    for by in answer.parts:
        for a in names:
            cells = [effects.get((by, a, b), "") for b in names]
            rows.append([_by(words, by), words.plain_name(a), *cells])
    return _table(words, "matrix", [_by_label(words), "", *map(words.plain_name, names)], rows)


def differences(words: RelateWords) -> Table | None:
    """The correlations in each value of `by`, with the test of whether they are equal."""
    answer = words.answer
    numbers = words.numbers
    has_room = len(answer.by_levels) <= MOST_SIDE_BY_SIDE
    rows = []
    for item in answer.differences:
        values = [item.correlations.get(level) for level in answer.by_levels]
        if not has_room:
            values = [min(item.correlations.values()), max(item.correlations.values())]
        test = [
            numbers.fixed(item.statistic, 2),
            numbers.p_cell(item.p),
            numbers.p_cell(item.p_adjusted),
        ]
        rows.append(
            [_pair(words, item.a, item.b), *(numbers.fixed(value, 2) for value in values), *test]
        )
    names = (
        [_by(words, by) for by in answer.by_levels] if has_room else _labels(words, "min", "max")
    )
    header = [*_labels(words, "columns"), *names, "Q", *_labels(words, "p", "p_adjusted")]
    return _table(words, "differences", header, rows)


def opinions(words: RelateWords) -> Table | None:
    """The tests whose verdict another test would not share."""
    rows = []
    for test in words.answer.pair_tests:
        other = test.second_opinion
        if other and not other.agrees:
            row = [_by(words, test.by), _pair(words, test.a, test.b)]
            for key, p in ((test.test, test.p_adjusted), (other.test, other.p_adjusted)):
                row += [words.term(f"short_tests.{key}"), words.numbers.p_cell(p)]
            rows.append(row)
    header = [
        _by_label(words),
        *_labels(words, "columns", "method", "p_adjusted", "other_method", "p_adjusted"),
    ]
    return _table(words, "opinions", header, rows)


def untested(words: RelateWords) -> Table | None:
    """The pairs that allow no test."""
    rows = []
    for item in words.answer.untested:
        reason = words.term(f"untested.{item.reason}")
        rows.append([_by(words, item.by), _pair(words, item.a, item.b), reason])
    return _table(words, "untested", [_by_label(words), *_labels(words, "columns", "reason")], rows)


def distribution(words: RelateWords) -> Table | None:
    """A single column's statistics, or its counts."""
    answer = words.answer
    rows = []
    keys = ["value", "count", "share"]
    for item in answer.distributions:
        by = _by(words, item.by)
        if item.summary:
            keys = ["n", "mean", "sd", "median", "lower_quartile", "upper_quartile", "skewness"]
            low, _, high = (
                words.numbers.number(value, item.summary.sd) for value in item.summary.quartiles
            )
            skewness = words.numbers.fixed(item.skewness, 2)
            rows.append([by, *_statistics(words, item.summary), low, high, skewness])
        for level, count in zip(item.levels, item.counts, strict=False):
            share = words.numbers.percent(count / sum(item.counts))
            rows.append([by, words.level(answer.single_column, level), count, share])
    if not rows:
        return None
    caption = words.term("figures.target", target=words.titled(answer.single_column))
    return Table(caption, [_by_label(words), *_labels(words, *keys)], rows)


def grey(words: RelateWords) -> Table | None:
    """The grey relational grades, from the highest down."""
    rows = []
    for item in words.answer.grey:
        for name, grade in item.grades.items():
            rows.append([_by(words, item.by), words.plain_name(name), words.numbers.fixed(grade)])
    return _table(words, "grey", [_by_label(words), *_labels(words, "columns", "grade")], rows)


TABLES = {
    make.__name__: make
    for make in (
        *(tests, groups, crossed, contrasts, matrix, differences),
        *(opinions, untested, distribution, runs, grey, definitions),
    )
}
