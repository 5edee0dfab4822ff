"""One small spec per model: its estimator, its fixed settings and its search space."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.errors import choose, refusal
from reportgen.modeling.problem import Problem
from reportgen.results.record import Value

Params = dict[str, Value]
Space = dict[str, list[Any]]

FOREST_TREES = 200
# The wheels of LightGBM and XGBoost expect it from the system.
OPENMP = {
    "darwin": "brew install libomp",
    "linux": "apt install libgomp1",
    "win32": "Microsoft Visual C++ Redistributable",
}


@dataclass(frozen=True)
class Spec:
    module: str
    classifier: str
    regressor: str | None
    fixed: Callable[[Problem], Params] = lambda _: {}
    space: Callable[[Problem], Space] = lambda _: {}
    """Values run from simple to complex, so that a tie goes to the simpler model."""
    screening: Literal["folds", "cuts", "oob", "stages"] = "folds"
    shared: tuple[str, ...] = ()
    """Parameters whose every value can be scored from a single fit."""
    finalists: int = 1
    """How many of the screened candidates are then cross-validated for real."""
    most_rows: int = 2_000_000
    encoding: Literal["one_hot", "means", "levels"] = "one_hot"
    """Of categories. A booster's time grows with its columns, so it takes one per feature."""
    complexity: int = 3
    """Of models that predict equally well, the one with the lowest is chosen."""
    predicted_at_once: int = 20_000
    standardised: bool = False
    class_weight: str | None = "balanced"
    """The estimator's own setting for class weights; without one, rows are weighted."""

    def estimator_class(self, problem: Problem) -> Any:
        name = self.classifier if problem.classifies else self.regressor
        return getattr(importlib.import_module(self.module), str(name))

    def settings(self, problem: Problem) -> Params:
        weighted = problem.balanced and self.class_weight
        return self.fixed(problem) | ({"class_weight": self.class_weight} if weighted else {})


def _seeded(problem: Problem) -> Params:
    return {"random_state": problem.seed}


def _linear_space(problem: Problem) -> Space:
    if problem.classifies:
        return {"C": [0.01, 0.1, 1.0, 10.0]}
    return {"alpha": [1000.0, 100.0, 10.0, 1.0, 0.1]}


def _tree_space(problem: Problem) -> Space:
    large_leaves = [size for size in (64, 24) if problem.n_rows > 30 * size]
    return {
        "criterion": ["gini", "entropy"] if problem.classifies else ["squared_error"],
        "max_depth": [2, 3, 4, 5, 7, 10, None],
        "min_samples_split": [20, 10, 5, 2],
        "min_samples_leaf": [*large_leaves[:1], 8, 4, 2, 1],
    }


def _forest_space(problem: Problem) -> Space:
    return {
        "max_features": ["sqrt", 0.6 if len(problem.features) <= 15 else 0.25],
        "min_samples_leaf": [5, 1],
        "max_depth": [4, 6, 8, 10, 14, None],
    }


