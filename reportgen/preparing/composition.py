"""Replaces features that are parts of a whole by their centred log-ratios."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import column_type
from reportgen.portable.composition import log_ratios, shares_of
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.roles import Reasons, with_role
from reportgen.reading.names import numbered_apart, pick_columns
from reportgen.results.reshaping import MOSTLY_ZERO, Composed
from reportgen.settings.table import TableQuestion

# Of a part's smallest share above zero, which stands in for its detection limit.
ZERO_SHARE = 0.65
# Unless the study lists the parts, most rows' sums must lie this close to the middle one.
SUM_TOLERANCE = 0.25
MOST_ROWS = 0.9


def compose(prepared: Prepared, reasons: Reasons, question: TableQuestion) -> Prepared:
    """The table with a log-ratio for each part. In `reasons`, those become the features."""
    if not question.composition:
        return prepared
    parts, rare = _parts(prepared, reasons, question)
    refuse_unsettled(prepared.unsettled_points(parts))
    shares = shares_of(prepared.frame[parts])
    # So the zeros of one row can never take more than half of it.
    largest = 0.5 / len(parts)
    smallest = shares.where(shares > 0).min()
    names = numbered_apart([*prepared.frame, *(f"clr({part})" for part in parts)])
    step = Composed(
        made=dict(zip(parts, names[-len(parts) :], strict=True)),
        zero_shares=(ZERO_SHARE * smallest).clip(upper=largest).to_dict(),
        largest_zero_share=largest,
        rare=rare,
        n_zeros=0,
        n_empty_rows=0,
    )
    frame, step = with_log_ratios(prepared.frame, step)
    for part, name in step.made.items():
        reasons[part] = "part_of_whole"
        reasons[name] = "used"
    record = prepared.record.model_copy(update={"composition": step})
    return replace(prepared, frame=frame, record=record)


def with_log_ratios(frame: pd.DataFrame, step: Composed) -> tuple[pd.DataFrame, Composed]:
    """The table with the step's columns, and the step with this table's counts."""
    parts = frame[list(step.made)]
    _check_values(parts)
    ratios = log_ratios(parts, step.zero_shares).rename(columns=step.made)
    counts = {
        "n_zeros": int((shares_of(parts) == 0).to_numpy().sum()),
        "n_empty_rows": int(ratios.isna().all(axis=1).sum()),
    }
    return pd.concat([frame, ratios], axis=1), step.model_copy(update=counts)


def _parts(
    prepared: Prepared, reasons: Reasons, question: TableQuestion
) -> tuple[list[str], list[str]]:
    """Those that get a log-ratio, and those that are too rarely present for one."""
    frame = prepared.frame
    features = with_role(reasons, "feature")
    if isinstance(question.composition, list):
        listed = pick_columns(question.composition, frame)
        parts = [name for name in listed if name in features or reasons[name] == "other_target"]
    else:
        answers = [name for answer in prepared.record.earlier_answers for name in answer.columns]
        parts = [name for name in features if name not in answers]
    parts = [name for name in parts if column_type(frame[name]) == "number"]
    sums = frame[parts].sum(axis=1)
    for name in parts:
        if len(parts) > 2 and np.allclose(2 * frame[name].fillna(0), sums, rtol=0.01):
            reasons[name] = "whole_of_parts"
    parts = [name for name in parts if reasons[name] != "whole_of_parts"]
    if question.composition is True and len(parts) > 1:
        _check_sums(frame[parts])
    _check_values(frame[parts])
    rare = [name for name in parts if (frame[name] == 0).mean() > MOSTLY_ZERO]
    parts = [name for name in parts if name not in rare]
    if len(parts) < 2:
        raise refusal(
            f"A composition needs two or more number features, and has {quoted(parts) or 'none'}. "
            "`reportgen inspect` without `composition` shows why others are left out.",
            f"成分数据至少需要两个数值特征，现有：{quoted(parts) or '无'}。"
            "去掉 composition 后用 reportgen inspect 可查看其他列被剔除的原因。",
        )
    return parts, rare


def _check_sums(parts: pd.DataFrame) -> None:
    sums = parts.sum(axis=1)
    sums = sums[sums > 0]
    if ((sums / sums.median() - 1).abs() <= SUM_TOLERANCE).mean() < MOST_ROWS:
        raise refusal(
            f"The number features add up to between {sums.min():g} and {sums.max():g}, so some may be "
            f'no part of the whole. List the parts: composition = ["{parts.columns[0]}", …].',
            f"各数值特征之和介于 {sums.min():g} 与 {sums.max():g} 之间，其中可能有不属于该整体的列。"
            f'请列出各成分：composition = ["{parts.columns[0]}", …]。',
        )


def _check_values(parts: pd.DataFrame) -> None:
    negative = [name for name in parts if (parts[name] < 0).any()]
    if negative:
        raise refusal(
            f"A part of a whole cannot be negative, but {quoted(negative)} is.",
            f"成分不能为负，但 {quoted(negative)} 中有负数。",
        )
    begun = parts[parts.notna().any(axis=1)]
    with_gaps = [name for name in parts if begun[name].isna().any()]
    if with_gaps:
        raise refusal(
            f"The parts {quoted(with_gaps)} have gaps. If a blank means that none was found, "
            "put blank = 0 in a study file; otherwise filter out those rows.",
            f"成分 {quoted(with_gaps)} 中有缺失。若空白表示未检出，请在研究文件中写 blank = 0；"
            "否则请用 filter 去掉这些行。",
        )
