"""Carries out a table's steps: read, stack, melt, join, derive, filter, relabel, summarize, pivot."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pandas as pd

from reportgen.errors import InputError, choose, refusal, say
from reportgen.preparing.changes import derive, filter_rows, relabel, relabelling
from reportgen.preparing.handing_on import as_cells, handed_on, with_lasting_rules
from reportgen.preparing.joins import join, joined_names
from reportgen.preparing.mentions import partial_names, unpack_unmentioned
from reportgen.preparing.ordering import Ordering
from reportgen.preparing.pivots import pivot
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.shared_rules import with_shared_rules
from reportgen.preparing.summaries import summarize
from reportgen.reading.names import find_column, matches, name_key, pick_columns
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import read_tables, sheet_with_column
from reportgen.reading.typed_table import Rules, TypedTable, samples_of, typed
from reportgen.results.preparation import Preparation, Relabelled
from reportgen.settings.columns import ColumnRule
from reportgen.settings.steps import Join, Place, Steps
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace


class Unanswered(InputError):
    """A table is asked for that only a run can make."""


class Fetched(NamedTuple):
    """The input of some steps: raw cells, a made table, or the cells of a melted made table."""

    raw: RawTable | None
    made: Prepared | None

    def names(self) -> list[str]:
        """The columns."""
        if self.raw is not None:
            return list(self.raw.columns)
        assert self.made is not None
        return list(self.made.frame)

    def typed(self, rules: Rules, steps: Steps, target: str | None) -> TypedTable:
        """With a type for each column."""
        if self.raw is not None:
            return typed(self.raw, rules, steps, target)
        assert self.made is not None
        return handed_on(self.made, rules)


def prepare(question: TableQuestion, workspace: Workspace | None = None) -> Prepared:
    """The question's table after all of its steps."""
    prepared = _make(question, question.target, workspace or Workspace())
    with_own_rules = question.model_copy(update={"columns": prepared.steps.columns})
    matched = partial_names(with_own_rules, list(prepared.frame))
    derived = prepared.record.derived + unpack_unmentioned(prepared, question)
    record = prepared.record.model_copy(update={"derived": derived, "matched": matched})
    return replace(prepared, record=record)


def named_table(name: str, workspace: Workspace) -> Prepared:
    """One of the study's [tables], or an answered question's rows. Each is made only once."""
    known = [*workspace.tables, *workspace.named_questions]
    if not known:
        raise refusal(
            f"There is no table “{name}”. A study file defines one under [tables.{name}].",
            f"没有名为“{name}”的表。请在研究文件的 [tables.{name}] 之下定义。",
        )
    choose(name, known, "table", "表")
    return workspace.once(("table", name), partial(_make_named, name, workspace))


def offer_table(name: str, table: Prepared, workspace: Workspace) -> None:
    """From now on, `named_table` gives this table."""
    workspace.once(("table", name), lambda: table)


def _make_named(name: str, workspace: Workspace) -> Prepared:
    if name not in workspace.tables:
        raise Unanswered(
            say(
                f"The table “{name}” is a question's answer. After a run, see tables/{name}.csv.",
                f"表“{name}”是某个问题的结果，运行之后可在 tables/{name}.csv 中查看。",
            )
        )
    steps = workspace.tables[name]
    for earlier in steps.tables_used():
        named_table(earlier, workspace)  # So that a fault there is reported under its own name.
    try:
        made = _make(steps, None, workspace)
    except InputError as error:
        raise InputError(f"[tables.{name}] {error}") from error
    return replace(made, record=made.record.model_copy(update={"name": name}))


def _make(steps: Steps, target: str | None, workspace: Workspace) -> Prepared:
    is_in_file = not (target in steps.derive or steps.melt or steps.regroups)
    inputs = [_fetch(steps, steps, target if is_in_file else None, workspace)]
    for step in steps.join:
        inputs.append(_fetch(_located(step, steps), steps, (step.to or step.on)[0], workspace))
    steps = with_shared_rules(steps, _names_after_joins(inputs, steps), workspace)
    if not steps.regroups:
        return _change_rows(inputs, steps, target)

    early, late = _rules_apart(steps, _names_after_joins(inputs, steps))
    regrouped = _change_rows(inputs, steps.model_copy(update={"columns": early}), None)
    workspace.seen_columns.update(regrouped.frame)
    acts_late = any(
        rule.acts_on_cells or rule.relabel or rule.threshold is not None for rule in late.values()
    )
    if isinstance(steps, TableQuestion) or acts_late:
        return _change_rows([Fetched(None, regrouped)], Steps(columns=late), target)
    late_rules = {find_column(name, regrouped.frame): rule for name, rule in late.items()}
    return replace(regrouped, rules=regrouped.rules | late_rules)