def _boosting_fixed(problem: Problem) -> Params:
    return {
        # Leaves of 20 rows, the default, would leave a small table without any split.
        "min_samples_leaf": min(max(problem.n_rows // 100, 2), 20),
        "max_features": 0.3 if len(problem.features) > 15 else 0.6,
        # Every node scans every bin, which on a small table costs more than its rows do.
        "max_bins": 255 if problem.n_rows > 10_000 or len(problem.features) <= 15 else 64,
        "l2_regularization": 1.0,
        "early_stopping": False,
        **_seeded(problem),
    }


def _boosting_space(problem: Problem) -> Space:
    return {
        "learning_rate": [0.1 if problem.n_rows > 10_000 or problem.n_outputs > 2 else 0.07],
        # A few hundred rows cannot fill the leaves of deep trees, but do suit an additive model.
        "max_depth": [1, 2, 4] if problem.n_rows < 500 else [2, 4, 6],
        "max_iter": [20, 30, 40, 60, 80, 100, 130, 160, 200, 250, 300],
    }


def _extra_space(_: Problem) -> Space:
    return {"max_depth": [2, 4, 6], "n_estimators": [60, 150, 300], "learning_rate": [0.07]}


def _lightgbm_fixed(problem: Problem) -> Params:
    leaf = _boosting_fixed(problem)["min_samples_leaf"]
    quiet: Params = {"n_jobs": 1, "verbose": -1}
    return {"min_child_samples": leaf, "colsample_bytree": 0.6, **quiet, **_seeded(problem)}


QUINLAN = "reportgen.modeling.quinlan"
SPECS = {
    "baseline": Spec("sklearn.dummy", "DummyClassifier", "DummyRegressor", class_weight=None),
    "linear": Spec(
        "sklearn.linear_model",
        "LogisticRegression",
        "Ridge",
        fixed=lambda problem: {"max_iter": 2000} if problem.classifies else {},
        space=_linear_space,
        most_rows=200_000,
        standardised=True,
        complexity=1,
    ),
    "tree": Spec(
        "sklearn.tree",
        "DecisionTreeClassifier",
        "DecisionTreeRegressor",
        fixed=_seeded,
        space=_tree_space,
        screening="cuts",
        shared=("max_depth", "min_samples_split"),
        finalists=5,
        complexity=2,
    ),
    "forest": Spec(
        "reportgen.modeling.forests",
        "RandomForestClassifier",
        "RandomForestRegressor",
        fixed=lambda problem: {"n_estimators": FOREST_TREES, **_seeded(problem)},
        space=_forest_space,
        screening="oob",
        shared=("max_depth",),
        most_rows=30_000,
        # Plain "balanced" steers the bootstrap, so that rare rows are never out of bag.
        class_weight="balanced_subsample",
    ),
    "boosting": Spec(
        "sklearn.ensemble",
        "HistGradientBoostingClassifier",
        "HistGradientBoostingRegressor",
        fixed=_boosting_fixed,
        space=_boosting_space,
        screening="stages",
        shared=("max_iter",),
        encoding="means",
        # It walks the rows once per tree, which is three times faster while they stay in cache.
        predicted_at_once=4_000,
    ),
    "id3": Spec(QUINLAN, "ID3", None, most_rows=50_000, encoding="levels", complexity=2),
    "c45": Spec(
        QUINLAN,
        "C45",
        None,
        space=lambda _: {"confidence": [0.05, 0.25], "min_cases": [10, 2]},
        most_rows=50_000,
        encoding="levels",
        complexity=2,
    ),
    "lightgbm": Spec("lightgbm", "LGBMClassifier", "LGBMRegressor", _lightgbm_fixed, _extra_space),
    "xgboost": Spec(
        "xgboost",
        "XGBClassifier",
        "XGBRegressor",
        fixed=lambda problem: {"colsample_bytree": 0.6, "n_jobs": 1, **_seeded(problem)},
        space=_extra_space,
        class_weight=None,
    ),
}
SINGLE_TREES = ("tree", "id3", "c45")


def require_extra(package: str) -> None:
    if importlib.util.find_spec(package) is None:
        raise refusal(
            f"{package} is not installed. Install it with: pip install {package}",
            f"尚未安装 {package}，请运行：pip install {package}",
        )


def _check_loads(package: str) -> None:
    try:
        importlib.import_module(package)
    except (OSError, ValueError) as error:  # XGBoost's error is a ValueError.
        cure = OPENMP.get(sys.platform, OPENMP["linux"])
        reason = str(error).strip().partition("\n")[0]
        raise refusal(
            f"{package} does not load ({reason}). It needs the OpenMP library: {cure}",
            f"无法载入 {package}（{reason}）。它需要 OpenMP 库：{cure}",
        ) from error


def chosen_models(wanted: list[str], problem: Problem) -> list[str]:
    """The models to fit, in the order of SPECS; every comparison needs the baseline."""
    names = {choose(name.lower().replace("4.5", "45"), SPECS, "model", "模型") for name in wanted}
    if not names - {"baseline"}:
        raise refusal("Name a model besides the baseline.", "除基准模型外，请至少再选一个模型。")
    for name in names:
        package = SPECS[name].module.split(".")[0]
        require_extra(package)
        _check_loads(package)
        if SPECS[name].regressor is None and not problem.classifies:
            raise refusal(
                f"{name} only classifies. For a number, use the model “tree”.",
                f"{name} 只能用于分类；数值目标请使用 tree。",
            )
    return [name for name in SPECS if name in names or name == "baseline"]
