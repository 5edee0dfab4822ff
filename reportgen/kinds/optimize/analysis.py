"""The steps of a search: find the best settings, set them beside the data, and weigh them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.optimize import trusting
from reportgen.kinds.optimize.planning import Plan
from reportgen.kinds.optimize.portable import search
from reportgen.kinds.optimize.portable.search import Dial, Scenario
from reportgen.kinds.optimize.records import OptimizeAnswer, Point, Setting, Trust, UsedModel
from reportgen.portable.columns import as_labels, numbers_of
from reportgen.preparing.evaluation import evaluate
from reportgen.preparing.row_models import N_VERSIONS
from reportgen.results.data import Naming, TableFacts
from reportgen.results.formulas import Formula, applied

# A setting is nearly as good within the versions' scatter, or else this share of the objective's range.
LEAST_TOLERANCE = 0.01


def _computing(formula: Formula) -> Callable[[pd.DataFrame], pd.Series]:
    inputs = list(dict.fromkeys(part.value for part in formula.using("column")))
    is_narrow = not any(formula.using("sum_range"))
    return lambda table: evaluate(formula, table[inputs] if is_narrow else table, formula.code)


def scenario_of(plan: Plan, version: int | None = None) -> Scenario:
    """With the models themselves, or with one of their other versions."""
    computed: dict[str, Any] = {
        name: _computing(formula) for name, formula in plan.following.items()
    }
    for name, model in plan.models.items():
        computed[name] = model.predict if version is None else model.versions[version]
    gains = [
        item.formula if item.is_maximized else applied("negative", item.formula)
        for item in plan.objectives
    ]
    return Scenario(
        base=plan.base,
        dials=[Dial(**dict(item)) for item in plan.varied],
        computed=computed,
        gains=list(map(_computing, gains)),
        shortfalls=[_computing(item.shortfall) for item in plan.constraints],
    )


def analyse(plan: Plan) -> OptimizeAnswer:
    """Without a sound model or a feasible setting, the answer has no points."""
    found: dict[str, Any] = {"n_problems": len(plan.base) if plan.is_by_row else 0}
    if all(model.is_sound for model in plan.models.values()):
        with np.errstate(all="ignore"):
            found |= _for_each_row(plan) if plan.is_by_row else _for_one(plan)
    models = []
    for name, model in plan.models.items():
        keys = ("is_sound", "is_weak", "has_steps", "error")
        facts = {key: getattr(model, key) for key in keys}
        models.append(
            UsedModel(
                name=name, position=plan.positions[name], target=str(model.prepared.target), **facts
            )
        )
    return OptimizeAnswer(
        data=_facts(plan),
        models=models,
        objectives=plan.objectives,
        constraints=plan.constraints,
        varied=plan.varied,
        held={name: _plain(plan.base[name]) for name in _held(plan)},
        stated=list(plan.stated),
        following=plan.following,
        row_condition=plan.row_condition,
        label_column=_label_column(plan),
        **found,
    )


def _held(plan: Plan) -> list[str]:
    """The inputs that have one fixed value."""
    if plan.is_by_row:
        return list(plan.stated)
    moving = {item.name for item in plan.varied} | set(plan.following)
    return [name for name in plan.base if name not in moving]


def _plain(column: pd.Series) -> Setting:
    value = column.iloc[0]
    return value if isinstance(value, str) else float(numbers_of(column.head(1))[0])


def _facts(plan: Plan) -> TableFacts:
    """The first model's, with the other models' columns, and each model called as its target is."""
    first = next(iter(plan.models.values())).facts
    columns = {}
    naming: dict[str, Naming] = {}
    for name, model in plan.models.items():
        for column in model.facts.columns:
            if column.name not in columns or column.summary:
                columns[column.name] = column
        naming = model.facts.naming | naming
        if name not in plan.frame:
            target = str(model.prepared.target)
            own = naming.get(target, Naming())
            shown = own.name or target
            if isinstance(shown, dict):
                shown = {"zh": target, "en": target} | shown
            naming[name] = Naming(name=shown, unit=own.unit)
        if model.is_probability:
            naming[name] = Naming(name=f"P({model.prepared.target} = {model.positive})")
    return first.model_copy(update={"columns": list(columns.values()), "naming": naming})


def _label_column(plan: Plan) -> str | None:
    facts = next(iter(plan.models.values())).facts
    for role in ("identifier", "group", "by"):
        for column in facts.columns:
            if column.role == role and plan.frame[column.name].is_unique:
                return column.name
    return None


def _labels(plan: Plan, index: pd.Index) -> list[str]:
    name = _label_column(plan)
    return (
        list(map(str, index))
        if name is None
        else as_labels(plan.frame.loc[index, name]).fillna("").tolist()
    )


def _points(plan: Plan, table: pd.DataFrame, gains: np.ndarray) -> list[Point]:
    signs = np.array([1 if item.is_maximized else -1 for item in plan.objectives])
    settings = table[[item.name for item in plan.varied]].to_dict("records")
    predictions = table[list(plan.models)].to_dict("records")
    rows = zip(settings, (gains * signs).tolist(), predictions, strict=True)
    return [
        Point(settings=own, objectives=values, predictions=predicted)
        for own, values, predicted in rows
    ]


def _for_one(plan: Plan) -> dict[str, Any]:
    scenario = scenario_of(plan)
    find = search.trade_off if len(plan.objectives) == 2 else search.best_for_one
    positions = find(scenario, plan.frame)
    table = scenario.table(positions)
    gains, missed = scenario.judge(table)
    if missed.any():
        return {}
    # Of two objectives, the compromise lies closest to the best of both.
    lacking = (gains.max(axis=0) - gains) / np.where(
        np.ptp(gains, axis=0), np.ptp(gains, axis=0), 1
    )
    chosen = int(np.linalg.norm(lacking, axis=1).argmin())
    best = positions[0, chosen]
    candidates = search.first_candidates(scenario.dials, plan.frame)
    pool = np.vstack([best, trusting.neighbours(best), candidates])[None]
    pool_gains, pool_missed = scenario.judge(scenario.table(pool))
    versions = []
    for version in range(N_VERSIONS):
        other = scenario_of(plan, version)
        versions.append(other.judge(other.table(pool)))
    values = np.array([other_gains[0, 0] for other_gains, _ in versions])
    tolerance = max(
        np.nanstd(values, ddof=1), LEAST_TOLERANCE * np.ptp(pool_gains[pool_missed == 0, 0])
    )
    is_allowed = pool_missed == 0
    # Each version is asked for its own best among the settings that the models allow.
    regrets = [
        np.nanmax(other_gains[is_allowed, 0]) - other_gains[0, 0] for other_gains, _ in versions
    ]
    sign = 1 if plan.objectives[0].is_maximized else -1
    row = table.iloc[[chosen]]
    distance, usual = trusting.distances(plan, row)
    # Beyond its last threshold a tree is flat, so a wider range promises nothing.
    has_steps = any(model.has_steps for model in plan.models.values())
    is_single = len(plan.objectives) == 1
    trust = Trust(
        low=np.nanmin(sign * values),
        high=np.nanmax(sign * values),
        share_feasible=np.mean([other_missed[0] == 0 for _, other_missed in versions]),
        tolerance=tolerance,
        share_agreeing=np.mean(np.array(regrets) <= tolerance) if is_single else 1.0,
        distance=distance[0],
        usual_distance=usual,
        outside=trusting.outside_range(plan, row),
        at_limit=[] if has_steps else trusting.at_limit(scenario.dials, best),
    )
    near = pool[0, is_allowed & (pool_gains[:, 0] >= pool_gains[0, 0] - tolerance)]
    return {
        "points": _points(plan, table, gains),
        "chosen": chosen,
        "trust": trust,
        "best_observed": _best_observed(plan, scenario) if is_single else None,
        "profiles": trusting.profiles(scenario, best, near, sign) if is_single else [],
    }


def _best_observed(plan: Plan, scenario: Scenario) -> Point | None:
    """Among the rows with the held inputs that meet the ranges and the constraints, by their actual values."""
    if any(model.is_probability for model in plan.models.values()):
        return None
    actual = {name: plan.frame[model.prepared.target] for name, model in plan.models.items()}
    table = plan.frame.assign(**actual)
    gains, missed = scenario.judge(table)
    positions = np.column_stack([dial.position(table[dial.name]) for dial in scenario.dials])
    is_allowed = (
        (missed == 0) & ~np.isnan(positions).any(axis=1) & table[list(actual)].notna().all(axis=1)
    )
    for name in _held(plan):
        is_allowed &= table[name] == plan.base[name].iloc[0]
    if not is_allowed.any():
        return None
    best = [int(np.where(is_allowed, gains[:, 0], -np.inf).argmax())]
    (point,) = _points(plan, table.iloc[best], gains[best])
    label = _labels(plan, table.index[best])[0] if _label_column(plan) else None
    return point.model_copy(update={"label": label})


def _for_each_row(plan: Plan) -> dict[str, Any]:
    scenario = scenario_of(plan)
    positions = search.best_for_each(scenario)
    table = scenario.table(positions)
    gains, missed = scenario.judge(table)
    unchanged = _as_they_are(plan, scenario)
    is_complete = unchanged[list(plan.models)].notna().all(axis=1).to_numpy()
    own_gains, own_missed = scenario.judge(unchanged)
    before = own_gains[:, 0]
    is_complete = is_complete & np.isfinite(before)
    if not is_complete.any():
        raise refusal(
            "None of the chosen `rows` has all the inputs of the models.",
            "rows 选出的各行都缺少模型所需的输入。",
        )
    is_found = (missed == 0) & is_complete
    counts = {
        "n_problems": is_complete.sum(),
        "n_incomplete": (~is_complete).sum(),
        "n_breaking": (is_found & (own_missed > 0)).sum(),
    }
    if not is_found.any():
        return counts
    sign = 1 if plan.objectives[0].is_maximized else -1
    points = []
    labels = _labels(plan, plan.base.index[is_found])
    for point, label, own in zip(
        _points(plan, table[is_found], gains[is_found]), labels, before[is_found], strict=True
    ):
        points.append(point.model_copy(update={"label": label, "before": float(sign * own)}))
    mean_gains = []
    holding = []
    for version in range(N_VERSIONS):
        other = scenario_of(plan, version)
        other_gains, other_missed = other.judge(other.table(positions))
        other_before, _ = other.judge(_as_they_are(plan, other))
        mean_gains.append(np.nanmean((other_gains - other_before)[is_found, 0]))
        holding.append((other_missed == 0)[is_found].mean())
    distance, usual = trusting.distances(plan, table[is_found])
    trust = Trust(
        low=min(mean_gains),
        high=max(mean_gains),
        share_feasible=np.mean(holding),
        distance=np.median(distance),
        usual_distance=usual,
        outside=trusting.outside_range(plan, table[is_found]),
        at_limit=[],
    )
    return {"points": points, "trust": trust, **counts}


def _as_they_are(plan: Plan, scenario: Scenario) -> pd.DataFrame:
    """The chosen rows with their predictions, before anything is varied or held."""
    table = plan.frame.loc[plan.base.index, plan.base.columns].reset_index(drop=True).copy()
    for name, compute in scenario.computed.items():
        table[name] = compute(table)
    return table
