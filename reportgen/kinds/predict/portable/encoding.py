"""Imputation, encoding and screening, all learned from training rows alone."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.stats import skew
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

from reportgen.kinds.predict.portable.features import Feature
from reportgen.portable.thinning import thinned


@dataclass(frozen=True)
class Encoder:
    """Input j of a model is feature source[j], or whether that feature equals level[j]."""

    features: list[Feature]
    fills: np.ndarray
    source: np.ndarray
    level: np.ndarray
    group_fills: dict[int, tuple[int, pd.Series]] = field(default_factory=dict)
    level_means: dict[int, np.ndarray] = field(default_factory=dict)
    logarithms: dict[int, tuple[float, float]] = field(default_factory=dict)

    def fill_by_group(self, X: np.ndarray) -> np.ndarray:
        """Fill the gaps of those features that have a fill value per group."""
        filled = X.copy() if self.group_fills else X
        for position, (by, fills) in self.group_fills.items():
            gaps = np.isnan(X[:, position])
            filled[gaps, position] = fills.reindex(X[gaps, by]).fillna(self.fills[position])
        return filled

    def encode(self, X: np.ndarray) -> np.ndarray:
        """The inputs of a model."""
        X = self.fill_by_group(X)
        filled = np.where(np.isnan(X), self.fills, X)
        for position, (least, added) in self.logarithms.items():
            filled[:, position] = np.log(np.maximum(filled[:, position], least) + added)
        for position, feature in enumerate(self.features):
            if (feature.offset or feature.scale != 1) and position not in self.logarithms:
                filled[:, position] = (filled[:, position] - feature.offset) * feature.scale
        for position, means in self.level_means.items():
            filled[:, position] = means[filled[:, position].astype(int)]
        inputs = filled.take(self.source, axis=1)
        np.equal(inputs, self.level, out=inputs, where=~np.isnan(self.level), casting="unsafe")
        return inputs

    @property
    def used(self) -> np.ndarray:
        """The features that screening has left."""
        return np.unique(self.source)

    def per_feature(self, per_input: np.ndarray) -> np.ndarray:
        """Add up the values of each feature's inputs."""
        return np.bincount(self.source, per_input, minlength=len(self.features))


def learn_encoder(features: list[Feature], X: np.ndarray) -> Encoder:
    """Fill values, and one-hot encoding of the categories."""
    fills, source = [], []
    level: list[float] = []
    for position, feature in enumerate(features):
        fills.append(fill_value(X[:, position], feature))
        marked = marked_levels(X[:, position], feature) if feature.kind == "category" else [np.nan]
        source += [position] * len(marked)
        level += marked
    return Encoder(features, np.array(fills), np.array(source), np.array(level, float))


def fill_value(column: np.ndarray, feature: Feature) -> float:
    """A missing category is a level of its own, numbered after the real ones."""
    if feature.kind == "category":
        return len(feature.levels)
    known = column[~np.isnan(column)]
    if not len(known):
        return feature.offset
    if feature.impute == "mode":
        values, counts = np.unique(known, return_counts=True)
        return float(values[counts.argmax()])
    return float(known.mean() if feature.impute == "mean" else np.median(known))


def marked_levels(column: np.ndarray, feature: Feature) -> list[int]:
    """The levels that get an input, commonest first. Of two levels, one is enough."""
    counts = np.bincount(np.nan_to_num(column, nan=len(feature.levels)).astype(int))
    commonest = np.argsort(-counts, kind="stable").tolist()
    if np.count_nonzero(counts) <= 2:
        return commonest[:1]
    return commonest[: np.clip(is_common(counts).sum(), 1, 50)]


def is_common(counts: np.ndarray) -> np.ndarray:
    """A level counts on its own from 1% of the rows, or from 20 rows."""
    return counts >= min(0.01 * counts.sum(), 20)


def with_group_fills(encoder: Encoder, X: np.ndarray) -> Encoder:
    """Learn a fill value per group, for the features that are imputed by another."""
    names = [feature.name for feature in encoder.features]
    group_fills = {}
    for position, feature in enumerate(encoder.features):
        if feature.impute_by not in names:
            continue
        by = names.index(feature.impute_by)
        known = ~np.isnan(X[:, position])
        fills = {}
        for group, values in pd.Series(X[known, position]).groupby(X[known, by]):
            fills[group] = fill_value(values.to_numpy(), feature)
        group_fills[position] = (by, pd.Series(fills, dtype=float))
    return replace(encoder, group_fills=group_fills)


def screened(encoder: Encoder, X: np.ndarray, y: np.ndarray, keep: float, seed: int) -> Encoder:
    """Keep so many of the most important features or, below 1, those of that importance."""
    forest = ExtraTreesRegressor if y.dtype.kind == "f" else ExtraTreesClassifier
    model = forest(100, max_features=0.2, min_samples_leaf=3, random_state=seed)
    model.fit(encoder.encode(thinned(X, 5_000)), thinned(y, 5_000))
    importance = encoder.per_feature(model.feature_importances_)
    count = int(keep) or max((importance >= keep).sum(), 1)
    kept = np.isin(encoder.source, np.argsort(-importance, kind="stable")[:count])
    return replace(encoder, source=encoder.source[kept], level=encoder.level[kept])


def with_logarithms(encoder: Encoder, X: np.ndarray) -> Encoder:
    """Take the logarithm of each number that has a long right tail, and no negative value."""
    logarithms = {}
    for position, feature in enumerate(encoder.features):
        known = pd.Series(X[:, position]).dropna()
        if feature.kind != "number" or known.nunique() < 10 or known.min() < 0:
            continue
        if skew(known / known.max()) >= 1:
            # Zero has no logarithm, so a column with zeros is raised by a usual value of its own.
            added = 0.0 if known.min() > 0 else float(f"{known[known > 0].median():.1g}")
            logarithms[position] = (known.min(), added)
    return replace(encoder, logarithms=logarithms)


def by_level_means(encoder: Encoder, X: np.ndarray, y: np.ndarray) -> Encoder:
    """Each level as its mean target. A rare one gets the overall mean, or it would leak."""
    means = {}
    for position, feature in enumerate(encoder.features):
        if feature.kind == "category":
            codes = np.nan_to_num(X[:, position], nan=len(feature.levels)).astype(int)
            counts = np.bincount(codes, minlength=len(feature.levels) + 2)
            sums = np.bincount(codes, y, len(counts))
            means[position] = np.where(is_common(counts), sums / counts.clip(1), y.mean())
    level = np.full(len(encoder.used), np.nan)
    return replace(encoder, source=encoder.used, level=level, level_means=means)


def by_level_numbers(encoder: Encoder, X: np.ndarray, y: np.ndarray) -> Encoder:
    """Each feature as it is, for models that take categories themselves."""
    features = [replace(feature, offset=0.0, scale=1.0) for feature in encoder.features]
    level = np.full(len(encoder.used), np.nan)
    return replace(encoder, features=features, source=encoder.used, level=level)
