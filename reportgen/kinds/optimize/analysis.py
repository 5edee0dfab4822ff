"""The steps of a search: find the best settings, set them beside the data, and weigh them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.optimize import observed, trusting
from reportgen.kinds.optimize.planning import Plan
from reportgen.kinds.optimize.portable import search
from reportgen.kinds.optimize.portable.scenario import Dial, Scenario, typical_row
from reportgen.kinds.optimize.records import (
    Change,
    OptimizeAnswer,
    Point,
    Profile,
    Setting,
    Trust,
    UsedModel,
)
from reportgen.portable.columns import as_labels, numbers_of
from reportgen.preparing.evaluation import evaluate
from reportgen.preparing.row_models import N_VERSIONS
from reportgen.results.data import Naming, TableFacts
from reportgen.results.formulas import Formula, applied

# A setting is nearly as good within the versions' scatter, or else this share of the objective's range.
LEAST_TOLERANCE = 0.01
# A cut of less than this share of a model's error is not worth telling.
LEAST_CUT = 0.01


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
        held={name: _plain(plan.base[name]) for name in plan.held},
        stated=list(plan.stated),
        following=plan.following,
        row_condition=plan.row_condition,
        label_column=_label_column(plan),
        **found,
    )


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


def _predicted_points(plan: Plan, table: pd.DataFrame, gains: np.ndarray) -> list[Point]:
    """Each with what the models would give, had they not been cut off at a limit."""
    uncut: list[dict[str, float]] = [{} for _ in range(len(table))]
    for name, model in plan.models.items():
        if model.predict_uncut is not None:
            values = model.predict_uncut(table)
            is_same = np.isclose(values, table[name], atol=LEAST_CUT * (model.error or 0))
            for place in np.flatnonzero(~is_same):
                uncut[place][name] = float(values[place])
    points = zip(_points(plan, table, gains), uncut, strict=True)
    return [point.model_copy(update={"uncut": own}) for point, own in points]


def _observed_point(plan: Plan, scenario: Scenario, row: pd.DataFrame) -> Point:
    (point,) = _points(plan, row, scenario.judge(row)[0])
    label = _labels(plan, row.index)[0] if _label_column(plan) else None
    return point.model_copy(update={"label": label})


def _points_at(plan: Plan, scenario: Scenario, positions: np.ndarray) -> list[Point]:
    table = scenario.table(positions[None])
    return _predicted_points(plan, table, scenario.judge(table)[0])


def _for_one(plan: Plan) -> dict[str, Any]:
    scenario = scenario_of(plan)
    is_single = len(plan.objectives) == 1
    positions = (search.best_for_one if is_single else search.trade_off)(scenario, plan.frame)[0]
    gains, missed = scenario.judge(scenario.table(positions[None]))
    if missed.any():
        return {}
    # Of two objectives, the compromise lies closest to the best of both.
    lacking = (gains.max(axis=0) - gains) / np.where(
        np.ptp(gains, axis=0), np.ptp(gains, axis=0), 1
    )
    chosen = int(np.linalg.norm(lacking, axis=1).argmin())
    points = _points_at(plan, scenario, positions)
    trust, profiles = _weighed(plan, scenario, positions[chosen])
    found: dict[str, Any] = {
        "points": points,
        "chosen": chosen,
        "trust": trust,
        "profiles": profiles,
    }
    if not is_single:
        return found
    ranked = observed.ranked_rows(plan, scenario)
    if len(ranked):
        found["best_observed"] = _observed_point(plan, scenario, ranked.head(1))
    # A small predicted lead means little far from the data, or between the steps of trees.
    leeway = trust.tolerance if trust.is_far or plan.has_steps else 0.0
    if plan.objectives[0].is_cut(points[0]):
        leeway = np.inf  # A limit is no evidence against any measurement.
    place = observed.preferred_place(scenario, ranked, gains[0, 0], leeway)
    if place is None:
        return found
    row = ranked.iloc[[place]]
    tried = scenario.positions(row)
    (point,) = _points_at(plan, scenario, tried)
    trust, profiles = _weighed(plan, scenario, tried[0], positions[0], trust.tolerance)
    return found | {
        "points": [point],
        "trust": trust,
        "profiles": profiles,
        "measured": _observed_point(plan, scenario, row),
        "passed_over": None if point.settings == points[0].settings else points[0],
    }


def _weighed(
    plan: Plan,
    scenario: Scenario,
    best: np.ndarray,
    rival: np.ndarray | None = None,
    tolerance: float | None = None,
) -> tuple[Trust, list[Profile]]:
    """Checks the positions `best`. Where they displace a `rival`, its tolerance still holds."""
    candidates = search.first_candidates(scenario, plan.frame)
    rivals = [] if rival is None else [rival]
    pool = np.vstack([best, *rivals, trusting.neighbours(best), candidates])[None]
    pool_gains, pool_missed = scenario.judge(scenario.table(pool))
    is_allowed = pool_missed == 0
    versions = []
    for version in range(N_VERSIONS):
        other = scenario_of(plan, version)
        versions.append(other.judge(other.table(pool)))
    values = np.array([other_gains[0, 0] for other_gains, _ in versions])
    if tolerance is None:
        least = LEAST_TOLERANCE * np.ptp(pool_gains[is_allowed, 0])
        tolerance = max(np.nanstd(values, ddof=1), least)
    # Each version is asked for its own best among the settings that the models allow.
    regrets = [
        np.nanmax(other_gains[is_allowed, 0]) - other_gains[0, 0] for other_gains, _ in versions
    ]
    sign = 1 if plan.objectives[0].is_maximized else -1
    row = scenario.table(best[None, None])
    distance, usual = trusting.distances(plan, row)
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
        # Beyond its last threshold a tree is flat, so a wider range promises nothing.
        at_limit=[] if plan.has_steps else trusting.at_limit(scenario.dials, best),
    )
    top = pool_gains[: 1 + len(rivals), 0].max()
    near = pool[0, is_allowed & (pool_gains[:, 0] >= top - tolerance)]
    return trust, trusting.profiles(scenario, best, near, sign) if is_single else []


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
        _predicted_points(plan, table[is_found], gains[is_found]),
        labels,
        before[is_found],
        strict=True,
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
    changes = _changes(scenario, unchanged[is_found], table[is_found])
    return {"points": points, "trust": trust, "changes": changes, **counts}


def _changes(scenario: Scenario, before: pd.DataFrame, after: pd.DataFrame) -> list[Change]:
    """What became of each dial, from the one that moved furthest within its range."""
    moves = np.nan_to_num(np.abs(scenario.positions(after) - scenario.positions(before)), nan=1)
    changes = []
    for place in np.argsort(-moves.mean(axis=0), kind="stable"):
        name = scenario.dials[place].name
        own = before[[name]].dropna()
        change = Change(
            name=name,
            n_rows=(moves[:, place] > 1e-9).sum(),
            before=_plain(typical_row(own)[name]) if len(own) else None,
            after=_plain(typical_row(after[[name]])[name]),
        )
        changes.append(change)
    return changes


def _as_they_are(plan: Plan, scenario: Scenario) -> pd.DataFrame:
    """The chosen rows with their predictions, before anything is varied or held."""
    table = plan.frame.loc[plan.base.index, plan.base.columns].reset_index(drop=True).copy()
    for name, compute in scenario.computed.items():
        table[name] = compute(table)
    return table
