"""What a question's fitted model gives to a later question that searches its inputs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.preparing.prepared import Prepared
from reportgen.results.data import TableFacts

# So many other versions of a model show how much its answers owe to the luck of the sample.
N_VERSIONS = 12
Predict = Callable[[pd.DataFrame], np.ndarray]


@dataclass(frozen=True)
class RowModel:
    """It predicts a number for any rows: the target, or its positive class's probability."""

    prepared: Prepared
    facts: TableFacts
    inputs: list[str]
    predict: Predict
    versions: list[Predict]
    """Fitted to resampled rows, or drawn from the coefficients' uncertainty."""
    is_sound: bool
    """Whether it was shown to be better than a constant."""
    is_weak: bool
    """Whether it predicts unseen rows poorly all the same."""
    error: float | None
    """The root mean squared error on rows that it had not seen; None for a probability."""
    positive: str | None
    """The class whose probability it gives."""
    has_steps: bool = False
    """Whether it is made of trees, and so is flat between its thresholds."""
    predict_uncut: Predict | None = None
    """Where `predict` cuts its values off at some limits: the values before that."""

    @property
    def is_probability(self) -> bool:
        """Otherwise it predicts the target itself."""
        return self.positive is not None
