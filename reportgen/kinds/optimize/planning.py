"""Turns a question's settings into a problem: dials, held inputs, objectives and constraints."""

import ast
from dataclasses import dataclass
from typing import Any

import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.optimize.portable.scenario import typical_row
from reportgen.kinds.optimize.records import Constraint, Objective, Setting, Varied
from reportgen.kinds.optimize.settings import OptimizeQuestion
from reportgen.portable.columns import column_type
from reportgen.preparing.changes import filter_rows
from reportgen.preparing.expressions import Translator, parsed
from reportgen.preparing.row_models import RowModel
from reportgen.reading.names import find_column, find_level, natural_key, pick_columns
from reportgen.results.formulas import WINDOWS, Formula, applied, constant
from reportgen.results.preparation import Derived
from reportgen.settings.workspace import Workspace

# A strict inequality must hold by this much.
MARGIN = 1e-9


@dataclass(frozen=True)
class Plan:
    """A search that is ready to start."""

    models: dict[str, RowModel]
    positions: dict[str, int]
    frame: pd.DataFrame
    """The observed rows."""
    objectives: list[Objective]
    constraints: list[Constraint]
    varied: list[Varied]
    following: dict[str, Formula]
    stated: dict[str, Setting]
    base: pd.DataFrame
    """The inputs of each problem: one typical row, or the chosen rows."""
    is_by_row: bool
    row_condition: Formula | None

    @property
    def has_steps(self) -> bool:
        """Whether the first objective rests on a model of trees."""
        uses = self.objectives[0].uses
        return any(model.has_steps and uses(name) for name, model in self.models.items())

    @property
    def held(self) -> list[str]:
        """The inputs that have one fixed value."""
        if self.is_by_row:
            return list(self.stated)
        moving = {item.name for item in self.varied} | set(self.following)
        return [name for name in self.base if name not in moving]


def make_plan(question: OptimizeQuestion, workspace: Workspace) -> Plan:
    """Refuses what cannot be searched."""
    models = {name: workspace.models[name] for name in workspace.models_behind(question)}
    _check(question, models)
    frame = _observed(models)
    named = frame.head(1).assign(**dict.fromkeys(models, 0.0))
    objectives = []
    for texts, is_maximized in ((question.maximize, True), (question.minimize, False)):
        objectives += [
            Objective(formula=_formula(text, named), is_maximized=is_maximized) for text in texts
        ]
    constraints = [
        _constraint(text, frame.assign(**dict.fromkeys(models, 0.0)))
        for text in question.subject_to
    ]
    varied = {}
    for text, wanted in question.vary.items():
        varied.update({name: _varied(frame[name], wanted) for name in pick_columns([text], frame)})
    stated = {}
    for text, value in question.hold.items():
        name = find_column(text, frame)
        stated[name] = _value(frame[name], value)

    formulas = [item.formula for item in objectives] + [item.formula for item in constraints]
    needed = [name for model in models.values() for name in model.inputs]
    needed += [str(part.value) for formula in formulas for part in formula.using("column")]
    following = _following(models, {*varied, *stated}, set(needed))
    needed += [name for step in following for name in step.inputs]
    _check_effect([*varied, *stated], needed, varied.keys() & stated.keys())
    _check_equalities(constraints, varied, {*models, *(step.name for step in following)})
    columns = [name for name in frame if name in needed and name not in models]
    base, condition = _base(frame, columns, question.rows)
    names = [other.name for other in workspace.questions]
    return Plan(
        models=models,
        positions={name: names.index(name) for name in models},
        frame=frame,
        objectives=objectives,
        constraints=constraints,
        varied=list(varied.values()),
        following={step.name: step.formula for step in following},
        stated=stated,
        base=base.assign(**stated),
        is_by_row=question.rows is not None,
        row_condition=condition,
    )


