"""A column as its distinct texts, so that each is looked at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.portable.text import fold
from reportgen.reading.names import tidy_all
from reportgen.reading.raw import SAMPLED_CELLS, RawColumn

# Runs of neighbours show patterns that single texts would not.
RUN_LENGTH = 25


@dataclass(frozen=True)
class Distinct:
    """A column's distinct cells as tidy texts. Two cells can give the same text."""

    codes: np.ndarray
    """Each row's place among the texts."""
    texts: list[str]
    counts: np.ndarray
    """The number of rows with each text."""

    @classmethod
    def of(cls, column: RawColumn) -> Distinct:
        """Lists a raw column's cells in the order first seen."""
        codes, cells = column.distinct()
        texts = tidy_all(cells.tolist())
        return cls(codes, texts, np.bincount(codes, minlength=len(texts)))

    def sample(self, marks: set[str]) -> dict[str, int]:
        """Some of the texts that are neither blank nor marked missing, with their counts."""
        runs = np.arange(len(self.texts)) // RUN_LENGTH
        stride = max(len(self.texts) // SAMPLED_CELLS, 1)
        sample = self.tally(runs % stride == 0)
        return {text: count for text, count in sample.items() if text and fold(text) not in marks}

    def respelt(self, spellings: Mapping[str, str]) -> Distinct:
        """The same column, with these texts replaced."""
        return replace(self, texts=[spellings.get(text, text) for text in self.texts])

    def tally(self, chosen: Sequence[bool] | np.ndarray) -> dict[str, int]:
        """The number of rows with each of the chosen texts."""
        tally: Counter[str] = Counter()
        for place in np.flatnonzero(chosen):
            tally[self.texts[place]] += int(self.counts[place])
        return dict(tally)

    def per_row(self) -> np.ndarray:
        """The whole column again, as tidy texts."""
        return np.array(self.texts, dtype=object)[self.codes]
