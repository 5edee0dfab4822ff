"""Reads a forecast's table, and lays its rows out as series."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.forecast.calendars import calendar_of, timeline_of
from reportgen.kinds.forecast.histories import History, Layout, histories_of
from reportgen.kinds.forecast.portable.competing import lineup_for
from reportgen.kinds.forecast.portable.timeline import times_in
from reportgen.kinds.forecast.records import Calendar
from reportgen.kinds.forecast.settings import ForecastQuestion
from reportgen.kinds.forecast.stamps import horizon_of, time_columns
from reportgen.portable.columns import column_type
from reportgen.preparing.examining import Examined, find_by, levels_of
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.steps import prepare
from reportgen.preparing.unlabelled import Unlabelled, read_unlabelled
from reportgen.reading.names import pick_columns
from reportgen.results.preparation import Preparation
from reportgen.settings.workspace import Workspace

LONGEST_SEARCHED_PERIOD = 60
SHARE_NAME = re.compile(r"(?i)%|percent|pct|proportion|share|占比|比[重例]|率")
# These are named like shares, but have no whole.
UNBOUNDED_NAME = re.compile(
    r"(?i)shares|price|growth|return|index|per \d|[功汇频速倍]率|增[长速幅]|收益|负债|指数|同比|环比|[万千‰]"
)
TOTALS = ("group_sum", "group_size", "group_count", "group_distinct")


@dataclass(frozen=True)
class Plan:
    """The series, and the fields of the answer that are settled before any fit."""

    examined: Examined
    histories: list[History]
    fields: dict[str, Any]


def make_plan(question: ForecastQuestion, workspace: Workspace) -> Plan:
    """Everything that can be refused is checked here."""
    prepared = prepare(question, workspace)
    target = _target(question, prepared)
    time, months_per_step = time_columns(question, prepared)
    by = find_by(question, prepared, limits.SERIES)
    levels = _known_levels(question, prepared, [target, *time, by])
    roles = {target: "target", str(by): "by"} | dict.fromkeys(time, "time")
    roles |= dict.fromkeys(levels, "kept")
    reasons = {name: roles.get(name, "not_listed") for name in prepared.frame}
    refuse_unsettled(prepared.unsettled_points(name for name in reasons if name in roles))

    future = (
        read_unlabelled(prepared, question, workspace) if question.names_rows_to_predict else None
    )
    rows = _with_future(prepared, future, [*time, *levels])
    if not time and by:
        raise refusal("`by` needs a column of time.", "使用 by 时须指定时间列。")
    times = times_in(rows, time, months_per_step)
    rows, times, n_without_time = rows[times.notna()], times.dropna(), times.isna().sum()
    is_own = rows.index < len(prepared.frame)
    is_known = rows[target].notna()
    calendar = calendar_of(times[is_known], ", ".join(time))
    if question.period:
        calendar = calendar.model_copy(update={"period": question.period})
    steps = pd.Series(timeline_of(calendar).steps(times), rows.index)
    end = int(steps[is_known].max()) + 1
    horizon = horizon_of(question, calendar, end, steps.max())

    is_total = question.repeats == "sum" or _is_total(target, prepared.record)
    layout = Layout(
        rows, steps, is_own, target, by, levels, question.repeats, calendar, end, horizon
    )
    gaps = question.gaps or layout.default_gaps(is_total)
    histories, skipped = histories_of(layout, gaps, levels_of(prepared, by) if by else [])
    periods = _periods(calendar)
    _check_method(question.method, histories, horizon, periods)
    fields = {
        "target": target,
        "time": time,
        "months_per_step": months_per_step,
        "calendar": calendar,
        "periods": periods,
        "repeats": question.repeats,
        "gaps": gaps,
        "is_total": is_total,
        "n_merged": layout.repeated.sum(),
        "n_without_time": n_without_time,
        # Any other blank is a gap or a row to predict, and is told as that.
        "n_without_target": layout.n_blanks_beside_values(),
        "n_closed": (steps.isna() & is_known).sum(),
        "known_levels": levels,
        "future_preparation": future.record if future else None,
        "wanted": question.method,
        "bounds": prepared.rule(target).stated_bounds,
        "is_share": _is_share(prepared, target),
        "end_step": end,
        "times": timeline_of(calendar).times(end + np.arange(horizon)).tolist(),
        "skipped": skipped,
    }
    examined = Examined(prepared, reasons, None)
    return Plan(examined, histories, examined.shared_fields(question) | fields)


def _target(question: ForecastQuestion, prepared: Prepared) -> str:
    if prepared.target is None:
        raise refusal(
            "Name the column to forecast with --target. `reportgen inspect` lists the columns.",
            "请用 --target 指定要预测的列；reportgen inspect 可列出所有列。",
        )
    column = prepared.frame[prepared.target]
    if column_type(column) != "number" or column.isna().all():
        raise refusal(
            f"A forecast needs numbers, and “{prepared.target}” holds none.",
            f"时间序列预测要求目标为数值，而“{prepared.target}”不是。",
        )
    if question.group or question.composition:
        raise refusal(
            "A forecast takes no `group` or `composition`. For one series per value, use `by`.",
            "时间序列预测不使用 group 或 composition。若要按取值分别预测，请用 by。",
        )
    return prepared.target


def _known_levels(
    question: ForecastQuestion, prepared: Prepared, taken: list[str | None]
) -> dict[str, list[str]]:
    """Only the columns in `features` count as known in advance."""
    frame = prepared.frame
    taken = [*taken, *pick_columns(question.drop, frame)]
    levels = {}
    for name in pick_columns([*question.features, *question.keep], frame):
        if name in taken:
            continue
        if prepared.labelled[name].nunique() < 2:
            raise refusal(
                f"“{name}” never changes in the past, so its effect cannot be estimated. "
                "Leave it out of `features`, or give a longer history.",
                f"“{name}”在历史数据中从未变化，无法估计其影响。请把它从 features 中去掉，或提供更长的历史。",
            )
        levels[name] = [] if column_type(frame[name]) == "number" else levels_of(prepared, name)
    limits.KNOWN_COLUMNS.check(sum(len(own[1:]) or 1 for own in levels.values()))
    return levels


def _with_future(prepared: Prepared, future: Unlabelled | None, needed: list[str]) -> pd.DataFrame:
    """The table's rows, and below them those of a file of rows to predict."""
    if future is None:
        return prepared.frame.reset_index(drop=True)
    lacking = [name for name in needed if name not in future.frame]
    if lacking:
        raise refusal(
            f"The rows to predict lack {quoted(lacking)}.", f"待预测数据缺少 {quoted(lacking)}。"
        )
    refuse_unsettled(future.unsettled_points(needed))
    below = future.frame.drop(columns=prepared.target, errors="ignore")
    return pd.concat([prepared.frame, below], ignore_index=True)


