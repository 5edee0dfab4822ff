"""Traces each column back through the study's steps, to find those that hold the target's answer."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reportgen.results.formulas import WINDOWS, Formula
from reportgen.results.preparation import Derived, Joined, Preparation, Source

Way = Literal["row", "window", "summary"]
# From the nearest to the widest.
WAYS: tuple[Way, ...] = ("row", "window", "summary")
ALL_ROWS = float("inf")


class Sight(NamedTuple):
    """How a column depends on another."""

    latest: float
    """The latest row that it looks at: 0 is its own, and -1 the one before."""
    way: Way

    def then(self, further: "Sight") -> "Sight":
        """The sight through a column that itself has a `further` one."""
        return Sight(self.latest + further.latest, max(self.way, further.way, key=WAYS.index))


OWN_ROW = Sight(0, "row")
WHOLE_GROUP = Sight(ALL_ROWS, "summary")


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


def tied_to(target: str, preparation: Preparation) -> set[str]:
    """The columns that the target was computed from, or that were computed from its answer."""
    columns = _lineages(preparation)
    answer = columns.pop(target)
    return {name for name, lineage in columns.items() if _gives_away(lineage, answer)}


def _gives_away(column: Lineage, target: Lineage) -> bool:
    for origin in column.sights.keys() & target.sights.keys():
        ours = column.sights[origin]
        theirs = target.sights[origin]
        is_either = origin in (column.identity, target.identity)
        if theirs.way == "summary":
            # Two indicators of one log are no more tied than two measurements of one subject.
            if origin == column.identity:
                return True
        elif ours.latest >= theirs.latest and (
            is_either or (ours.way, theirs.way) != ("row", "row")
        ):
            return True
    return False


def _lineages(preparation: Preparation) -> dict[str, Lineage]:
    columns = _source_lineages(preparation.source)
    for number, join in enumerate(preparation.joins):
        columns |= _joined_lineages(join, number, columns)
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
            wide[name] = _made_of((columns[filler].identity, heading), [(columns[filler], OWN_ROW)])
        columns = wide
    return columns


def _source_lineages(source: Source) -> dict[str, Lineage]:
    if source.made:
        return _lineages(source.made)
    places = tuple((file.file_number, file.sheet) for file in source.files)
    return {reading.name: _made_of((places, reading.name), []) for reading in source.readings}


def _joined_lineages(join: Joined, number: int, ours: dict[str, Lineage]) -> dict[str, Lineage]:
    """Only a join on the very same keys brings back a row's own values; another finds other rows."""
    theirs = _source_lineages(join.source)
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
        inputs = [(rows[name], WHOLE_GROUP) for name in indicator.inputs]
        for earlier in indicator.formula.using("indicator"):
            inputs.append((columns[str(earlier.value)], OWN_ROW))
        identity = hash(
            (indicator.code, keys, filters, *(lineage.identity for lineage, _ in inputs))
        )
        columns[indicator.name] = _made_of(identity, inputs)
    return columns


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