def _check(question: OptimizeQuestion, models: dict[str, RowModel]) -> None:
    count = len(question.maximize) + len(question.minimize)
    if not question.vary or not 1 <= count <= (1 if question.rows else 2):
        raise refusal(
            "Give a column to `vary`, and one objective as `maximize` or `minimize`; or two, without `rows`.",
            "请在 vary 中给出可调整的列，并用 maximize 或 minimize 给出一个目标；不用 rows 时可以有两个。",
        )
    if not models:
        raise refusal(
            "No objective or constraint names an earlier question. Give that question a `name`, and use it.",
            "目标和约束都没有引用前面的问题。请为该问题设置 name，并在表达式中使用这个名称。",
        )
    if any(model.prepared.record.composition for model in models.values()):
        raise refusal(
            "The parts of a `composition` cannot be varied one by one. Fit that model without it.",
            "composition 的各成分不能单独调整。请去掉该问题的 composition。",
        )


def _observed(models: dict[str, RowModel]) -> pd.DataFrame:
    """The first model's table, with the columns that only the others have."""
    first, *others = [model.prepared for model in models.values()]
    frame = first.frame
    for other in others:
        lacking = other.frame.columns.difference(frame.columns, sort=False)
        if len(lacking) and other.record.source.places != first.record.source.places:
            raise refusal(
                "The models come from different tables. Fit them on one, so that they share their inputs.",
                "各模型来自不同的表。请在同一张表上建模，使它们的输入一致。",
            )
        frame = frame.join(other.frame[lacking])
    texts = [name for name in frame if column_type(frame[name]) == "category"]
    return frame.astype(dict.fromkeys(texts, "str")).copy()


def _formula(text: str, table: pd.DataFrame, is_test: bool = False) -> Formula:
    with parsed(text) as (tree, quoted_names):
        translator = Translator(table, quoted_names)
        formula = translator.truth(tree) if is_test else translator.formula(tree)
        if not translator.inputs or any(formula.using(*WINDOWS)):
            raise SyntaxError("it must name a column or a question, and look at no other row")
        if (
            not is_test
            and isinstance(tree, ast.Name)
            and column_type(table[formula.value]) != "number"
        ):
            raise SyntaxError("an objective must be a number")
    return formula


def _constraint(text: str, table: pd.DataFrame) -> Constraint:
    formula = _formula(text, table, is_test=True)
    return Constraint(formula=formula, shortfall=_shortfall(formula))


def _shortfall(test: Formula) -> Formula:
    """By how much a test fails, which leads the search toward where it holds."""
    if test.operation == "and":
        return applied("max", applied("numbered", *map(_shortfall, test.operands)))
    if test.operation not in ("<", "<=", ">", ">="):
        return applied("+", applied("not", test), constant(0.0))
    smaller, greater = test.operands if "<" in test.operation else reversed(test.operands)
    excess = applied("-", smaller, greater)
    return excess if "=" in test.operation else applied("+", excess, constant(MARGIN))


def _value(column: pd.Series, value: Any) -> Setting:
    name = str(column.name)
    if column_type(column) == "category":
        return find_level(str(value), column.dropna().unique(), name)
    if isinstance(value, str) or column_type(column) == "date":
        raise refusal(f"“{name}” can only be set to a number.", f"“{name}”只能设为数值。")
    return float(value)


def _varied(column: pd.Series, wanted: Any) -> Varied:
    """Two numbers are a range, and any other list is the choices."""
    name = str(column.name)
    known = column.dropna()
    if column_type(column) == "category" and isinstance(wanted, str):
        return Varied(name=name, choices=sorted(known.unique(), key=natural_key))
    if column_type(column) == "date" or not len(known) or not len(wanted):
        raise refusal(
            f"“{name}” has no values that could be varied.", f"“{name}”没有可调整的取值。"
        )
    if wanted == "values":
        return Varied(name=name, choices=sorted(known.unique()))
    values: Any = (
        [known.min(), known.max()]
        if wanted == "observed"
        else [_value(column, item) for item in wanted]
    )
    if len(values) != 2 or column_type(column) == "category":
        return Varied(name=name, choices=values)
    low, high = sorted(values)
    is_whole = not (known % 1).any() and not low % 1 and not high % 1
    return Varied(name=name, low=low, high=high, is_whole=is_whole)


