"""How far an optimum can be trusted: under other versions of the models, and by its distance from the data."""

import numpy as np
import pandas as pd
from scipy import spatial

from reportgen.kinds.optimize.planning import Plan
from reportgen.kinds.optimize.portable.scenario import Dial, Scenario
from reportgen.kinds.optimize.records import Profile
from reportgen.portable.columns import as_labels, column_type, numbers_of
from reportgen.portable.thinning import thinned

MOST_COMPARED_ROWS = 5_000
MOST_NEIGHBOURS = 2_000
N_STEPS = 41
# A setting this close to the end of its range is at it.
AT_LIMIT = 0.005


def distances(plan: Plan, tables: pd.DataFrame) -> tuple[np.ndarray, float]:
    """Each row's distance from the nearest observed one, and what is usual among those.

    Only inputs that the search sets count. Numbers are in standard deviations, and another level is one.
    """
    moved = {item.name for item in plan.varied} | set(plan.following) | set(plan.stated)
    inputs = {name for model in plan.models.values() for name in model.inputs}
    names = sorted(moved & inputs or moved)
    observed = thinned(plan.frame, MOST_COMPARED_ROWS)
    parts = []
    for name in names:
        both = pd.concat([observed[name], tables[name]], ignore_index=True)
        if column_type(observed[name]) == "category":
            parts.append(pd.get_dummies(as_labels(both)).to_numpy(float) / np.sqrt(2))
        else:
            values = numbers_of(both)
            known = values[: len(observed)]
            parts.append(
                np.nan_to_num((values - np.nanmean(known)) / (np.nanstd(known) or 1))[:, None]
            )
    points = np.hstack(parts)
    tree = spatial.KDTree(np.unique(points[: len(observed)], axis=0))
    usual = np.quantile(tree.query(tree.data, 2)[0][:, 1], 0.95) if tree.n > 1 else 0.0
    return tree.query(points[len(observed) :])[0], float(usual)


def outside_range(plan: Plan, table: pd.DataFrame) -> list[str]:
    """The number inputs that some row of the table has beyond what was observed."""
    names = []
    for name in (*(item.name for item in plan.varied), *plan.stated, *plan.following):
        known = plan.frame[name]
        if column_type(known) == "number":
            room = 1e-9 * (known.max() - known.min())
            if table[name].min() < known.min() - room or table[name].max() > known.max() + room:
                names.append(name)
    return names


def at_limit(dials: list[Dial], positions: np.ndarray) -> list[str]:
    """The ranges at one of whose ends the optimum lies."""
    names = []
    for dial, place in zip(dials, positions, strict=True):
        if dial.low < dial.high:
            setting = dial.setting(np.array([place]))[0]
            if min(setting - dial.low, dial.high - setting) < AT_LIMIT * (dial.high - dial.low):
                names.append(dial.name)
    return names


def neighbours(best: np.ndarray) -> np.ndarray:
    """Positions that differ from the best in one dial. Random ones rarely come this close to it."""
    count = max(MOST_NEIGHBOURS // len(best), 11)
    positions = np.tile(best, (len(best), count, 1))
    for place in range(len(best)):
        positions[place, :, place] = np.linspace(0, 1, count)
    return positions.reshape(-1, len(best))


def profiles(scenario: Scenario, best: np.ndarray, near: np.ndarray, sign: float) -> list[Profile]:
    """Those of the dials that matter most first. `near` has the positions that are nearly as good."""
    found = []
    for place, dial in enumerate(scenario.dials):
        count = len(dial.choices) or N_STEPS
        steps = (np.arange(count) + 0.5) / count if dial.choices else np.linspace(0, 1, count)
        positions = np.tile(best, (count, 1))
        positions[:, place] = steps
        gains, _ = scenario.judge(scenario.table(positions[None]))
        is_known = np.isfinite(gains[:, 0])
        good = dial.setting(np.sort(near[:, place])).tolist()
        profile = Profile(
            name=dial.name,
            settings=dial.setting(steps)[is_known].tolist(),
            values=(sign * gains[is_known, 0]).tolist(),
            near=list(dict.fromkeys(good)) if dial.choices else [good[0], good[-1]],
        )
        found.append(profile)
    return sorted(found, key=lambda profile: -np.ptp(profile.values or [0]))
