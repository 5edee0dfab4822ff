"""Repeats a table's recorded steps on other files, which gives the rows to predict."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.joining import join_keys
from reportgen.preparing.changes import add_derived, apply_filter, relabel
from reportgen.preparing.composition import with_log_ratios
from reportgen.preparing.evaluation import check_patterns
from reportgen.preparing.handing_on import as_cells, handed_on
from reportgen.preparing.joins import look_up
from reportgen.preparing.ordering import Ordering
from reportgen.preparing.pivots import pivot
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.steps import relabelled_alike
from reportgen.preparing.summaries import Summarizing
from reportgen.reading.layout.table import where_is
from reportgen.reading.names import name_key, numbered_apart
from reportgen.reading.raw import RawTable
from reportgen.reading.typed_table import Rules, TypedTable, samples_of, typed
from reportgen.results.preparation import Derived, Joined, Preparation
from reportgen.settings.steps import Place


@dataclass
class Repeater:
    """Makes tables again, with other files in place of some. A step without its inputs is skipped."""

    files: dict[str, list[RawTable]] = field(default_factory=dict)
    """What replaces the own file of each named table."""

    def repeat(
        self, known: Prepared, start: list[RawTable] | Prepared | None = None, filters: bool = False
    ) -> Prepared:
        """`known` with `start` for its main table. Every row to predict gets an answer, so only
        the `filters` before a summary apply, and those of tables that are joined on."""
        if start is None:
            start = self.files.get(known.record.name or "")
        if start is None and not self._changes(known):
            return known
        filters = filters or known.steps.regroups
        main, parent = self._main_table(known, start, filters)
        tables = [main]
        parents = [parent]
        for table, joined in zip(known.tables[1:], known.parents[1:], strict=True):
            if joined is not None and self._changes(joined):
                joined = self.repeat(joined, filters=True)
                table = handed_on(joined, _rules_for(table, known))
            tables.append(table)
            parents.append(joined)
        frame, record = _repeat_steps(tables, known, filters)
        return replace(known, frame=frame, record=record, tables=tables, parents=parents)

    def _changes(self, known: Prepared) -> bool:
        return known.record.name in self.files or any(map(self._changes, known.earlier_tables))

    def _main_table(
        self, known: Prepared, start: list[RawTable] | Prepared | None, filters: bool
    ) -> tuple[TypedTable, Prepared | None]:
        parent = known.parents[0]
        if isinstance(start, Prepared):
            if (
                parent is not None
                and parent.steps.regroups
                and not _has_columns_made_by(list(start.frame), parent)
            ):
                start = self.repeat(parent, start, filters)
            return handed_on(start, _rules_for(known.tables[0], known)), start
        if start is None and parent is None:
            return known.tables[0], None
        if parent is None or (start and _has_columns_made_by(list(start[0].columns), parent)):
            assert start is not None
            return _read_like(start, known), None
        parent = self.repeat(parent, start, filters)
        if known.steps.melt:
            return _read_like([as_cells(parent)], known), parent
        return handed_on(parent, _rules_for(known.tables[0], known)), parent


def tables_of_the_log(known: Prepared, new: list[RawTable]) -> list[str]:
    """If the new file is a second log, the named tables that read the first; else none."""
    chain = [known]
    while (parent := chain[-1].parents[0]) is not None:
        chain.append(parent)
    regrouping = [table for table in chain if table.steps.regroups]
    if not regrouping or any(
        _has_columns_made_by(list(new[0].columns), table) for table in regrouping
    ):
        return []
    log = chain[-1].record.source.places
    readers = [table for table in known.record.earlier_tables if not table.source.made_from]
    return [table.name for table in readers if table.name and table.source.places == log]


def _has_columns_made_by(names: list[str], table: Prepared) -> bool:
    """Whether new rows are already summarized or pivoted as this table is, and so are no log."""
    record = table.record
    made = set(record.pivot.made) if record.pivot else set()
    if record.summary and not record.pivot:
        made = {indicator.name for indicator in record.summary.indicators}
    made -= {reading.name for reading in record.readings}
    return not set(map(name_key, made)).isdisjoint(map(name_key, names))


def _rules_for(table: TypedTable, known: Prepared) -> Rules:
    """The rules by which columns of a made table were read again."""
    return {name: known.rules[name] for name in table.source.read_again}


def _read_like(tables: list[RawTable], known: Prepared) -> TypedTable:
    """New cells, with the names, types and units of those that `known` was made from."""
    names = [*known.frame, *(reading.name for reading in known.record.readings)]
    tables = [_renamed(table, names) for table in tables]
    place: Place = known.steps
    if known.steps.melt and known.steps.melt.value in tables[0].columns:
        place = Place()  # These rows are long already.
    raw = samples_of(tables, place, known.steps, known.tables)
    return typed(raw, known.rules, known.steps, known.target, known.tables)


def _renamed(table: RawTable, known_names: list[str]) -> RawTable:
    """The table with the known spelling of each name that differs in case or spaces."""
    known = {name_key(name): name for name in known_names}
    spellings = []
    for name in table.columns:
        spellings.append(name if name in known_names else known.get(name_key(name), name))
    return table.with_names(numbered_apart(spellings))


def _repeat_steps(
    tables: list[TypedTable], known: Prepared, filters: bool
) -> tuple[pd.DataFrame, Preparation]:
    steps = known.record
    ordering = Ordering(steps.within, steps.order)
    frame, joins = _repeat_joins(tables, steps.joins)
    if steps.looks_at_other_rows and not filters:
        _refuse_continued_rows(frame, known, tables[0])
    derived = _repeat_derived(frame, known, ordering)
    unfiltered = frame
    filtered = []
    for condition in steps.filters if filters else ():
        _require(condition.inputs, frame, tables[0])
        frame, counted = apply_filter(frame, condition)
        filtered.append(counted)
    relabelled = [change for change in steps.relabelled if change.column in frame]
    for change in relabelled:
        frame[change.column] = relabel(frame[change.column], change)

    summary = pivoted = None
    if steps.summary:
        _require([*steps.summary.by, *steps.order], frame, tables[0])
        summarizing = Summarizing(frame, steps.summary.by, ordering)
        for indicator in steps.summary.indicators:
            if set(indicator.inputs) <= set(frame):
                check_patterns(indicator.formula, frame, indicator.expression, summarizing.context)
                summarizing.add(
                    indicator.name, indicator.expression, indicator.formula, indicator.inputs
                )
        summary = summarizing.record(relabelled_alike(unfiltered, frame, relabelled))
        frame = summarizing.frame
    if steps.pivot and known.steps.pivot:
        same_keys = known.steps.pivot.model_copy(update={"by": steps.pivot.by})
        frame, pivoted = pivot(frame, same_keys, summary, steps.pivot)
    composed = None
    if steps.composition:
        _require(list(steps.composition.made), frame, tables[0])
        frame, composed = with_log_ratios(frame, steps.composition)
    changes = {
        "source": tables[0].source,
        "joins": joins,
        "derived": derived,
        "filters": filtered,
        "relabelled": relabelled,
        "summary": summary,
        "pivot": pivoted,
        "composition": composed,
        "answer": None,
        "matched": {},
    }
    return frame, steps.model_copy(update=changes)


def _refuse_continued_rows(new: pd.DataFrame, known: Prepared, table: TypedTable) -> None:
    """Lags and running totals would start afresh in rows that carry on a known subject's."""
    within = known.record.within
    order = known.record.order[:1]
    if table is known.tables[0] or not order or not {*within, *order} <= set(new):
        return
    starts = []
    for rows in (known.frame, new):
        subjects = join_keys(rows[within]) if within else np.zeros(len(rows))
        starts.append(rows[order[0]].groupby(np.asarray(subjects)).min())
    known_start, new_start = starts[0].align(starts[1], join="inner")
    if (new_start > known_start).any():
        raise refusal(
            f"The rows of {where_is(table.source)} carry on from labelled ones, which their lags and "
            'totals need. In place of `predict`, stack both: data = ["known.csv", "new.csv"]. '
            "The rows without a target are then predicted.",
            f"{where_is(table.source)} 中的记录接续在已知记录之后，计算滞后、累计值时要用到后者。"
            '请不用 predict，改为拼接两表：data = ["已知.csv", "新.csv"]，目标为空的行即会被预测。',
        )


