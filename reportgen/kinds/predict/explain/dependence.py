"""Partial dependence by its definition, on original columns and observed values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.explain.oppositions import opposition
from reportgen.kinds.predict.explain.rules import SplitRows
from reportgen.kinds.predict.explain.shapes import shape_of
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.explanations import Dependence, Interaction
from reportgen.running.run import Run, Task

CURVES, GRID_POINTS, LEVELS_SHOWN, AVERAGED_ROWS = 4, 20, 8, 400
SURFACE_POINTS, SURFACE_ROWS = 6, 200


@dataclass(frozen=True)
class Averager:
    model: Fitted
    features: list[Feature]
    target: Target
    X: np.ndarray
    """Training rows."""
    seed: int

    def rows(self, most: int) -> np.ndarray:
        return self.X[np.sort(np.random.default_rng(self.seed).permutation(len(self.X))[:most])]

    def predictions(self, columns: list[int], points: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(points, rows, outputs), with the columns set to each point."""
        altered = np.tile(rows, (len(points), 1))
        altered[:, columns] = np.repeat(points, len(rows), axis=0)
        return self.model.predict(altered).values.reshape(len(points), len(rows), -1)

    def grid(self, column: int, most: int) -> np.ndarray:
        x = self.X[:, column]
        x = x[~np.isnan(x)]
        values, counts = np.unique(x, return_counts=True)
        if self.features[column].levels:
            return np.sort(values[np.argsort(-counts, kind="stable")[: min(most, LEVELS_SHOWN)]])
        if len(values) <= most:
            return values
        grid = np.unique(np.quantile(x, np.linspace(0.025, 0.975, most), method="nearest"))
        if len(grid) >= most // 2:
            return grid
        # One value, often zero, fills most quantiles; spread the points over the others.
        return np.unique(
            [*grid, *np.quantile(values, np.linspace(0, 0.95, most - len(grid)), method="nearest")]
        )

    def named(self, column: int, grid: np.ndarray) -> Any:
        levels = self.features[column].levels
        return [levels[int(at)] for at in grid] if levels else grid.tolist()

    def output(self, averages: np.ndarray) -> int:
        """The positive class; of several classes, the one whose probability moves most."""
        return 1 if self.target.task == "binary" else int(np.ptp(averages, axis=0).argmax())

    def label(self, output: int) -> str | None:
        return self.target.classes[output] if self.target.classes else None


def dependence(averager: Averager, column: int) -> Dependence | None:
    feature, target = averager.features[column], averager.target
    grid, rows = averager.grid(column, GRID_POINTS), averager.rows(AVERAGED_ROWS)
    if len(grid) < 2:
        return None
    each = averager.predictions([column], grid[:, None], rows)
    averages = each.mean(axis=1)
    output = averager.output(averages)
    flat = cutoffs.FLAT_PROBABILITY if target.classes else cutoffs.FLAT_SD * target.y.std()
    shape = shape_of(None if feature.levels else grid, averages[:, output], flat)
    moved = np.ptp(each[:, :, output], axis=0).mean()
    return Dependence(
        feature=feature.name,
        label=averager.label(output),
        grid=averager.named(column, grid),
        values=averages[:, output].tolist(),
        shares=_shares(averager.X[:, column], grid, bool(feature.levels)),
        shape=shape,
        opposition=opposition(each[:, :, output], grid, rows, column, averager.features, flat),
        moves_rows=shape.kind == "flat" and moved > 1.5 * flat,
        n_rows=len(rows),
    )


def _shares(x: np.ndarray, grid: np.ndarray, exact: bool) -> list[float]:
    if exact:
        return [float((x == value).mean()) for value in grid]
    nearest = np.searchsorted((grid[:-1] + grid[1:]) / 2, x[~np.isnan(x)])
    return (np.bincount(nearest, minlength=len(grid)) / len(x)).tolist()


def interaction(averager: Averager, columns: list[int]) -> Interaction | None:
    grids = [averager.grid(column, SURFACE_POINTS) for column in columns]
    if len(grids) < 2 or min(map(len, grids)) < 2:
        return None
    points = np.stack(np.meshgrid(*grids, indexing="ij"), axis=-1).reshape(-1, 2)
    rows = averager.rows(SURFACE_ROWS)
    averages = averager.predictions(columns, points, rows).mean(axis=1)
    output = averager.output(averages)
    surface = averages[:, output].reshape(len(grids[0]), -1)
    joint = surface - surface.mean(axis=0) - surface.mean(axis=1, keepdims=True) + surface.mean()
    return Interaction(
        features=(averager.features[columns[0]].name, averager.features[columns[1]].name),
        label=averager.label(output),
        rows=averager.named(columns[0], grids[0]),
        columns=averager.named(columns[1], grids[1]),
        values=surface.tolist(),
        highest=divmod(int(surface.argmax()), surface.shape[1]),
        lowest=divmod(int(surface.argmin()), surface.shape[1]),
        strength=joint.var() / surface.var() if np.ptp(surface) > 0 else 0.0,
        n_rows=len(rows),
    )


@dataclass(frozen=True)
class DependenceTasks:
    """The curves of the leading features and the surface of the first two, while they are computed."""

    curve_tasks: list[Task[Dependence | None]]
    surface_task: Task[Interaction | None]

    def curves(self) -> list[Dependence]:
        """Wait for the curves."""
        return list(filter(None, (task.result() for task in self.curve_tasks)))

    def surface(self) -> Interaction | None:
        """Wait for the surface."""
        return self.surface_task.result()


def start_dependence(
    model: Fitted, rows: SplitRows, ranking: list[int], run: Run
) -> DependenceTasks:
    """`ranking` has the features' positions, most important first."""
    X, _ = rows.training_sample()
    problem = model.problem
    averager = Averager(model, problem.features, rows.dataset.target, X, problem.seed)
    surface = run.start(interaction, averager, ranking[:2])
    curves = [run.start(dependence, averager, column) for column in ranking[:CURVES]]
    return DependenceTasks(curves, surface)
