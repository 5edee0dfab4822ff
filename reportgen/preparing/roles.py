"""Gives each column its role, with the reason."""

from collections.abc import Sequence

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.thinning import thinned
from reportgen.preparing.identifiers import is_in_order, unusable_reason
from reportgen.preparing.leaks import TargetParts, target_parts
from reportgen.preparing.lineage import tied_to
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.subjects import is_label, subject_columns
from reportgen.reading.names import find_column, matches, pick_columns, split_at_commas
from reportgen.results.data import Role
from reportgen.results.preparation import Preparation
from reportgen.settings.table import TableQuestion

NO_COLUMN = ("none", "no", "false", "off", "无")
ROLES: dict[str, Role] = {
    "target": "target",
    "used": "feature",
    "kept": "feature",
    "subject": "group",
    "orders_rows": "time",
    "time": "time",
    "by": "by",
    "control": "control",
    "identifier": "identifier",
    "row_number": "identifier",
}
OVERRULED_BY_NAME = ("identifier", "row_number", "too_many_levels", "orders_rows", "other_target")
# With fewer subjects than this, rows with lags are split by time and not by subject.
LEAST_SUBJECTS_APART = 10
COMPARED_ROWS = 5_000
# A date whose rank correlation with the time is above this says nothing new.
FOLLOWS_TIME = 0.9
# Shares of blanks: a date with few is preferred as the time, and one with most is never taken.
FEW_BLANKS = 0.05
MOSTLY_BLANK = 0.5
# A category with this many levels per subject may be another name for them.
LEVELS_PER_SUBJECT = 0.9

# The code that says why each column has its role, by the column's name.
Reasons = dict[str, str]


def role_of(reason: str) -> Role:
    """The role that a reason gives. Every reason that `ROLES` lacks drops the column."""
    return ROLES.get(reason, "dropped")


def with_role(reasons: Reasons, role: Role) -> list[str]:
    """The names of the columns in this role, in the table's order."""
    return [name for name, reason in reasons.items() if role_of(reason) == role]


def first_with_role(reasons: Reasons, role: Role) -> str | None:
    """The column in a role that only one can have, such as the group; None if none has it."""
    names = with_role(reasons, role)
    return names[0] if names else None


def _with_reason(reasons: Reasons, *wanted: str) -> list[str]:
    return [name for name, reason in reasons.items() if reason in wanted]


def assign_reasons(
    prepared: Prepared, question: TableQuestion, other_targets: Sequence[str] = ()
) -> tuple[Reasons, TargetParts]:
    """A reason code per column, and the columns that give the target by a formula."""
    frame = prepared.frame
    target = prepared.target
    question = with_earlier_roles(question, prepared)
    # Filters and blank targets leave gaps in row numbers, so those are sought among all rows.
    unusable = {}
    for name, counted in prepared.value_counts.items():
        unusable[name] = unusable_reason(name, frame, counted)
    reasons = {name: reason or "used" for name, reason in unusable.items()}

    # Each of these steps may overrule those before it.
    drop_constant_where_labelled(reasons, prepared)
    for name in _typed_by_hand(prepared):
        if reasons[name] == "too_many_levels":
            reasons[name] = "used"
    _drop_other_targets(reasons, frame, other_targets)
    for step in prepared.record.derived:
        if step.unpacked:
            reasons[step.inputs[0]] = "unpacked"
    _use_named_features(reasons, question)
    for name in () if target is None else tied_to(target, prepared.record):
        reasons[name] = "defines_target"
    _follow_column_rules(reasons, prepared)
    _follow_drop_and_keep(reasons, question, frame)
    _follow_group_and_time(reasons, question, frame)
    if target is not None:
        _check_target(target, unusable[target], reasons, frame[target])
        reasons[target] = "target"
    _settle_dates(reasons, frame)
    _settle_subjects(reasons, prepared, question)
    _follow_sequence(reasons, prepared, question)
    _drop_subject_names(reasons, prepared.labelled)
    _drop_unlisted(reasons, prepared, question)
    parts = _drop_target_parts(reasons, prepared.labelled, target)
    return reasons, parts


