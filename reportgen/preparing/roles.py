"""Gives each column its role, with the reason."""

from collections.abc import Sequence

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.thinning import thinned
from reportgen.preparing.identifiers import is_in_order, unusable_reason
from reportgen.preparing.leaks import Parts, target_parts
from reportgen.preparing.steps import Prepared
from reportgen.preparing.subjects import is_label, subject_columns
from reportgen.reading.names import find_column, matches
from reportgen.results.data import Role
from reportgen.settings.table import TableQuestion

NO_COLUMN = ("none", "no", "false", "off", "无")
ROLES: dict[str, Role] = {
    "target": "target",
    "used": "feature",
    "kept": "feature",
    "subject": "group",
    "orders_rows": "time",
    "time": "time",
    "identifier": "identifier",
    "row_number": "identifier",
}
COMPARED_ROWS, FOLLOWS_TIME = 5_000, 0.9
Reasons = dict[str, str]


def role_of(reason: str) -> Role:
    return ROLES.get(reason, "dropped")


def with_role(reasons: Reasons, role: Role) -> list[str]:
    return [name for name, reason in reasons.items() if role_of(reason) == role]


def assign_reasons(
    prepared: Prepared, question: TableQuestion, other_targets: Sequence[str] = ()
) -> tuple[Reasons, Parts]:
    """A reason code per column, and the columns that give the target by a formula."""
    frame, labelled, target = prepared.frame, prepared.labelled, prepared.target
    # Filters and blank targets leave gaps in row numbers, so those are sought among all rows.
    unusable = {name: unusable_reason(name, frame, own) for name, own in prepared.tallies.items()}
    reasons = {name: reason or "used" for name, reason in unusable.items()}
    for name in with_role(reasons, "feature"):
        tally = prepared.labelled_tallies[name]
        if len(tally) + bool(tally.n_missing) == 1:
            reasons[name] = "constant"
    typed_by_hand = [name for name, rule in prepared.rules.items() if rule.type or rule.levels]
    reasons |= {name: "used" for name in typed_by_hand if reasons[name] == "too_many_levels"}
    answers = [found[0] for name in other_targets if len(found := matches(name, frame)) == 1]
    reasons |= dict.fromkeys(answers, "other_target")
    for step in prepared.record.derived:
        if step.unpacked:
            reasons[step.inputs[0]] = "unpacked"
    reasons |= dict.fromkeys(_target_inputs(prepared), "defines_target")
    reasons |= _requested(question, frame, reasons)
    if target is not None:
        _check_target(target, unusable[target], reasons, frame[target])
        reasons[target] = "target"
    _settle_dates(reasons, frame)
    _settle_subjects(reasons, prepared, question, typed_by_hand)
    return reasons, _drop_target_parts(reasons, labelled, target)


def _target_inputs(prepared: Prepared) -> set[str]:
    """Columns that the target was computed from, and columns computed from the target."""
    sources, offspring = {prepared.target}, {prepared.target}
    for step in reversed(prepared.record.derived):
        if step.name in sources:
            sources.update(step.inputs)
    for step in prepared.record.derived:
        if not offspring.isdisjoint(step.inputs):
            offspring.add(step.name)
    return {name for name in sources | offspring if name and name != prepared.target}


def _names(wanted: list[str], frame: pd.DataFrame) -> list[str]:
    """`--drop a,b` lists two columns, unless one column has that very name."""
    parts = [
        part
        for text in wanted
        for part in ([text] if matches(text, frame) else text.replace("，", ",").split(","))
    ]
    return [find_column(part.strip(), frame) for part in parts]


def _requested(question: TableQuestion, frame: pd.DataFrame, reasons: Reasons) -> Reasons:
    kept = [
        name for name in _names(question.keep, frame) if reasons[name] not in ("empty", "constant")
    ]
    requested = dict.fromkeys(_names(question.drop, frame), "requested") | dict.fromkeys(
        kept, "kept"
    )
    group, time = (_named(value, frame) for value in (question.group, question.time))
    if group and group == time:
        raise refusal(
            "--group and --time name the same column.", "--group 与 --time 不能是同一列。"
        )
    if time and (column_type(frame[time]) == "category" or frame[time].isna().any()):
        raise refusal(
            f"--time needs a date or a number in every row of “{time}”.",
            f"--time 要求“{time}”的每一行都是日期或数值。",
        )
    return requested | ({group: "subject"} if group else {}) | ({time: "time"} if time else {})


