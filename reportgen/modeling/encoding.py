"""Imputation, one-hot encoding and screening, all learned from training rows alone."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from reportgen.modeling.problem import Problem
from reportgen.tables.features import Feature
from reportgen.thinning import thinned

# A level gets its own column if it has this share of the rows, or this many of them.
LEVEL_SHARE, LEVEL_ROWS = 0.01, 20
MOST_LEVELS = 50
SCREENING_TREES, SCREENING_ROWS = 100, 5_000


@dataclass(frozen=True)
class Encoder:
    features: list[Feature]
    fills: np.ndarray
    """Per feature. A missing category is a level of its own, numbered after the real ones."""
    group_fills: dict[int, tuple[int, pd.Series]]
    """Feature -> the feature that groups it, and the fill per group."""
    source: np.ndarray
    """Per encoded column: the feature that it comes from."""
    level: np.ndarray
    """Per encoded column: the level that it marks, or NaN for a number."""
    means: dict[int, np.ndarray] = field(default_factory=dict)
    """Per category: each level's mean target, then that of a missing and of an unseen level."""
    by_means: bool = False

    def fill_by_group(self, X: np.ndarray) -> np.ndarray:
        filled = X.copy() if self.group_fills else X
        for at, (by, fills) in self.group_fills.items():
            gaps = np.isnan(X[:, at])
            filled[gaps, at] = fills.reindex(X[gaps, by]).fillna(self.fills[at])
        return filled

    def fill(self, X: np.ndarray) -> np.ndarray:
        X = self.fill_by_group(X)
        return np.where(np.isnan(X), self.fills, X)

    def encode(self, X: np.ndarray) -> np.ndarray:
        filled = self.fill(X)
        for at, feature in enumerate(self.features):
            if feature.offset or feature.scale != 1:
                filled[:, at] = (filled[:, at] - feature.offset) * feature.scale
        for at, means in self.means.items() if self.by_means else ():
            filled[:, at] = means[filled[:, at].astype(int)]
        encoded = filled.take(self.source, axis=1)
        np.equal(encoded, self.level, out=encoded, where=~np.isnan(self.level), casting="unsafe")
        return encoded

    @property
    def used(self) -> np.ndarray:
        return np.unique(self.source)

    def per_feature(self, per_column: np.ndarray) -> np.ndarray:
        return np.bincount(self.source, per_column, minlength=len(self.features))

    def compact(self) -> "Encoder":
        """One column per feature, with each level as its mean target. Not for several classes."""
        if not self.means:
            return self
        return replace(self, source=self.used, level=np.full(len(self.used), np.nan), by_means=True)

    def only(self, features: np.ndarray) -> "Encoder":
        kept = np.isin(self.source, features)
        return replace(self, source=self.source[kept], level=self.level[kept])


def learn_encoder(problem: Problem, X: np.ndarray, y: np.ndarray) -> Encoder:
    features, names = problem.features, [feature.name for feature in problem.features]
    fills = np.array([_fill_value(X[:, at], feature) for at, feature in enumerate(features)])
    group_fills = {
        at: (by := names.index(feature.impute_by), _group_fills(X[:, at], X[:, by], feature))
        for at, feature in enumerate(features)
        if feature.impute_by in names
    }
    levels = [
        _marked_levels(X[:, at], feature) if feature.kind == "category" else np.array([np.nan])
        for at, feature in enumerate(features)
    ]
    source = np.repeat(np.arange(len(features)), [len(own) for own in levels])
    means = {
        at: _level_means(X[:, at], y, feature)
        for at, feature in enumerate(features)
        if feature.kind == "category" and problem.n_outputs <= 2
    }
    encoder = Encoder(features, fills, group_fills, source, np.concatenate(levels), means)
    return _screened(encoder, problem, X, y) if problem.screen else encoder


def _fill_value(column: np.ndarray, feature: Feature) -> float:
    if feature.kind == "category":
        return len(feature.levels)
    known = column[~np.isnan(column)]
    if not len(known):
        return feature.offset
    if feature.impute == "mode":
        values, counts = np.unique(known, return_counts=True)
        return float(values[counts.argmax()])
    return float(known.mean() if feature.impute == "mean" else np.median(known))


def _group_fills(column: np.ndarray, groups: np.ndarray, feature: Feature) -> pd.Series:
    known = ~np.isnan(column)
    by_group = pd.Series(column[known]).groupby(groups[known])
    return by_group.agg(lambda values: _fill_value(values.to_numpy(), feature))


def _level_means(column: np.ndarray, y: np.ndarray, feature: Feature) -> np.ndarray:
    """A rare level gets the overall mean: its own would give its rows' targets away."""
    codes = np.nan_to_num(column, nan=len(feature.levels)).astype(int)
    counts, sums = (np.bincount(codes, own, len(feature.levels) + 2) for own in (None, y))
    return np.where(_common(counts), sums / counts.clip(1), y.mean())


def _common(counts: np.ndarray) -> np.ndarray:
    return counts >= min(LEVEL_SHARE * counts.sum(), LEVEL_ROWS)


def _marked_levels(column: np.ndarray, feature: Feature) -> np.ndarray:
    """The levels that get a column, commonest first. The rest share the all-zero row."""
    counts = np.bincount(np.nan_to_num(column, nan=len(feature.levels)).astype(int))
    commonest = np.argsort(-counts, kind="stable")
    count = 1 if np.count_nonzero(counts) <= 2 else np.clip(_common(counts).sum(), 1, MOST_LEVELS)
    return commonest[:count].astype(float)


def _screened(encoder: Encoder, problem: Problem, X: np.ndarray, y: np.ndarray) -> Encoder:
    forest = ExtraTreesClassifier if problem.classifies else ExtraTreesRegressor
    model = forest(SCREENING_TREES, max_features=0.2, min_samples_leaf=3, random_state=problem.seed)
    X, y = thinned(X, SCREENING_ROWS), thinned(y, SCREENING_ROWS)
    model.fit(encoder.encode(X), y * problem.target_scale)
    importance = encoder.per_feature(model.feature_importances_)
    count = int(problem.screen) or max((importance >= problem.screen).sum(), 1)
    return encoder.only(np.argsort(-importance, kind="stable")[:count])
