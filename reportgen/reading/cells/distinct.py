"""A column as its distinct texts, so that each is looked at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.portable.text import fold
from reportgen.reading.names import tidy_all
from reportgen.reading.raw import SAMPLED_CELLS, RawColumn


@dataclass(frozen=True)
class Distinct:
    codes: np.ndarray
    """Each row's place among the texts."""
    texts: list[str]
    counts: np.ndarray

    @classmethod
    def of(cls, column: RawColumn) -> "Distinct":
        codes, cells = column.distinct()
        texts = tidy_all(cells.tolist())
        return cls(codes, texts, np.bincount(codes, minlength=len(texts)))

    def sample(self, marks: set[str]) -> dict[str, int]:
        """Some of the texts that are neither blank nor marked missing, with their counts."""
        # Runs of neighbours show patterns that single texts would not.
        places = np.arange(len(self.texts))
        stride = max(len(places) // SAMPLED_CELLS, 1)
        sample = Counter[str]()
        for at in places[places // 25 % stride == 0].tolist():
            sample[self.texts[at]] += int(self.counts[at])
        return {text: count for text, count in sample.items() if text and fold(text) not in marks}

    def respelt(self, spellings: Mapping[str, str]) -> "Distinct":
        return replace(self, texts=[spellings.get(text, text) for text in self.texts])

    def tally(self, chosen: Sequence[bool]) -> dict[str, int]:
        tally: Counter[str] = Counter()
        for at in np.flatnonzero(chosen):
            tally[self.texts[at]] += int(self.counts[at])
        return dict(tally)

    def per_row(self) -> np.ndarray:
        return np.array(self.texts, dtype=object)[self.codes]