def _rules_apart(steps: Steps, names: list[str]) -> tuple[Rules, Rules]:
    """The rules for the columns before a summary or a pivot, and for those that it makes."""
    indicators = {name_key(name) for name in (steps.summarize.columns if steps.summarize else ())}
    early: dict[str, ColumnRule] = {}
    late: dict[str, ColumnRule] = {}
    for name, rule in steps.columns.items():
        is_early = name_key(name) not in indicators and matches(name, names)
        (early if is_early else late)[name] = rule
    return early, late


def _located(step: Join, steps: Steps) -> Place:
    """A join without a file or a table of its own is on another sheet of the main file."""
    if step.data is not None or step.table is not None:
        return step
    return step.model_copy(update={"data": steps.data, "encoding": steps.encoding})


def _fetch(place: Place, steps: Steps, column: str | None, workspace: Workspace) -> Fetched:
    """`column` tells which sheet of a workbook is meant, if the place names none."""
    if place.table is None:
        tables = read_tables(place, sheet_with_column(column), steps.totals == "keep", workspace)
        return Fetched(samples_of(tables, place, steps), None)
    made = named_table(place.table, workspace)
    if place is steps and steps.melt:
        return Fetched(samples_of([as_cells(made)], place, steps), made)
    return Fetched(None, made)


def _names_after_joins(inputs: list[Fetched], steps: Steps) -> list[str]:
    main, *others = [fetched.names() for fetched in inputs]
    return list(dict.fromkeys([*joined_names(main, others, steps.join), *steps.derive]))


def _change_rows(inputs: list[Fetched], steps: Steps, target: str | None) -> Prepared:
    names = _names_after_joins(inputs, steps)
    target = None if target is None else find_column(target, names)
    rules = {find_column(name, names): rule for name, rule in steps.columns.items()}
    ordering = Ordering(pick_columns(steps.within, names), pick_columns(steps.order, names))
    tables = [fetched.typed(rules, steps, target) for fetched in inputs]

    frame = tables[0].frame()
    joins = []
    for step, other in zip(steps.join, tables[1:], strict=True):
        frame, joined = join(frame, other.frame(), step, other.source)
        joins.append(joined)
    derived = []
    for name, expression in steps.derive.items():
        derived.append(derive(frame, name, expression, rules, ordering))
    unfiltered = frame
    frame, filters = filter_rows(frame, steps.filter)
    relabelled = _relabel_all(frame, tables, rules)

    summary = pivoted = None
    if steps.summarize:
        summarizing = summarize(frame, steps.summarize, ordering)
        summary = summarizing.record(relabelled_alike(unfiltered, frame, relabelled))
        frame = summarizing.frame
    if steps.pivot:
        frame, pivoted = pivot(frame, steps.pivot, summary)

    record = Preparation(
        source=tables[0].source,
        within=ordering.within,
        order=ordering.order,
        joins=joins,
        derived=derived,
        filters=filters,
        relabelled=relabelled,
        summary=summary,
        pivot=pivoted,
    )
    parents = [fetched.made for fetched in inputs]
    for parent in filter(None, parents):
        rules = with_lasting_rules(rules, parent, names)
    return Prepared(frame, record, rules, target, tables, steps, parents)


def relabelled_alike(
    unfiltered: pd.DataFrame, filtered: pd.DataFrame, changes: list[Relabelled]
) -> pd.DataFrame:
    """The rows before any filter, with the labels that the filtered ones have by now."""
    if unfiltered is not filtered:
        for change in changes:
            unfiltered[change.column] = relabel(unfiltered[change.column], change)
    return unfiltered


def _relabel_all(frame: pd.DataFrame, tables: list[TypedTable], rules: Rules) -> list[Relabelled]:
    replaced_in_reading = set()
    for table in tables:
        for name, column in table.columns.items():
            if column.reading.replaced:
                replaced_in_reading.add(name)
    changes = []
    for name, rule in rules.items():
        if name in replaced_in_reading:
            continue
        change = relabelling(frame, name, rule)
        if change is not None:
            frame[name] = relabel(frame[name], change)
            changes.append(change)
    return changes
