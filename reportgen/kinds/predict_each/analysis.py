"""Analyses each part as a prediction of its own, and joins their answers row by row."""

from dataclasses import replace

import pandas as pd

from reportgen.kinds.predict.analysis import analyse
from reportgen.kinds.predict.evaluate.every_row import answered_rows
from reportgen.kinds.predict.findings import judge
from reportgen.kinds.predict_each.planning import Plan
from reportgen.kinds.predict_each.records import EachAnswer, Part
from reportgen.portable.columns import as_labels
from reportgen.preparing.answered import AnsweredRows
from reportgen.preparing.describe import describe_table
from reportgen.preparing.unlabelled import Unlabelled, identifiers
from reportgen.running.run import Run


def analyse_each(plan: Plan, run: Run) -> EachAnswer:
    """Every part is tuned, chosen, tested and explained on its own."""
    first = plan.tables[0]
    facts = describe_table(first.prepared, first.reasons, plan.question)
    requested = _requested(plan)
    parts = []
    for planned in plan.parts:
        answer = analyse(planned.experiment, run)
        own = planned.experiment.dataset.unlabelled
        positions = []
        if requested and own:
            positions = requested.frame.index.get_indexer(own.frame.index).tolist()
        judged = answer.model_copy(update={"findings": judge(answer)})
        parts.append(Part(by=planned.by, answer=judged, positions=positions))

    names = identifiers(requested, facts) if requested else {}
    if requested and not requested.record and not names:
        # The blank cells lie scattered over the table, and nothing else tells which they are.
        names["row"] = list(map(str, requested.frame.index))
    if requested and plan.by:
        names[plan.by] = as_labels(requested.frame[plan.by]).fillna("").tolist()
    return EachAnswer(
        data=facts,
        by=plan.by,
        n_without_by=first.prepared.labelled[plan.by].isna().sum() if plan.by else 0,
        n_without_target=len(first.prepared.frame) - len(first.prepared.labelled),
        targets=[table.target.name for table in plan.tables],
        parts=parts,
        skipped=plan.skipped,
        identifiers=names,
        n_requested=len(requested.frame) if requested else 0,
        n_unanswered=_n_unanswered(plan),
    )


def _requested(plan: Plan) -> Unlabelled | None:
    """The rows that are to be predicted for any target, in their order."""
    wanted = [table.unlabelled for table in plan.tables if table.unlabelled]
    if not wanted or wanted[0].record:
        return next(iter(wanted), None)
    frame = plan.tables[0].prepared.frame
    blank = pd.concat([rows.frame for rows in wanted]).index
    return replace(wanted[0], frame=frame[frame.index.isin(blank)])


def _n_unanswered(plan: Plan) -> int:
    unanswered: set[int] = set()
    for table in plan.tables:
        rows = set(table.unlabelled.frame.index) if table.unlabelled else set()
        for part in plan.parts:
            dataset = part.experiment.dataset
            if dataset.unlabelled and dataset.target.name == table.target.name:
                rows -= set(dataset.unlabelled.frame.index)
        unanswered |= rows
    return len(unanswered)


def joined_rows(plan: Plan, answer: EachAnswer, run: Run) -> AnsweredRows:
    """With several targets, each of the answer's columns ends with its target's name."""
    known: dict[str, list[pd.DataFrame]] = {target: [] for target in answer.targets}
    new: dict[str, list[pd.DataFrame]] = {target: [] for target in answer.targets}
    requested = _requested(plan)
    separate = requested if requested and requested.record else None
    inputs = [*answer.targets, *filter(None, [answer.by])]
    for planned, part in zip(plan.parts, answer.parts, strict=True):
        rows = answered_rows(planned.experiment, part.answer, run)
        suffix = f"_{part.answer.target}" if answer.has_several_targets else ""
        known[part.answer.target].append(rows.of_own_rows().add_suffix(suffix))
        if separate and rows.new is not None:
            new[part.answer.target].append(rows.new.set_axis(part.positions).add_suffix(suffix))
        inputs += rows.inputs

    below = _side_by_side(new).reindex(range(answer.n_requested)) if separate else None
    prepared = plan.tables[0].prepared
    inputs = list(dict.fromkeys(inputs))
    return AnsweredRows(prepared, answer.data, inputs, _side_by_side(known), separate, below)


def _side_by_side(by_target: dict[str, list[pd.DataFrame]]) -> pd.DataFrame:
    stacked = [pd.concat(groups) for groups in by_target.values() if groups]
    return pd.concat(stacked, axis=1) if stacked else pd.DataFrame()