def _is_total(target: str, preparation: Preparation) -> bool:
    """Whether the target is a summary's sum or count, and not a formula of such."""
    for table in (preparation, *reversed(preparation.earlier_tables)):
        if any(step.name == target for step in table.derived) and not table.summary:
            return False
        for indicator in table.summary.indicators if table.summary else ():
            if indicator.name == target:
                formula = indicator.formula
                while formula.operation in ("summary_numbers", "finite"):
                    formula = formula.operands[0]
                return formula.operation in TOTALS
    return False


def _is_share(prepared: Prepared, target: str) -> bool:
    units = [reading.unit for reading in prepared.record.readings if reading.name == target]
    name = f"{target} {prepared.rule(target).unit or units}"
    return bool(SHARE_NAME.search(name) and not UNBOUNDED_NAME.search(name))


def _periods(calendar: Calendar) -> list[int]:
    if calendar.period is None:
        return list(range(2, LONGEST_SEARCHED_PERIOD + 1))
    return [calendar.period] if calendar.period > 1 else []


def _check_method(
    method: str | None, histories: list[History], horizon: int, periods: list[int]
) -> None:
    longest = max(len(history.values) for history in histories)
    suited, _ = lineup_for(longest, horizon, periods, method)
    if method and method not in suited:
        raise refusal(
            f"The method {method} does not suit {longest} values and a horizon of {horizon}. "
            f"These do: {', '.join(suited)}.",
            f"{method} 不适用于 {longest} 期数据、预测 {horizon} 期的情形，可用的有：{', '.join(suited)}。",
        )
