"""One spec per model. No other code knows a model by its name.

Rendering reads the specs too, so this module imports no estimator.
"""

from typing import TYPE_CHECKING

from reportgen.kinds.predict.models.spec import Params, Space, Spec, TreeShap

if TYPE_CHECKING:
    from reportgen.kinds.predict.models.problem import Problem


def _seeded(problem: Problem) -> Params:
    return {"random_state": problem.seed}


def _linear_fixed(problem: Problem) -> Params:
    return {"max_iter": 2000} if problem.classifies else {}


def _linear_space(problem: Problem) -> Space:
    if problem.classifies:
        return {"alpha": [100.0, 10.0, 1.0, 0.1]}
    return {"alpha": [1000.0, 100.0, 10.0, 1.0, 0.1]}


def _tree_space(problem: Problem) -> Space:
    leaf_sizes = [8, 4, 2, 1]
    # Larger leaves too, where the table can fill thirty of them.
    if problem.n_rows > 30 * 64:
        leaf_sizes.insert(0, 64)
    elif problem.n_rows > 30 * 24:
        leaf_sizes.insert(0, 24)
    return {
        "criterion": ["gini", "entropy"] if problem.classifies else ["squared_error"],
        "max_depth": [2, 3, 4, 5, 7, 10, None],
        "min_samples_split": [20, 10, 5, 2],
        "min_samples_leaf": leaf_sizes,
    }


def _forest_fixed(problem: Problem) -> Params:
    return {"n_estimators": 200, **_seeded(problem)}


def _forest_space(problem: Problem) -> Space:
    return {
        "max_features": ["sqrt", 0.6 if len(problem.features) <= 15 else 0.25],
        "min_samples_leaf": [5, 1],
        "max_depth": [4, 6, 8, 10, 14, None],
    }


