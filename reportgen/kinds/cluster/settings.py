"""The settings of a clustering."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.settings.base import About, Flag
from reportgen.settings.table import GroupedQuestion, Seed


class ClusterQuestion(GroupedQuestion):
    """The features to group the rows by, and how."""

    ASKS = About("Which groups are there?", "可以分成哪几类？")
    MAIN = ("k", "by", "group", "features")

    k: Annotated[
        int | None,
        About(
            "cluster: how many clusters. [default: chosen from 2 to 8]",
            "cluster：类数。[默认：在 2 至 8 中选择]",
            Flag("N", type=int, names=("--k",)),
        ),
    ] = Field(default=None, ge=2, le=30)
    method: Annotated[
        Literal["kmeans", "ward"],
        About(
            "cluster: kmeans or ward; the other checks it. [default: kmeans]",
            "cluster：kmeans 或 ward，另一种用于验证。[默认：kmeans]",
            Flag("NAME"),
        ),
    ] = "kmeans"
    long_tails: Annotated[
        Literal["log", "keep"],
        About(
            "Take the logarithm of very skewed features, or keep them.",
            "对严重右偏的特征取对数，或保持原样。",
        ),
    ] = "log"
    seed: Seed = 42


SETTINGS = ClusterQuestion