def with_earlier_roles[AnyQuestion: TableQuestion](
    question: AnyQuestion, prepared: Prepared
) -> AnyQuestion:
    """The subjects and the time of a question whose rows this one takes, unless it has its own."""
    changes: dict[str, str] = {}
    used = [prepared.target, *pick_columns(question.keep, prepared.frame)]
    for answer in prepared.record.earlier_answers:
        for key, name in (("group", answer.group), ("time", answer.time)):
            if getattr(question, key) is None and name in prepared.frame and name not in used:
                changes.setdefault(key, str(name))
    return question.model_copy(update=changes)


def drop_constant_where_labelled(reasons: Reasons, prepared: Prepared) -> None:
    """Leave out the features that do not vary among the rows with a target."""
    for name in with_role(reasons, "feature"):
        counted = prepared.labelled_value_counts[name]
        n_states = counted.n_distinct
        if counted.n_missing:
            n_states += 1
        if n_states == 1:
            reasons[name] = "constant"


def _typed_by_hand(prepared: Prepared) -> list[str]:
    return [name for name, rule in prepared.rules.items() if rule.type or rule.levels]


def _drop_other_targets(reasons: Reasons, frame: pd.DataFrame, targets: Sequence[str]) -> None:
    for name in targets:
        found = matches(name, frame)
        if len(found) == 1:
            reasons[found[0]] = "other_target"


def _use_named_features(reasons: Reasons, question: TableQuestion) -> None:
    """A column that `features` names outright is wanted, whatever it looks like."""
    for text in question.features:
        for entry in (text, *split_at_commas(text)):
            found = matches(entry, reasons)
            if len(found) == 1 and reasons[found[0]] in OVERRULED_BY_NAME:
                reasons[found[0]] = "used"


def _drop_unlisted(reasons: Reasons, prepared: Prepared, question: TableQuestion) -> None:
    """With `features`, the other columns can still mark subjects and time, but predict nothing."""
    if not question.features:
        return
    listed = set(pick_columns(question.features, reasons))
    for step in prepared.record.derived:
        if step.unpacked and step.first_input in listed:
            listed.add(step.name)
    for name, reason in reasons.items():
        if name not in listed and role_of(reason) in ("feature", "dropped") and reason != "kept":
            reasons[name] = "not_listed"


def _follow_sequence(reasons: Reasons, prepared: Prepared, question: TableQuestion) -> None:
    """Rows that hold their neighbours' values must not be split at random."""
    table: Preparation | None = prepared.record
    while table is not None and not table.looks_at_other_rows:
        is_regrouped = table.summary or table.pivot
        table = None if is_regrouped else table.source.made
    if table is None or table.summary or table.pivot or question.group or question.time:
        return
    within = [name for name in table.within if name in reasons]
    order = [name for name in table.order if name in reasons and name != prepared.target]
    if within and prepared.labelled[within[0]].nunique() >= LEAST_SUBJECTS_APART:
        for name in with_role(reasons, "group"):
            reasons[name] = "identifier"
        reasons[within[0]] = "subject"
    elif order:
        for name in with_role(reasons, "time"):
            reasons[name] = "other_date"
        reasons[order[0]] = "time"


def _follow_column_rules(reasons: Reasons, prepared: Prepared) -> None:
    """`use = true` overrules what a column looks like, but not its ties to the target."""
    for name, rule in prepared.rules.items():
        if name in reasons and rule.use is False:
            reasons[name] = "requested"
        elif rule.use and reasons.get(name) in OVERRULED_BY_NAME:
            reasons[name] = "used"


def _follow_drop_and_keep(reasons: Reasons, question: TableQuestion, frame: pd.DataFrame) -> None:
    wanted = pick_columns(question.keep, frame)
    kept = [name for name in wanted if reasons[name] not in ("empty", "constant")]
    for name in pick_columns(question.drop, frame):
        reasons[name] = "requested"
    for name in kept:
        reasons[name] = "kept"


