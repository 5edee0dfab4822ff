"""Rows together with the models that never saw them: a test set, or all the outer folds."""

from dataclasses import dataclass

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction


@dataclass(frozen=True)
class HeldOut:
    """Each row is only ever predicted by a model that was fitted without it."""

    models: list[Fitted]
    owner: np.ndarray
    """Per row, which of the models may predict it."""
    X: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    """Their places in the whole table."""

    @classmethod
    def of(cls, models: list[Fitted], parts: list[np.ndarray], dataset: Dataset) -> HeldOut:
        """Each part of the rows goes with the model at the same position."""
        rows = np.concatenate(parts)
        owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return cls(models, owner, dataset.X[rows], dataset.y[rows], rows)

    def predict(self, X: np.ndarray | None = None, rows: np.ndarray | None = None) -> Prediction:
        """Predict altered copies `X` of the given rows, or the rows as they are."""
        X = self.X if X is None else X
        if len(self.models) == 1:
            return self.models[0].predict(X)
        owner = self.owner if rows is None else self.owner[rows]
        parts = [self.models[number].predict(X[owner == number]) for number in np.unique(owner)]
        return Prediction.joined(parts)[np.argsort(np.argsort(owner, kind="stable"))]

    def sample(self, size: int, classifies: bool) -> HeldOut:
        """About `size` of the rows."""
        if len(self.y) <= size:
            return self
        # Even steps through the sorted targets keep their spread; rare classes are added whole.
        order = np.argsort(self.y, kind="stable")
        rows = order[np.linspace(0, len(order) - 1, size).astype(int)]
        if classifies:
            rare = np.bincount(self.y)[self.y] <= size // 50
            rows = np.union1d(rows, np.flatnonzero(rare))
        return HeldOut(self.models, self.owner[rows], self.X[rows], self.y[rows], self.rows[rows])
