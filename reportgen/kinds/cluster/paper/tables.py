"""A clustering's tables. `which` picks one of several groups."""

from collections.abc import Callable
from typing import Any

from reportgen.kinds.cluster.paper.words import ClusterWords, caption
from reportgen.language.definitions import definitions
from reportgen.language.tables import Table
from reportgen.language.words import headings


def counts(words: ClusterWords, which: int = 0) -> Table:
    """The evidence for each count of clusters."""
    grouping, numbers = words.answer.groupings[which], words.numbers
    rows = []
    for trial in grouping.trials:
        merits = [numbers.fixed(trial.silhouette), numbers.fixed(trial.stability, 2)]
        against_cloud = [numbers.fixed(trial.gap, 2), numbers.fixed(trial.gap_sds, 1)]
        rows.append([trial.k, numbers.percent(trial.within), *merits, *against_cloud])
    header = headings(words, "k", "within", "silhouette", "stability", "gap", "gap_sds")
    return Table(caption(words, "tables.counts", grouping), header, rows)


def profiles(words: ClusterWords, which: int = 0) -> Table:
    """Each cluster's usual values, the most telling feature first."""
    grouping = words.answer.groupings[which]
    rows = []
    for place, (name, share) in enumerate(grouping.between.items()):
        values = [
            words.trait_value(cluster.traits[place], unit=False) for cluster in grouping.clusters
        ]
        rows.append([words.titled(name), *values, words.numbers.percent(share, 0)])
    names = [words.cluster_name(cluster.label) for cluster in grouping.clusters]
    header = [words.term("labels.feature"), *names, words.term("labels.between")]
    return Table(caption(words, "tables.profiles", grouping), header, rows)


def members(words: ClusterWords, which: int = 0) -> Table | None:
    """The rows of each cluster, where they are few."""
    answer = words.answer
    grouping = answer.groupings[which]
    if not answer.lists_rows(grouping):
        return None
    rows = []
    for cluster in grouping.clusters:
        names = words.term("words.comma").join(words.row_names(answer.rows_in(cluster.label)))
        rows.append([words.cluster_name(cluster.label), cluster.n_rows, names])
    return Table(
        caption(words, "tables.members", grouping),
        headings(words, "cluster", "count", "members"),
        rows,
    )


def rules(words: ClusterWords, which: int = 0) -> Table | None:
    """The rules, with the rows that each covers and gets right."""
    grouping = words.answer.groupings[which]
    rows = []
    for rule in grouping.rules:
        conditions = words.conditions(rule.conditions, "symbols")
        rows.append([words.cluster_name(rule.cluster), conditions, rule.n_rows, rule.hits])
    header = headings(words, "cluster", "conditions", "covered", "agreeing")
    return Table(caption(words, "tables.cluster_rules", grouping), header, rows) if rows else None


def loadings(words: ClusterWords, which: int = 0) -> Table | None:
    """The numbers' correlations with the first components, those of the first two leading."""
    grouping = words.answer.groupings[which]
    found = grouping.components
    if found is None or not found.loadings:
        return None
    ranked = sorted(found.loadings.items(), key=lambda item: -max(map(abs, item[1][:2])))
    rows = [
        [words.plain_name(name), *(words.numbers.fixed(value, 2) for value in values)]
        for name, values in ranked
    ]
    header = [words.term("labels.feature")]
    for number, share in enumerate(found.shares[: len(ranked[0][1])], 1):
        header.append(
            words.term("labels.component", number=number, share=words.numbers.percent(share))
        )
    return Table(caption(words, "tables.loadings", grouping), header, rows)


def disturbances(words: ClusterWords, which: int = 0) -> Table:
    """The share of the rows that each disturbance leaves in their cluster."""
    grouping = words.answer.groupings[which]
    rows = [
        [words.change_made(each), words.numbers.percent(each.kept)]
        for each in grouping.disturbances
    ]
    return Table(
        caption(words, "tables.disturbances", grouping),
        headings(words, "disturbance", "kept"),
        rows,
    )


def known(words: ClusterWords, which: int = 0) -> Table | None:
    """The clusters against the study's target."""
    answer = words.answer
    grouping = answer.groupings[which]
    if grouping.comparison is None:
        return None
    rows: list[list[Any]] = []
    for cluster, row in zip(grouping.clusters, grouping.comparison.counts, strict=True):
        rows.append([words.cluster_name(cluster.label), *row])
    levels = [words.level(str(answer.known), level) for level in grouping.comparison.levels]
    return Table(
        caption(words, "tables.known", grouping),
        [words.plain_name(str(answer.known)), *levels],
        rows,
    )


OF_EACH_GROUP = (counts, profiles, members, rules, loadings, disturbances, known)
TABLES: dict[str, Callable[..., Table | None]] = {
    table.__name__: table for table in (definitions, *OF_EACH_GROUP)
}