def _require(names: list[str], frame: pd.DataFrame, table: TypedTable) -> None:
    """Without these columns, the new rows could not be summarized as the known ones were."""
    lacking = [name for name in names if name not in frame]
    if lacking:
        raise refusal(
            f"{where_is(table.source)} lacks {quoted(lacking)}, so it cannot be prepared like the labelled rows.",
            f"{where_is(table.source)} 缺少 {quoted(lacking)}，无法按已知数据的步骤整理。",
        )


def _repeat_joins(
    tables: list[TypedTable], steps: list[Joined]
) -> tuple[pd.DataFrame, list[Joined]]:
    frame = tables[0].frame()
    joins = []
    for step, other in zip(steps, tables[1:], strict=True):
        if not set(step.left) <= set(frame):
            continue
        lacking = {}
        for old, new in step.added.items():
            if new not in frame and old in other.columns:
                lacking[old] = new
        narrowed = step.model_copy(update={"added": lacking, "source": other.source})
        found, narrowed = look_up(frame, other.frame(), narrowed)
        if narrowed.n_unmatched < len(frame):
            frame = pd.concat([frame, found], axis=1)
            joins.append(narrowed)
    return frame, joins


def _repeat_derived(frame: pd.DataFrame, known: Prepared, ordering: Ordering) -> list[Derived]:
    derived = []
    for step in known.record.derived:
        if not set(step.inputs) <= set(frame):
            continue
        context = ordering.context(frame) if step.looks_at_other_rows else {}
        if not step.unpacked:
            check_patterns(step.formula, frame, step.expression, context)
        derived.append(add_derived(frame, step, known.rules, context))
    return derived
