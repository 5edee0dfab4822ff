"""Reads a ranking's table, and settles its indicators, their directions and any stated weights."""

from dataclasses import dataclass, replace
from string import ascii_uppercase

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import choose, quoted, refusal
from reportgen.kinds.rank.portable.scoring import indicator_values, oriented, varies
from reportgen.kinds.rank.records import Consistency
from reportgen.kinds.rank.settings import OBJECTIVE, RankQuestion
from reportgen.kinds.rank.stated_weights import stated_weights
from reportgen.portable.columns import column_type
from reportgen.preparing.items import Items, items_of
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.steps import prepare
from reportgen.reading.names import pick_columns
from reportgen.results.record import Better
from reportgen.settings.workspace import Workspace


@dataclass(frozen=True)
class Plan:
    """The table, and for each group its indicators, turned so that more is better."""

    question: RankQuestion
    items: Items
    better: dict[str, Better]
    scales: dict[str, list[str]]
    raw: dict[str | None, pd.DataFrame]
    turned: dict[str | None, pd.DataFrame]
    weights: dict[str, float]
    consistency: Consistency | None
    grades: list[str]


def make_plan(question: RankQuestion, workspace: Workspace) -> Plan:
    """Everything that can be refused is checked here."""
    if question.composition:
        raise refusal("A ranking takes no `composition`.", "排序不使用 composition。")
    if isinstance(question.weights, str):
        choose(question.weights, OBJECTIVE, "weighting", "赋权方法")
    prepared = prepare(question, workspace)
    limits.RANKED_ROWS.check(len(prepared.frame))
    better = _directions(prepared, question)
    items = _items(prepared, question, workspace, better)
    scales = {
        name: prepared.rule(name).levels
        for name in better
        if column_type(prepared.frame[name]) == "category"
    }
    weights, consistency = stated_weights(question.weights, list(better))

    raw, turned = {}, {}
    for value, rows in items.groups().items():
        values = indicator_values(rows[sorted(better)], scales)
        if len(values) < 2:
            continue
        table = pd.DataFrame(
            {name: oriented(values[name].to_numpy(), better[name]) for name in values}, values.index
        )
        table = table.loc[:, varies(table.to_numpy())]
        if any(weights.get(name, 1) for name in table):
            raw[value], turned[value] = values, table
    if not turned:
        raise refusal(
            "There is nothing to rank: that needs two rows which have every indicator, and differ in one.",
            "无法排序：至少需要两行指标齐全且不完全相同的数据。",
        )
    return Plan(
        question, items, better, scales, raw, turned, weights, consistency, _grades(question)
    )


def _directions(prepared: Prepared, question: RankQuestion) -> dict[str, Better]:
    """In the order of `features`, or else of the table."""
    frame = prepared.frame
    found: dict[str, Better] = {
        name: rule.better for name, rule in prepared.rules.items() if rule.better is not None
    }
    high, low = pick_columns(question.high, frame), pick_columns(question.low, frame)
    if set(high) & set(low):
        both = quoted(name for name in high if name in low)
        raise refusal(
            f"{both} cannot be in both `high` and `low`.", f"{both} 不能同时列在 high 和 low 中。"
        )
    for name in (*high, *low):
        found[name] = "high" if name in high else "low"
    listed = pick_columns(question.features, frame) if question.features else list(frame)
    dropped = pick_columns(question.drop, frame)
    listed += [name for name in (*high, *low) if name not in listed]
    better = {name: found[name] for name in listed if name in found and name not in dropped}
    limits.INDICATORS.check(len(better))
    for name, direction in better.items():
        _check_direction(frame[name], direction, prepared.rule(name).levels)
    return better


def _check_direction(column: pd.Series, better: Better, levels: list[str]) -> None:
    name = column.name
    if isinstance(better, tuple) and better[0] > better[1]:
        raise refusal(
            f"The best range of “{name}” ends below its start.", f"“{name}”的最优区间上限小于下限。"
        )
    is_text = column_type(column) == "category"
    if is_text and (
        not levels or not isinstance(better, str) or not column.dropna().isin(levels).all()
    ):
        raise refusal(
            f'“{name}” holds text. Under [columns."{name}"], list its `levels` from low to high, '
            'with better = "high" or "low"; or give type = "number".',
            f'“{name}”是文本。请在 [columns."{name}"] 下用 levels 由低到高列出各取值，'
            '并写 better = "high" 或 "low"；或指定 type = "number"。',
        )
    if column_type(column) == "date":
        raise refusal(
            f"“{name}” is a date. Derive a number of days from it.",
            f"“{name}”是日期，请先由它构造天数。",
        )


def _items(
    prepared: Prepared, question: RankQuestion, workspace: Workspace, better: dict[str, Better]
) -> Items:
    """A number without a direction stops the run: a guess would give a wrong ranking."""
    wanted = list(better)
    open_question = question.model_copy(update={"keep": [*question.keep, *wanted]})
    if prepared.target in better:
        prepared = replace(prepared, target=None)
    found = items_of(prepared, open_question, workspace)
    reasons = found.examined.reasons
    others = [name for name in found.facts.features if name not in better]
    undirected = [
        name
        for name in others
        if column_type(prepared.frame[name]) == "number" or question.features
    ]
    if undirected or not better:
        example = next(iter(undirected), "NAME")
        raise refusal(
            f"Which values are better in {quoted(undirected) or 'the indicators'}? Use --high and --low or, in a study "
            f'file, better = "high", "low", a value or [least, most] under [columns."{example}"]. '
            "Leave other columns out with --features or --drop.",
            f"{quoted(undirected) or '各指标'}取什么值更好？请用 --high、--low 指定，或在研究文件的 "
            f'[columns."{example}"] 下写 better = "high"、"low"、最优值或 [下限, 上限]。'
            "其余的列请用 --features 或 --drop 排除。",
        )
    if found.examined.by in better:
        raise refusal("The column in `by` cannot be an indicator.", "by 所指的列不能作为指标。")
    reasons.update(dict.fromkeys(others, "no_direction") | dict.fromkeys(better, "kept"))
    return replace(found, facts=found.examined.facts(question))


def _grades(question: RankQuestion) -> list[str]:
    """Their names, from the best down."""
    grades = question.grades or (len(question.cuts) + 1 if question.cuts else [])
    names = list(ascii_uppercase[:grades]) if isinstance(grades, int) else grades
    is_falling = all(np.diff(question.cuts) < 0)
    if len(set(names)) < len(names) or (
        question.cuts and (len(question.cuts) != len(names) - 1 or not is_falling)
    ):
        raise refusal(
            "`grades` must differ, and `cuts` must fall, with one score for each grade but the last.",
            "grades 不能重复；cuts 须由高到低，除末级外每个等级各有一个得分。",
        )
    return names