def _follow_group_and_time(reasons: Reasons, question: TableQuestion, frame: pd.DataFrame) -> None:
    group = _named_column(question.group, frame)
    time = _named_column(question.time, frame)
    if group and group == time:
        raise refusal(
            "--group and --time name the same column.", "--group 与 --time 不能是同一列。"
        )
    if time and (column_type(frame[time]) == "category" or frame[time].isna().any()):
        raise refusal(
            f"--time needs a date or a number in every row of “{time}”.",
            f"--time 要求“{time}”的每一行都是日期或数值。",
        )
    if group:
        reasons[group] = "subject"
    if time:
        reasons[time] = "time"


def _named_column(setting: str | None, frame: pd.DataFrame) -> str | None:
    if setting is None or (setting.lower() in NO_COLUMN and setting not in frame):
        return None
    return find_column(setting, frame)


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
    dates = _with_reason(reasons, "orders_rows")
    if not dates:
        return
    requested = _with_reason(reasons, "time")
    main = requested[0] if requested else _best_date(dates, frame)
    others = [name for name in dates if name != main]
    ranks = thinned(frame[[main, *others]], COMPARED_ROWS).rank()
    all_vary = ranks.dropna().nunique().min() > 1
    for name in others:
        follows = all_vary and abs(ranks[name].corr(ranks[main])) > FOLLOWS_TIME
        reasons[name] = "other_date" if follows else "used"
    if not requested and frame[main].isna().mean() > MOSTLY_BLANK:
        reasons[main] = "used"


def _best_date(dates: list[str], frame: pd.DataFrame) -> str:
    """A complete date comes first, and then one that the rows are sorted by."""

    def flaws(name: str) -> tuple[bool, bool]:
        has_gaps = frame[name].isna().mean() > FEW_BLANKS
        return has_gaps, not is_in_order(numbers_of(frame[name]))

    return min(dates, key=flaws)


def _settle_subjects(reasons: Reasons, prepared: Prepared, question: TableQuestion) -> None:
    """One column marks the subjects. Others that only label them are identifiers."""
    requested = _named_column(question.group, prepared.labelled)
    typed_by_hand = _typed_by_hand(prepared)
    eligible = _with_reason(reasons, "used", "too_many_levels", "free_text")
    usable = [name for name in eligible if name not in typed_by_hand]
    found = subject_columns(prepared.frame, prepared.value_counts, usable, prepared.target)
    for name in found:
        if question.group is None and name == found[0]:
            reasons[name] = "subject"
        elif name != requested and is_label(name, prepared.value_counts[name]):
            reasons[name] = "identifier"


def _drop_subject_names(reasons: Reasons, labelled: pd.DataFrame) -> None:
    """Drop categories with a value of their own for nearly every subject, such as a surname."""
    for group in with_role(reasons, "group"):
        least_levels = LEVELS_PER_SUBJECT * labelled[group].nunique()
        for name in _with_reason(reasons, "used"):
            column = labelled[name]
            if column_type(column) != "category" or column.nunique() < least_levels:
                continue
            if labelled.groupby(group)[name].nunique().max() == 1:
                reasons[name] = "names_subject"


def _drop_target_parts(reasons: Reasons, labelled: pd.DataFrame, target: str | None) -> TargetParts:
    """Drop the columns of one formula for the target after another, and return the first."""
    first = TargetParts()
    if target is None or column_type(labelled[target]) != "number":
        return first
    while True:
        features = with_role(reasons, "feature")
        numbers = [name for name in features if column_type(labelled[name]) == "number"]
        parts = target_parts(labelled[numbers], labelled[target])
        if not first.columns:
            first = parts
        dropped = [name for name in parts.columns if reasons[name] != "kept"]
        if not dropped:
            return first
        for name in dropped:
            reasons[name] = "sums_to_target" if parts.form == "sum" else "multiplies_to_target"