def _following(models: dict[str, RowModel], changed: set[str], needed: set[str]) -> list[Derived]:
    """The derived columns between those that are set and those that the models take."""
    steps: dict[str, Derived] = {}
    recoded: set[str] = set()
    for model in models.values():
        record = model.prepared.record
        for table in (*record.tables_to_tell, record):
            steps.update(
                {step.name: step for step in table.derived if step.name in model.prepared.frame}
            )
            recoded.update(change.column for change in table.relabelled)
    following = []
    moved = set(changed)
    for step in steps.values():
        if step.name not in changed and step.name not in step.inputs and moved & set(step.inputs):
            following.append(step)
            moved.add(step.name)
    for step in reversed(following):
        if step.name in needed:
            needed = needed | set(step.inputs)
    following = [step for step in following if step.name in needed]
    _check_sources(list(steps.values()), changed, needed)
    for step in following:
        if step.looks_at_other_rows or step.reading or recoded & {step.name, *step.inputs}:
            raise refusal(
                f"“{step.name}” looks at other rows or is recoded, so it cannot follow a setting. "
                "Vary or hold it itself.",
                f"“{step.name}”依赖其他行或经过重新编码，无法随设定值更新。请直接在 vary 或 hold 中给出它。",
            )
    return following


def _check_sources(steps: list[Derived], changed: set[str], needed: set[str]) -> None:
    """A derived column that is set by itself would contradict the columns that it is made of."""
    for step in steps:
        sources = (set(step.inputs) - {step.name}) & needed
        if step.name in changed and sources and not step.looks_at_other_rows:
            raise refusal(
                f"“{step.name}” is made of {quoted(sources)}, which the models also use. Set those, and it follows.",
                f"“{step.name}”由 {quoted(sources)} 算出，而模型也用到了后者。请改为调整后者，它会随之更新。",
            )


def _check_equalities(
    constraints: list[Constraint], varied: dict[str, Varied], computed: set[str]
) -> None:
    """A search among real numbers never meets an equation exactly."""
    smooth = {name for name, item in varied.items() if not item.choices and not item.is_whole}
    for constraint in constraints:
        for equation in constraint.formula.using("==", "in"):
            names = {part.value for part in equation.using("column")}
            if smooth and names & (smooth | computed):
                raise refusal(
                    "A search cannot meet `==` exactly among decimal numbers. Write `<=` or `>=`, "
                    "or allow a margin: `abs(a + b - 1) <= 0.01`.",
                    "连续变量无法恰好满足 == 约束。请改用 <= 或 >=，或留出容差，如 abs(a + b - 1) <= 0.01。",
                )


def _check_effect(changed: list[str], needed: list[str], both: set[str]) -> None:
    if both:
        raise refusal(
            f"{quoted(both)} is both varied and held.",
            f"{quoted(both)} 同时出现在 vary 和 hold 中。",
        )
    idle = [name for name in changed if name not in needed]
    if idle:
        raise refusal(
            f"No model uses {quoted(idle)}, so setting it changes nothing. "
            "Make it a feature with `keep`, or leave it out here.",
            f"没有模型用到 {quoted(idle)}，调整它不会有任何作用。请用 keep 使它成为特征，或不要列出它。",
        )


def _base(
    frame: pd.DataFrame, columns: list[str], rows: str | None
) -> tuple[pd.DataFrame, Formula | None]:
    if rows is None:
        return typical_row(frame[columns]), None
    condition = None
    if rows.strip().lower() not in ("all", "全部"):
        frame, (step,) = filter_rows(frame, [rows])
        condition = step.formula
    limits.OPTIMIZED_ROWS.check(len(frame))
    return frame[columns], condition
