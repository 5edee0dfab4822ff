"""Support vector machines. The classifier has no probabilities of its own, so it is given some."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.svm import SVC, SVR

__all__ = ["SVR", "CalibratedSVC"]


class CalibratedSVC(ClassifierMixin, BaseEstimator):
    """A sigmoid turns the decision values into probabilities."""

    def __init__(self, C: float = 1.0, gamma: float | str = "scale") -> None:
        """Both are settings of the machine with a Gaussian kernel."""
        self.C = C
        self.gamma = gamma

    def fit(self, X: np.ndarray, y: np.ndarray) -> CalibratedSVC:
        """The sigmoid is fitted to out-of-fold values, unless a class has only one row."""
        self.classes_, counts = np.unique(y, return_counts=True)
        every_row = np.arange(len(y))
        folds = min(3, counts.min()) if counts.min() > 1 else [(every_row, every_row)]
        machine = SVC(C=self.C, gamma=self.gamma)
        self.model_ = CalibratedClassifierCV(machine, cv=folds, ensemble=False).fit(X, y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """A column for each class."""
        return self.model_.predict_proba(X)
