"""Traces each column back through the study's steps, to find those that hold the target's answer."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reportgen.preparing.indicators import without_wrapping
from reportgen.results.formulas import AGGREGATES, WINDOWS, Formula
from reportgen.results.preparation import Derived, Joined, Preparation, Source

Way = Literal["row", "window", "summary", "answer", "formed"]
# From the nearest to the widest.
WAYS: tuple[Way, ...] = ("row", "window", "summary", "answer", "formed")
# For each file and sheet, all those that it is stacked with. Their columns are the same quantities.
Families = dict[tuple[int, str | None], frozenset[tuple[int, str | None]]]
ALL_ROWS = float("inf")


class Sight(NamedTuple):
    """How a column depends on another."""

    latest: float
    """The latest row that it looks at: 0 is its own, and -1 the one before."""
    way: Way

    def then(self, further: Sight) -> Sight:
        """The sight through a column that itself has a `further` one."""
        return Sight(self.latest + further.latest, max(self.way, further.way, key=WAYS.index))


OWN_ROW = Sight(0, "row")
WHOLE_GROUP = Sight(ALL_ROWS, "summary")
THROUGH_MODEL = Sight(0, "answer")
# A cluster or a score is a mere function of its inputs.
FORMED = Sight(0, "formed")


class Pooled(NamedTuple):
    """The values of a column that an indicator takes in."""

    column: Hashable
    conditions: tuple[str, ...]
    """The filters and the test that choose the rows; none for all of them."""


@dataclass(frozen=True)
class Lineage:
    """What a column is, whatever table it stands in, and all that it depends on, itself included."""

    identity: Hashable
    sights: dict[Hashable, Sight]


def _made_of(identity: Hashable, inputs: list[tuple[Lineage, Sight]]) -> Lineage:
    sights: dict[Hashable, Sight] = {}
    for lineage, sight in inputs:
        for origin, further in lineage.sights.items():
            seen = sight.then(further)
            sights[origin] = max(seen, sights.get(origin, seen))
    return Lineage(identity, sights | {identity: OWN_ROW})


def _without_pooled(lineage: Lineage) -> Lineage:
    """For a step that sorts an indicator's values into new columns, which share none of them."""
    sights = {key: sight for key, sight in lineage.sights.items() if not isinstance(key, Pooled)}
    return Lineage(lineage.identity, sights)


def tied_to(target: str, preparation: Preparation) -> set[str]:
    """The columns that the target was computed from, or that were computed from its answer."""
    columns = _lineages(preparation, _stacked_together(preparation))
    answer = columns.pop(target)
    return {
        name
        for name, lineage in columns.items()
        if _gives_away(lineage, answer) or _pools_alike(lineage, answer)
    }


def formers(preparation: Preparation) -> dict[str, set[str]]:
    """For each column that holds an earlier cluster or score: the columns that went into it."""
    if all(answer.target for answer in preparation.earlier_answers):
        return {}
    columns = _lineages(preparation, _stacked_together(preparation))
    found = {}
    for name, lineage in columns.items():
        inputs = {origin for origin, sight in lineage.sights.items() if sight.way == "formed"}
        if inputs:
            found[name] = {other for other in columns if _is_made_of(columns[other], inputs)}
    return found


def _is_made_of(column: Lineage, origins: set[Hashable]) -> bool:
    """Whether it is one of them, or is worked out from one in its own row."""
    return any(sight.way == "row" and origin in origins for origin, sight in column.sights.items())


def _pools_alike(column: Lineage, target: Lineage) -> bool:
    """Whether a column takes in the very values of a summarized target, as a mean does a sum's."""
    for pooled, theirs in target.sights.items():
        if not isinstance(pooled, Pooled):
            continue
        for conditions in (pooled.conditions, ()):
            ours = column.sights.get(Pooled(pooled.column, conditions))
            if ours is not None and ours.latest >= theirs.latest:
                return True
    return False


def _gives_away(column: Lineage, target: Lineage) -> bool:
    for origin in column.sights.keys() & target.sights.keys():
        ours = column.sights[origin]
        theirs = target.sights[origin]
        is_either = origin in (column.identity, target.identity)
        if theirs.way in ("answer", "formed"):
            continue  # What a model was made from may well explain its answer, or its errors.
        if theirs.way == "summary":
            # Two indicators of one log may well be of different rows, such as two years'.
            if origin == column.identity:
                return True
        elif ours.latest >= theirs.latest and (
            is_either or (ours.way, theirs.way) != ("row", "row")
        ):
            return True
    return False


def _stacked_together(preparation: Preparation) -> Families:
    families: Families = {}
    for table in (*preparation.earlier_tables, preparation):
        for source in table.sources:
            if source.made_from:
                continue
            family = frozenset(source.places).union(
                *(families.get(place, ()) for place in source.places)
            )
            families.update(dict.fromkeys(family, family))
    return families