def _named(value: str | None, frame: pd.DataFrame) -> str | None:
    switched_off = value is None or (value.lower() in NO_COLUMN and value not in frame)
    return None if switched_off else find_column(str(value), frame)


def _check_target(target: str, unusable: str | None, reasons: Reasons, column: pd.Series) -> None:
    labels_rows = unusable in ("identifier", "free_text", "row_number")
    if (labels_rows and reasons[target] != "kept") or column_type(column) == "date":
        others = quoted(name for name in with_role(reasons, "feature") if name != target)
        raise refusal(
            f"“{target}” names, numbers or dates the rows, so there is nothing to predict. "
            f"Choose another target, such as {others}; or, if it is a real quantity, --keep it.",
            f"“{target}”是各行的编号、名称或日期，无法作为预测目标。请改选其他列，如 {others}；"
            "若它确是待预测的量，请加上 --keep。",
        )


def _settle_dates(reasons: Reasons, frame: pd.DataFrame) -> None:
    """One column gives the time. Other dates are features, unless they only follow it."""
    dates = [name for name, reason in reasons.items() if reason == "orders_rows"]
    if not dates:
        return
    complete_first = sorted(
        dates,
        key=lambda name: (
            frame[name].isna().mean() > 0.05,
            not is_in_order(numbers_of(frame[name])),
        ),
    )
    main = next((name for name, reason in reasons.items() if reason == "time"), complete_first[0])
    sample = thinned(frame[list(dict.fromkeys([main, *dates]))], COMPARED_ROWS).rank()
    for name in dates:
        if name != main:
            follows = (
                abs(sample[name].corr(sample[main])) > FOLLOWS_TIME
                if sample.dropna().nunique().min() > 1
                else False
            )
            reasons[name] = "other_date" if follows else "used"
    if reasons[main] == "orders_rows" and frame[main].isna().mean() > 0.5:
        reasons[main] = "used"


def _settle_subjects(
    reasons: Reasons, prepared: Prepared, question: TableQuestion, typed_by_hand: list[str]
) -> None:
    labelled, named = prepared.labelled, _named(question.group, prepared.labelled)
    eligible = ("used", "too_many_levels", "free_text")
    usable = [
        name for name, why in reasons.items() if why in eligible and name not in typed_by_hand
    ]
    found = subject_columns(prepared.frame, prepared.tallies, usable, prepared.target)
    for name in found:
        if question.group is None and name == found[0]:
            reasons[name] = "subject"
        elif name != named and is_label(name, prepared.tallies[name]):
            reasons[name] = "identifier"
    for group in with_role(reasons, "group"):
        subjects = labelled[group].nunique()
        for name in [name for name, reason in reasons.items() if reason == "used"]:
            if (
                column_type(labelled[name]) == "category"
                and labelled[name].nunique() >= 0.9 * subjects
            ):
                one_each = labelled.groupby(group)[name].nunique().max() == 1
                reasons[name] = "names_subject" if one_each else "used"


def _drop_target_parts(reasons: Reasons, labelled: pd.DataFrame, target: str | None) -> Parts:
    first = Parts()
    if target is None or column_type(labelled[target]) != "number":
        return first
    while True:
        numbers = [n for n in with_role(reasons, "feature") if column_type(labelled[n]) == "number"]
        parts = target_parts(labelled[numbers], labelled[target])
        first = first if first.columns else parts
        dropped = [name for name in parts.columns if reasons[name] != "kept"]
        if not dropped:
            return first
        reason = "sums_to_target" if parts.form == "sum" else "multiplies_to_target"
        reasons |= dict.fromkeys(dropped, reason)