def _boosting_fixed(problem: Problem) -> Params:
    # Every node scans every bin, which on a small table costs more than its rows do.
    bins = 255 if problem.n_rows > 10_000 or len(problem.features) <= 15 else 64
    return {
        # Leaves of 20 rows, the default, would leave a small table without any split.
        "min_samples_leaf": min(max(problem.n_rows // 25, 2), 20),
        "max_features": 0.3,
        # A few hundred rows cannot tell finer thresholds from noise.
        "max_bins": 32 if problem.n_rows < 1_000 else bins,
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


def _xgboost_fixed(problem: Problem) -> Params:
    return {"colsample_bytree": 0.6, "n_jobs": 1, **_seeded(problem)}


def _c45_space(_: Problem) -> Space:
    return {"confidence": [0.05, 0.25], "min_cases": [10, 2]}


def _lasso_fixed(problem: Problem) -> Params:
    if problem.classifies:
        return {"l1_ratio": 1.0, "max_iter": 1000}
    return {"max_iter": 20_000}


def _lasso_space(problem: Problem) -> Space:
    if problem.classifies:
        return {"alpha": [30.0, 10.0, 3.0, 1.0, 0.3]}
    return {"alpha": [0.1, 0.03, 0.01, 0.003, 0.001]}


def _svm_space(_: Problem) -> Space:
    return {"C": [0.3, 1.0, 3.0, 10.0], "gamma": [0.01, "scale"]}


def _knn_space(problem: Problem) -> Space:
    # A fit inside the search of a small table sees few of its rows.
    counts = [count for count in (45, 25, 11, 5) if count <= problem.n_rows // 4]
    return {"n_neighbors": counts or [1]}


def _bayes_space(_: Problem) -> Space:
    return {"var_smoothing": [1.0, 0.1, 0.001]}


def _mlp_fixed(problem: Problem) -> Params:
    return {"learning_rate_init": 0.01, "max_iter": 2000, **_seeded(problem)}


def _mlp_space(_: Problem) -> Space:
    return {"hidden_layer_sizes": [8, 32], "alpha": [3.0, 0.3, 0.03]}


BASELINE = "baseline"
QUINLAN = "reportgen.kinds.predict.portable.quinlan"
UNKNOWN = Spec("", None, None)
SPECS = {
    BASELINE: Spec("sklearn.dummy", "DummyClassifier", "DummyRegressor", family="baseline"),
    "linear": Spec(
        "sklearn.linear_model",
        "LogisticRegression",
        "Ridge",
        fixed=_linear_fixed,
        space=_linear_space,
        standardised=True,
        plain_target=True,
        most_rows=200_000,
        complexity=1,
        family="linear",
        regression_term="ridge",
        general_term="labels.linear_models",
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
        post_pruned=True,
        complexity=2,
        family="tree",
        has_impurity=True,
        shap=TreeShap(),
        own_classes=("DecisionTree",),
    ),
    "forest": Spec(
        "sklearn.ensemble",
        "RandomForestClassifier",
        "RandomForestRegressor",
        fixed=_forest_fixed,
        space=_forest_space,
        # Plain "balanced" steers the bootstrap, so that rare rows are never out of bag.
        class_weight="balanced_subsample",
        most_rows=30_000,
        screening="oob",
        shared=("max_depth",),
        family="forest",
        has_impurity=True,
        shap=TreeShap(),
        own_classes=("RandomForest",),
    ),
    "boosting": Spec(
        "sklearn.ensemble",
        "HistGradientBoostingClassifier",
        "HistGradientBoostingRegressor",
        fixed=_boosting_fixed,
        space=_boosting_space,
        # A booster's time grows with its inputs, so it takes one per feature.
        encoding="means",
        # It walks the rows once per tree, which is three times faster while they stay in cache.
        predicted_at_once=4_000,
        screening="stages",
        shared=("max_iter",),
        family="booster",
        shap=TreeShap("decision_function"),
        own_classes=("GradientBoosting", "HistGradientBoosting"),
    ),
    "id3": Spec(
        QUINLAN, "ID3", None, encoding="levels", most_rows=50_000, complexity=2, family="tree"
    ),
    "c45": Spec(
        QUINLAN,
        "C45",
        None,
        space=_c45_space,
        encoding="levels",
        most_rows=50_000,
        complexity=2,
        family="tree",
    ),
    "lasso": Spec(
        "sklearn.linear_model",
        "LogisticRegression",
        "Lasso",
        fixed=_lasso_fixed,
        space=_lasso_space,
        standardised=True,
        most_rows=50_000,
        complexity=1,
    ),
    "svm": Spec(
        "reportgen.kinds.predict.portable.support_vectors",
        "CalibratedSVC",
        "SVR",
        space=_svm_space,
        standardised=True,
        class_weight=None,
        # Its time grows with the square of the rows.
        most_rows=5_000,
        parameter_terms={"C": "error_cost"},
    ),
    "knn": Spec(
        "sklearn.neighbors",
        "KNeighborsClassifier",
        "KNeighborsRegressor",
        space=_knn_space,
        standardised=True,
        most_rows=20_000,
    ),
    "bayes": Spec("sklearn.naive_bayes", "GaussianNB", None, space=_bayes_space, standardised=True),
    "mlp": Spec(
        "sklearn.neural_network",
        "MLPClassifier",
        "MLPRegressor",
        fixed=_mlp_fixed,
        space=_mlp_space,
        standardised=True,
        most_rows=20_000,
    ),
    "lightgbm": Spec(
        "lightgbm",
        "LGBMClassifier",
        "LGBMRegressor",
        fixed=_lightgbm_fixed,
        space=_extra_space,
        family="booster",
        shap=TreeShap("predict", {"raw_score": True}),
        own_classes=("LGBM",),
    ),
    "xgboost": Spec(
        "xgboost",
        "XGBClassifier",
        "XGBRegressor",
        fixed=_xgboost_fixed,
        space=_extra_space,
        family="booster",
        shap=TreeShap("predict", {"output_margin": True}),
        own_classes=("XGB",),
    ),
}


def spec_of(name: str) -> Spec:
    """Results may name a model that has no spec here: a user's own, or one that a teammate added."""
    return SPECS.get(name, UNKNOWN)