def _lineages(preparation: Preparation, families: Families) -> dict[str, Lineage]:
    columns = _source_lineages(preparation.source, families)
    for number, join in enumerate(preparation.joins):
        columns |= _joined_lineages(join, number, columns, _source_lineages(join.source, families))
    for step in preparation.derived:
        inputs = [(columns[name], sight) for name, sight in _sights_of(step)]
        identity = hash((step.code, *(lineage.identity for lineage, _ in inputs)))
        # A column that replaces another of its name still stands for the same quantity.
        replaced = columns.get(step.name)
        columns[step.name] = _made_of(replaced.identity if replaced else identity, inputs)
    if preparation.summary:
        columns = _summary_lineages(preparation, columns)
    if preparation.pivot:
        wide = {name: columns[name] for name in preparation.pivot.by}
        for name, (filler, heading) in preparation.pivot.made.items():
            wide[name] = _made_of(
                (columns[filler].identity, heading), [(_without_pooled(columns[filler]), OWN_ROW)]
            )
        columns = wide
    return _with_last_steps(columns, preparation)


def _with_last_steps(columns: dict[str, Lineage], preparation: Preparation) -> dict[str, Lineage]:
    """Log-ratios and a question's answer are made from their own rows' inputs."""
    if preparation.composition:
        parts = [(columns[name], OWN_ROW) for name in preparation.composition.made]
        made = tuple(preparation.composition.made.values())
        return columns | dict.fromkeys(made, _made_of(made, parts))
    answer = preparation.answer
    if answer is None:
        return columns
    # The answer's columns tell of each other, so they count as one.
    sight = THROUGH_MODEL if answer.target else FORMED
    whole = _made_of(preparation.name, [(columns[name], sight) for name in answer.inputs])
    kept = {}
    for name, lineage in columns.items():
        if name not in answer.left_out:
            kept[answer.renamed.get(name, name)] = lineage
    made_keys = {name: _made_of((preparation.name, name), []) for name in answer.own_keys}
    return made_keys | kept | dict.fromkeys(answer.columns, whole)


def _source_lineages(source: Source, families: Families) -> dict[str, Lineage]:
    if source.made:
        return _lineages(source.made, families)
    family = families[source.places[0]]
    columns = {reading.name: _made_of((family, reading.name), []) for reading in source.readings}
    if source.melted:
        cells = columns[source.melted.value]
        for name in source.melted.totals:
            columns[name] = _made_of(columns[name].identity, [(cells, WHOLE_GROUP)])
    return columns


def _joined_lineages(
    join: Joined, number: int, ours: dict[str, Lineage], theirs: dict[str, Lineage]
) -> dict[str, Lineage]:
    """Only a join on the very same keys brings back a row's own values; another finds other rows."""
    keys = zip(join.left, join.right, strict=True)
    finds_own_rows = all(ours[left].identity == theirs[right].identity for left, right in keys)
    added = {}
    for old, new in join.added.items():
        lineage = theirs[old]
        if not finds_own_rows:
            sights: dict[Hashable, Sight] = {
                (number, origin): sight for origin, sight in lineage.sights.items()
            }
            lineage = Lineage((number, lineage.identity), sights)
        added[new] = lineage
    return added


def _summary_lineages(preparation: Preparation, rows: dict[str, Lineage]) -> dict[str, Lineage]:
    assert preparation.summary is not None
    columns = {name: rows[name] for name in preparation.summary.by}
    keys = tuple(lineage.identity for lineage in columns.values())
    filters = tuple(step.code for step in preparation.filters)
    for indicator in preparation.summary.indicators:
        inputs = [(_without_pooled(rows[name]), WHOLE_GROUP) for name in indicator.inputs]
        for name, tests in _pooled_columns(indicator.formula):
            inputs.append((_made_of(Pooled(rows[name].identity, filters + tests), []), OWN_ROW))
        for earlier in indicator.formula.using("indicator"):
            inputs.append((columns[str(earlier.value)], OWN_ROW))
        identity = hash(
            (indicator.code, keys, filters, *(lineage.identity for lineage, _ in inputs))
        )
        columns[indicator.name] = _made_of(identity, inputs)
    return columns


def _pooled_columns(formula: Formula) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each column whose values an aggregate takes, with the test that chooses them, if any."""
    for aggregate in formula.using(*AGGREGATES):
        if not aggregate.operands:
            continue
        values = without_wrapping(aggregate.operands[0])
        tests: tuple[str, ...] = ()
        if values.operation in ("where", "only_where"):
            test, values = values.operands[:2]
            # In where(test, 1, 0) it is the test that is counted.
            if values.operation == "constant":
                values = test
            else:
                tests = (test.code,)
        for column in values.using("column"):
            yield str(column.value), tests


def _sights_of(step: Derived) -> list[tuple[str, Sight]]:
    if step.looks_at_other_rows:
        return list(_columns_seen(step.formula, OWN_ROW))
    return [(name, OWN_ROW) for name in step.inputs]


def _columns_seen(formula: Formula, sight: Sight) -> Iterator[tuple[str, Sight]]:
    if formula.operation == "column":
        yield str(formula.value), sight
    elif formula.operation == "sum_range":
        for name in formula.operands[0].operands:
            yield str(name.value), sight
    elif formula.operation in WINDOWS:
        direction = {"lag": -1, "lead": 1}.get(formula.operation, 0)
        shift = direction * float(formula.operands[1].value or 0) if direction else 0
        yield from _columns_seen(formula.operands[0], sight.then(Sight(shift, "window")))
    else:
        for operand in formula.operands:
            yield from _columns_seen(operand, sight)
