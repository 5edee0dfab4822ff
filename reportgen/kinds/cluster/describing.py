"""What the clusters are like: their profiles, principal components and dendrogram."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import dendrogram, linkage, to_tree
from sklearn.metrics import adjusted_rand_score

from reportgen.kinds.cluster.portable.evidence import principal_components
from reportgen.kinds.cluster.portable.partition import drawn_rows, within_share
from reportgen.kinds.cluster.portable.space import Space
from reportgen.kinds.cluster.records import (
    LEAST_CLUSTER_ROWS,
    MOST_COMPARED_LEVELS,
    Cluster,
    Comparison,
    Components,
    Merges,
    Trait,
)
from reportgen.portable.columns import as_labels, column_type, numbers_of
from reportgen.reading.names import natural_key

SHOWN_COMPONENTS = 3
PLOTTED_ROWS = 800
MERGED_ROWS = 1_000
# A dendrogram shows every row up to this many, and otherwise its last merges.
MOST_SINGLE_LEAVES = 30
MERGED_LEAVES = 16


def compared_rows(labels: np.ndarray) -> np.ndarray:
    """Those outside tiny clusters, if two other clusters are left to compare.

    A value that a single row has would otherwise lie wholly between the clusters, and lead the features.
    """
    is_large = np.bincount(labels) >= LEAST_CLUSTER_ROWS
    return is_large[labels] if is_large.sum() >= 2 else np.ones(len(labels), bool)


def profiles(
    table: pd.DataFrame, labels: np.ndarray, names: list[str], space: Space, compared: np.ndarray
) -> tuple[list[Cluster], dict[str, float]]:
    """The clusters, and each feature's share of variance between them in the `compared` rows.

    A long-tailed feature is judged by its logarithm in `space`, so that one outlier decides nothing.
    """
    shares = {}
    for place, name in enumerate(space.names):
        points = space.only(place).points()[compared]
        varies = np.ptp(points, axis=0).any()
        shares[name] = round(1 - within_share(points, labels[compared]), 9) if varies else 0.0
    between = dict(sorted(shares.items(), key=lambda item: -item[1]))
    traits = [_traits(table[name], labels, space) for name in between]
    clusters = []
    for code, name in enumerate(names):
        own = [of_feature[code] for of_feature in traits]
        clusters.append(Cluster(label=name, n_rows=(labels == code).sum(), traits=own))
    return clusters, between


def _traits(column: pd.Series, labels: np.ndarray, space: Space) -> list[Trait]:
    """One for each cluster, from the values that are known."""
    name = str(column.name)
    traits = []
    for code in range(labels.max() + 1):
        members = column[labels == code].dropna()
        if members.empty:
            traits.append(Trait(feature=name, value=None, sds=0))
        elif column_type(column) == "category":
            level = members.mode().iloc[0]
            share, overall = (members == level).mean(), (column.dropna() == level).mean()
            sds = (share - overall) / (np.sqrt(overall * (1 - overall)) or 1)
            traits.append(Trait(feature=name, value=level, share=share, sds=sds))
        else:
            is_known = column.notna().to_numpy()
            numbers = space.values[is_known, space.names.index(name)]
            sds = (numbers[labels[is_known] == code].mean() - numbers.mean()) / (numbers.std() or 1)
            traits.append(Trait(feature=name, value=numbers_of(members).mean(), sds=sds))
    return traits


def components(
    space: Space, points: np.ndarray, labels: np.ndarray, order: list[str]
) -> Components | None:
    """None if the points lie on one line."""
    shares, directions = principal_components(points)
    shares = shares[shares > 1e-9]
    if len(shares) < 2:
        return None
    scores = points @ directions[:, : min(SHOWN_COMPONENTS, len(shares))]
    loadings = {}
    for name in order:
        place = space.names.index(name)
        if not space.levels[place]:
            loadings[name] = np.corrcoef(space.values[:, place], scores.T)[0, 1:].tolist()
    shown = drawn_rows(len(points), PLOTTED_ROWS, 0)
    first, second = scores[shown, :2].round(3).T.tolist()
    dots = list(zip(first, second, labels[shown].tolist(), strict=True))
    return Components(shares=shares.tolist(), loadings=loadings, scores=dots)


def merges(points: np.ndarray, labels: np.ndarray, positions: np.ndarray, seed: int) -> Merges:
    """Ward's tree, with the height at which it falls into as many parts as there are clusters."""
    rows = drawn_rows(len(points), MERGED_ROWS, seed)
    links = linkage(points[rows], "ward")
    k = labels.max() + 1
    n_leaves = len(rows) if len(rows) <= MOST_SINGLE_LEAVES else max(MERGED_LEAVES, k)
    drawn = dendrogram(links, n_leaves, "lastp", no_plot=True)
    _, nodes = to_tree(links, rd=True)
    leaves = []
    for leaf in drawn["leaves"]:
        members = rows[nodes[leaf].pre_order()]
        main_cluster = int(np.bincount(labels[members]).argmax())
        leaves.append([len(members), main_cluster, int(positions[members[0]])])
    return Merges(
        leaves=leaves,
        heights=np.round(drawn["dcoord"], 4).tolist(),
        # scipy puts the leaves at 5, 15, 25 and so on.
        places=((np.array(drawn["icoord"]) - 5) / 10).tolist(),
        cut=(links[-k, 2] + links[1 - k, 2]) / 2,
        n_rows=len(rows),
    )


def compare(known: pd.Series, labels: np.ndarray) -> Comparison | None:
    """None unless the column has a few classes."""
    classes = as_labels(known)
    levels = sorted(classes.dropna().unique(), key=natural_key)
    if not 2 <= len(levels) <= MOST_COMPARED_LEVELS:
        return None
    counts = [
        [((labels == code) & (classes == level)).sum() for level in levels]
        for code in range(labels.max() + 1)
    ]
    has_class = classes.notna().to_numpy()
    rand = adjusted_rand_score(classes[has_class], labels[has_class])
    return Comparison(levels=levels, counts=counts, rand=rand)
