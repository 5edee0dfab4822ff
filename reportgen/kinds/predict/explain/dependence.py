"""Partial dependence by its definition, on original columns and observed values."""

from dataclasses import dataclass

import numpy as np

from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.explain.oppositions import opposition
from reportgen.kinds.predict.explain.rules import SplitRows
from reportgen.kinds.predict.explain.shapes import shape_of
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.dependence import Dependence, Interaction
from reportgen.running.run import Run, Task

CURVES = 4
GRID_POINTS = 20
LEVELS_SHOWN = 8
AVERAGED_ROWS = 400
SURFACE_POINTS = 6
SURFACE_ROWS = 200
# Under a flat mean, single rows move if their curves span this many times what counts as flat.
MOVING_ROWS_RATIO = 1.5


@dataclass(frozen=True)
class ModelProbe:
    """Asks a model what it predicts when columns of its training rows are set to other values."""

    model: Fitted
    features: list[Feature]
    target: Target
    X: np.ndarray
    """Training rows."""
    seed: int

    def sample_rows(self, most: int) -> np.ndarray:
        """Training rows drawn at random, the same ones on every call."""
        shuffled = np.random.default_rng(self.seed).permutation(len(self.X))
        return self.X[np.sort(shuffled[:most])]

    def predictions(self, columns: list[int], points: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(points, rows, outputs), with the columns set to each point."""
        altered = np.tile(rows, (len(points), 1))
        altered[:, columns] = np.repeat(points, len(rows), axis=0)
        return self.model.predict(altered).values.reshape(len(points), len(rows), -1)

    def grid(self, column: int, most: int) -> np.ndarray:
        """Observed values to try, ascending: the commonest levels, or a number's quantiles."""
        x = self.X[:, column]
        x = x[~np.isnan(x)]
        values, counts = np.unique(x, return_counts=True)
        if self.features[column].levels:
            commonest_first = values[np.argsort(-counts, kind="stable")]
            return np.sort(commonest_first[: min(most, LEVELS_SHOWN)])
        if len(values) <= most:
            return values
        grid = np.unique(np.quantile(x, np.linspace(0.025, 0.975, most), method="nearest"))
        if len(grid) >= most // 2:
            return grid
        # One value, often zero, fills most quantiles; spread the points over the others.
        others = np.quantile(values, np.linspace(0, 0.95, most - len(grid)), method="nearest")
        return np.unique([*grid, *others])

    def shown_grid(self, column: int, grid: np.ndarray) -> list[float] | list[str]:
        """The grid as the user knows it, with levels by their names."""
        levels = self.features[column].levels
        if levels:
            return [levels[int(code)] for code in grid]
        return grid.tolist()

    def shown_output(self, averages: np.ndarray) -> int:
        """The positive class; of several classes, the one whose probability moves most."""
        if self.target.task == "binary":
            return 1
        return int(np.ptp(averages, axis=0).argmax())

    def label(self, output: int) -> str | None:
        """The class of this output; None for a numeric target."""
        return self.target.classes[output] if self.target.classes else None


def dependence(probe: ModelProbe, column: int) -> Dependence | None:
    """The mean prediction along one feature; None if the feature has a single value."""
    feature = probe.features[column]
    grid = probe.grid(column, GRID_POINTS)
    if len(grid) < 2:
        return None
    rows = probe.sample_rows(AVERAGED_ROWS)
    predictions = probe.predictions([column], grid[:, None], rows)
    averages = predictions.mean(axis=1)
    output = probe.shown_output(averages)
    row_curves = predictions[:, :, output]
    flat = _flat_range(probe.target)
    shape = shape_of(None if feature.levels else grid, averages[:, output], flat)
    moved = np.ptp(row_curves, axis=0).mean()
    return Dependence(
        feature=feature.name,
        label=probe.label(output),
        grid=probe.shown_grid(column, grid),
        values=averages[:, output].tolist(),
        shares=_shares(feature, probe.X[:, column], grid),
        shape=shape,
        opposition=opposition(row_curves, grid, rows, column, probe.features, flat),
        moves_rows=shape.kind == "flat" and moved > MOVING_ROWS_RATIO * flat,
        n_rows=len(rows),
    )


def _flat_range(target: Target) -> float:
    """A curve that moves by less than this is flat."""
    if target.classes:
        return cutoffs.FLAT_PROBABILITY
    return cutoffs.FLAT_SD * target.y.std()


def _shares(feature: Feature, x: np.ndarray, grid: np.ndarray) -> list[float]:
    """Per grid value, the share of rows that have that level, or lie nearest to that number."""
    if feature.levels:
        return [float((x == value).mean()) for value in grid]
    midpoints = (grid[:-1] + grid[1:]) / 2
    nearest = np.searchsorted(midpoints, x[~np.isnan(x)])
    return (np.bincount(nearest, minlength=len(grid)) / len(x)).tolist()


def interaction(probe: ModelProbe, columns: list[int]) -> Interaction | None:
    """The mean prediction over two features' grids; None unless there are two that vary."""
    if len(columns) < 2:
        return None
    first, second = columns
    first_grid = probe.grid(first, SURFACE_POINTS)
    second_grid = probe.grid(second, SURFACE_POINTS)
    if len(first_grid) < 2 or len(second_grid) < 2:
        return None
    points = np.stack(np.meshgrid(first_grid, second_grid, indexing="ij"), axis=-1).reshape(-1, 2)
    rows = probe.sample_rows(SURFACE_ROWS)
    averages = probe.predictions(columns, points, rows).mean(axis=1)
    output = probe.shown_output(averages)
    surface = averages[:, output].reshape(len(first_grid), -1)
    joint = surface - surface.mean(axis=0) - surface.mean(axis=1, keepdims=True) + surface.mean()
    return Interaction(
        features=(probe.features[first].name, probe.features[second].name),
        label=probe.label(output),
        rows=probe.shown_grid(first, first_grid),
        columns=probe.shown_grid(second, second_grid),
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
        curves = [task.result() for task in self.curve_tasks]
        return [curve for curve in curves if curve is not None]

    def surface(self) -> Interaction | None:
        """Wait for the surface."""
        return self.surface_task.result()


def start_dependence(
    model: Fitted, rows: SplitRows, ranking: list[int], run: Run
) -> DependenceTasks:
    """`ranking` has the features' positions, most important first."""
    X, _ = rows.training_sample()
    problem = model.problem
    probe = ModelProbe(model, problem.features, rows.dataset.target, X, problem.seed)
    surface = run.start(interaction, probe, ranking[:2])
    curves = [run.start(dependence, probe, column) for column in ranking[:CURVES]]
    return DependenceTasks(curves, surface)
