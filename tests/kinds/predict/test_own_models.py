"""from_model gives the model's own scores, and says how it was trained, or refuses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, max_error
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support import needs, prose

import reportgen
from reportgen import InputError

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(400, 3)), columns=[*"abc"]).assign(kind=RNG.integers(0, 4, 400))
NUMBER = 3 * X.a + (X.kind == 2) + RNG.normal(0, 0.5, 400)
RARE_NOISE = pd.Series(RNG.random(400) < 0.15).astype(int)


def written_up(model, y, columns=None):
    model.fit(X[:300], y[:300])
    shown = X[columns or X.columns]
    return reportgen.from_model(model, shown[:300], y[:300], shown[300:], y[300:])


@needs("catboost")
def test_catboost_with_three_classes_and_whole_number_categories():
    from catboost import CatBoostClassifier

    y = pd.qcut(NUMBER, 3, labels=False)
    model = CatBoostClassifier(30, cat_features=["kind"], verbose=0, allow_writing_files=False)
    assert written_up(model, y).best.test["accuracy"] == model.score(X[300:], y[300:])


@needs("lightgbm")
def test_lightgbm_given_its_columns_in_another_order():
    from lightgbm import LGBMRegressor

    model = LGBMRegressor(n_estimators=30, verbose=-1)
    results = written_up(model, NUMBER, ["kind", "c", "b", "a"])
    assert results.best.test["r2"] == pytest.approx(model.score(X[300:], NUMBER[300:]))
    assert results.importances[0].feature == "a"


@needs("imblearn")
@pytest.mark.parametrize("sampler", ["SMOTE", "RandomUnderSampler"])
def test_a_sampler_is_named_and_gives_no_out_of_bag_score(sampler):
    from imblearn import over_sampling, under_sampling
    from imblearn.pipeline import make_pipeline

    made = getattr(over_sampling if sampler == "SMOTE" else under_sampling, sampler)(random_state=0)
    forest = RandomForestClassifier(40, oob_score=True, random_state=0)
    results = written_up(make_pipeline(made, forest), RARE_NOISE)
    assert results.best.oob is None and results.finding("no_better_than_baseline")
    assert all(sampler in prose(results, lang) for lang in ("zh", "en"))


def test_own_weights_are_said_and_no_root_is_worked_from_other_counts():
    model = DecisionTreeClassifier(max_depth=2, class_weight={0: 1, 1: 9})
    text = prose(written_up(model, (NUMBER > 3).astype(int)))
    assert "unequal weights" in text and "Take the root" not in text


def test_a_transformed_target_is_said_and_scored_in_its_own_units():
    y = np.exp(NUMBER / 4)
    model = TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp)
    results = written_up(model, y)
    assert results.best.test["r2"] == pytest.approx(model.score(X[300:], y[300:]))
    assert "after “log”" in prose(results)


def test_copies_of_training_rows_earn_nothing():
    model = RandomForestClassifier(30, random_state=0).fit(X[:300], RARE_NOISE[:300])
    results = reportgen.from_model(model, X[:300], RARE_NOISE[:300], X[100:], RARE_NOISE[100:])
    assert results.finding("test_rows_seen").evidence["n_copies"] == 200
    assert results.finding("no_better_than_baseline") and "never saw" not in prose(results)
    with pytest.raises(InputError, match="copies of training rows"):
        reportgen.from_model(model, X[:300], RARE_NOISE[:300], X[:100], RARE_NOISE[:100])


def test_a_custom_scorers_column_has_its_own_heading():
    scorer = make_scorer(max_error, greater_is_better=False)
    results = written_up(GridSearchCV(Ridge(), {"alpha": [0.1, 10]}, scoring=scorer), NUMBER)
    assert "Cross-validation (Custom score)" in results.tables("en")["models"].columns


def test_a_halving_search_counts_each_candidate_once():
    grid = {"max_depth": [1, 2, 3], "min_samples_leaf": [1, 2, 3]}
    results = written_up(HalvingGridSearchCV(DecisionTreeRegressor(), grid, random_state=0), NUMBER)
    assert "9 settings by successive halving" in prose(results)


class Moody(Ridge):
    def predict(self, X):
        return super().predict(X) + np.random.default_rng().normal(size=len(X))


def test_a_model_whose_predictions_cannot_be_repeated_is_refused():
    with pytest.raises(InputError, match="cannot repeat"):
        written_up(Moody(), NUMBER)
