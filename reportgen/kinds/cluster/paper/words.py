"""The words for clusters."""

from dataclasses import dataclass

from reportgen.kinds.cluster.records import ClusterAnswer, Disturbance, Grouping, Trait
from reportgen.language.numbers import ABSENT
from reportgen.language.words import ItemWords


@dataclass(frozen=True)
class ClusterWords(ItemWords):
    """What a clustering's templates can call."""

    answer: ClusterAnswer

    def cluster_name(self, label: str) -> str:
        """A cluster within its group, such as "cluster 2"."""
        return self._cased(self.term("words.cluster", number=label.rpartition("-")[2]))

    def method_name(self, method: str | None = None) -> str:
        """By default that of the method which formed the clusters."""
        return self.term(f"methods.{method or self.answer.method}")

    def trait_value(self, trait: Trait, unit: bool = True) -> str:
        """A mean, or a category with its share."""
        if trait.value is None:
            return ABSENT
        text = self.value(trait.feature, trait.value, unit)
        if trait.share is None:
            return text
        return self.term("words.with_unit", name=text, unit=self.numbers.percent(trait.share, 0))

    def change_made(self, disturbance: Disturbance) -> str:
        """What a row of the sensitivity study did otherwise."""
        return self.term(
            f"disturbances.{disturbance.kind}",
            method=self.method_name(self.answer.other_method),
            level=self.numbers.percent(disturbance.level, 0),
            feature=self.plain_name(disturbance.feature or ""),
        )


def caption(words: ClusterWords, key: str, grouping: Grouping) -> str:
    """An entry of terms.toml, with the group if there are several."""
    return words.of_group(words.term(key), grouping.by)
