"""A clustering's record in results.json, and the cut-offs by which it is judged."""

from collections import Counter
from typing import Literal

from reportgen.results.answer import ItemsAnswer
from reportgen.results.conditions import Condition
from reportgen.results.record import Record

# Clusters are real if some count of them is this many SDs tighter than those of a single cloud,
REAL_SDS = 3.0
# and if the logarithm of the variance within them is lower by this much, which is about 14%.
REAL_GAP = 0.15
# From this many SDs, a count is real too if a larger one passes and divides the rows worse.
NEAR_SDS = 2.0
# Silhouettes this close to the best cannot choose between counts.
SILHOUETTE_TIE = 0.05
# A division is steady if a disturbance leaves this share of the rows in their cluster.
STEADY_SHARE = 0.9
# A row that resampling keeps in its cluster less often than this lies on a border.
SURE_SHARE = 0.7
# A feature sets a cluster apart from this many SDs off the overall mean.
MARKED_SDS = 0.5
# A cluster with fewer rows than this may be mere outliers.
LEAST_CLUSTER_ROWS = 3
# The counts are tried on so many rows, and tested against a cloud on so many.
TRIED_ROWS = 2_000
TESTED_ROWS = 600
# Fewer subjects than this may well be the clusters themselves.
LEAST_SUBJECTS = 15
# The paper lists every row of a grouping up to so many.
MOST_LISTED_ROWS = 60
# The clusters are set against a target of up to so many classes.
MOST_COMPARED_LEVELS = 10


class Trial(Record):
    """The evidence for one count of clusters."""

    k: int
    within: float
    """The share of the variance that is left within the clusters."""
    silhouette: float
    stability: float
    """The mean adjusted Rand index against clusterings of subsamples."""
    gap: float
    """By how much the logarithm of the variance within them lies below a single cloud's."""
    gap_sds: float
    backed_by: int | None = None
    """If it just misses the test: a larger count that passes with a lower gap and silhouette."""

    @property
    def is_real(self) -> bool:
        """Whether they are clearly tighter than a cloud's."""
        passes = self.gap >= REAL_GAP and self.gap_sds >= REAL_SDS
        return passes or self.backed_by is not None


class Trait(Record):
    """One cluster's usual value of one feature."""

    feature: str
    value: float | str | None
    """The mean, or the commonest category. Null if every value is missing."""
    share: float | None = None
    """That category's share of the cluster."""
    sds: float
    """How far the mean, or that share, lies from the one of all rows."""


class Cluster(Record):
    """One cluster, the largest first."""

    label: str
    n_rows: int
    traits: list[Trait]
    """In the order of the grouping's `between`."""

    @property
    def marks(self) -> list[Trait]:
        """The three traits that set it apart most, or fewer."""
        marked = [trait for trait in self.traits if abs(trait.sds) >= MARKED_SDS]
        marked = [
            trait
            for trait in marked
            if trait.share is None or (trait.sds > 0 and trait.share > 0.5)
        ]
        return sorted(marked, key=lambda trait: -abs(trait.sds))[:3]


class ClusterRule(Record):
    """A leaf of the tree that imitates the clusters."""

    conditions: list[Condition]
    cluster: str
    n_rows: int
    hits: int


class Components(Record):
    """Principal components of the standardised features."""

    shares: list[float]
    """Of the variance, for every component."""
    loadings: dict[str, list[float]]
    """Each number's correlation with the first few."""
    scores: list[tuple[float, float, int]]
    """Some rows' first two components, and the position of their cluster."""


class Merges(Record):
    """The top of Ward's tree."""

    leaves: list[list[int]]
    """Each leaf's count of rows, the position of its main cluster, and one of its rows."""
    heights: list[list[float]]
    places: list[list[float]]
    cut: float
    n_rows: int


class Disturbance(Record):
    """The rows that stay in their cluster when the clustering is done otherwise."""

    kind: Literal["method", "subsample", "noise", "without"]
    level: float | None = None
    feature: str | None = None
    kept: float


class Comparison(Record):
    """The clusters against a column that did not form them."""

    levels: list[str]
    counts: list[list[int]]
    """One row per cluster."""
    rand: float


