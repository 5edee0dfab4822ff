"""The analysis of `synthetic` tables again in stock scikit-learn, with none of the product's code."""

import numpy as np
import pandas as pd
from sklearn import dummy, ensemble, linear_model, model_selection, tree
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder
from support import synthetic

SEED = 42


class PlainMeans(TargetEncoder):
    def fit_transform(self, X, y):
        return self.fit(X, y).transform(X)


def parts(task):
    """Training and test rows, and the folds."""
    X = synthetic(task).fillna({"colour": "unknown"})
    labels = X.pop("y")
    y = {
        "binary": (labels == "yes").astype(int),
        "multiclass": pd.Series(pd.factorize(labels)[0]),
        "regression": labels,
    }[task]
    strata = None if task == "regression" else pd.factorize(y)[0]
    split = model_selection.train_test_split(
        X.index, test_size=0.2, random_state=SEED, stratify=strata
    )
    train, test = map(np.sort, split)
    folds = (model_selection.KFold if strata is None else model_selection.StratifiedKFold)(
        5, shuffle=True, random_state=SEED
    )
    return X.loc[train], y[train], X.loc[test], y[test], folds


def pipeline(results, name, X):
    """`X` gives the order of the one-hot columns, commonest level first."""
    record = results.models[name]
    module = next(
        own for own in (dummy, linear_model, tree, ensemble) if hasattr(own, record.estimator)
    )
    model = getattr(module, record.estimator)(**record.fixed_params, **record.best_params)
    if name == "boosting" and results.task != "multiclass":
        categories = PlainMeans(smooth=0.0, target_type="continuous")
    else:
        categories = OneHotEncoder(
            categories=[list(X.colour.value_counts().index)], sparse_output=False
        )
    encode = ColumnTransformer(
        [
            ("c", categories, ["colour"]),
            ("n", SimpleImputer(strategy="median"), ["size", "age", "noise"]),
        ]
    )
    return make_pipeline(encode, *([StandardScaler()] * (name == "linear")), model)


def fitted(results, name, **settings):
    X, y, *_ = parts(results.task)
    model = pipeline(results, name, X)
    model[-1].set_params(**settings)
    return model.fit(X, y)