class Grouping(Record):
    """The clusters of all rows, or of one value of `by`."""

    by: str | None
    n_rows: int
    features: list[str]
    logged: list[str]
    n_filled: int
    """Gaps in numbers, which were filled with the median."""
    category_gaps: dict[str, int] = {}
    """Each category that has gaps, with their count. A gap is a level of its own."""
    k: int
    trials: list[Trial]
    n_tried: int
    """The rows on which the counts were tried."""
    n_tested: int
    tests_subjects: bool
    """Whether the test against a cloud took one row per subject."""
    clusters: list[Cluster]
    between: dict[str, float]
    """Each feature's share of variance that lies between the clusters, the highest first."""
    between_omits_tiny: bool = False
    """Whether those shares leave out the rows of the tiny clusters."""
    rules: list[ClusterRule]
    components: Components | None
    merges: Merges
    disturbances: list[Disturbance]
    unsure: list[int]
    """The positions in the table of the rows that lie on a border."""
    comparison: Comparison | None = None

    @property
    def chosen(self) -> Trial:
        """The evidence for the count that is used."""
        return next(trial for trial in self.trials if trial.k == self.k)

    @property
    def strongest(self) -> Trial:
        """The count that stands out most from a cloud, among any that are real."""
        return max(self.trials, key=lambda trial: (trial.is_real, trial.gap_sds))

    @property
    def best_silhouette(self) -> Trial:
        """The count with the highest silhouette."""
        return max(self.trials, key=lambda trial: trial.silhouette)

    @property
    def has_structure(self) -> bool:
        """Whether any count of clusters is real."""
        return self.strongest.is_real

    @property
    def rule_agreement(self) -> float:
        """The share of the rows that the rules put into their own cluster."""
        return sum(rule.hits for rule in self.rules) / self.n_rows

    @property
    def clusters_without_rule(self) -> list[str]:
        """Those that no rule names."""
        named = {rule.cluster for rule in self.rules}
        return [cluster.label for cluster in self.clusters if cluster.label not in named]

    @property
    def tiny_clusters(self) -> list[str]:
        """Those that may be mere outliers."""
        return [cluster.label for cluster in self.clusters if cluster.n_rows < LEAST_CLUSTER_ROWS]

    @property
    def mainstay(self) -> Disturbance | None:
        """The left-out feature that moves most rows, if that is a tenth more than resampling does."""
        without, resampled = self.disturbed("without"), self.disturbed("subsample")
        return without if without and resampled and without.kept < resampled.kept - 0.1 else None

    @property
    def is_steady(self) -> bool:
        """Whether subsamples, the other method and noise each keep nearly all rows in place."""
        judged = [each for each in self.disturbances if each.kind != "without"]
        return all(each.kept >= STEADY_SHARE for each in judged)

    def disturbed(self, kind: str) -> Disturbance | None:
        """Of the disturbances of this kind, the one that moves most rows."""
        alike = [each for each in self.disturbances if each.kind == kind]
        return min(alike, key=lambda each: each.kept, default=None)


class ClusterAnswer(ItemsAnswer):
    """Everything that was computed for one clustering."""

    WARNINGS = ("no_cluster_structure", "unsteady_clusters", "tiny_cluster", "rows_unclustered")

    kind: Literal["cluster"] = "cluster"
    k: int | None
    """Null with `by`, where each grouping has its own."""
    is_k_stated: bool
    method: Literal["kmeans", "ward"]
    tames_tails: bool
    seed: int
    scales: dict[str, list[str]] = {}
    groupings: list[Grouping]
    skipped: list[str] = []
    """Values of `by` with too few different rows."""
    cluster: list[str | None]
    certainty: list[float | None]
    """For each row: the share of the subsamples that keep it in its cluster."""

    @property
    def other_method(self) -> str:
        """The one that checks it."""
        return "ward" if self.method == "kmeans" else "kmeans"

    @property
    def n_unclustered(self) -> int:
        """Rows without a group, in a skipped one, or with most features missing."""
        return self.cluster.count(None)

    @property
    def category_gaps(self) -> dict[str, int]:
        """Those of all groupings together."""
        return dict(sum((Counter(each.category_gaps) for each in self.groupings), Counter()))

    def rows_in(self, label: str) -> list[int]:
        """The positions in the table of a cluster's rows."""
        return [position for position, own in enumerate(self.cluster) if own == label]

    def lists_rows(self, grouping: Grouping) -> bool:
        """Whether the paper names every row of it."""
        return grouping.n_rows <= MOST_LISTED_ROWS and "row" not in self.identifiers
