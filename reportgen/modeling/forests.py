"""scikit-learn's forests, without the set-up that it repeats for every tree.

On a small table, cloning each tree and making its two random generators takes longer than growing
it. The trees and their seeds are those of the stock classes.
"""

import copy
from typing import Any

import numpy as np
from sklearn import ensemble


class _FirstDraw(np.random.RandomState):
    """Stands for a seed. scikit-learn makes a new generator from it for each single draw."""

    def __init__(self, shared: np.random.MT19937, first: int) -> None:
        super().__init__(shared)
        self.first = first

    def randint(self, *arguments: Any, **options: Any) -> Any:
        self.seed(self.first)
        return super().randint(*arguments, **options)

    def choice(self, *arguments: Any, **options: Any) -> Any:
        self.seed(self.first)
        return super().choice(*arguments, **options)


class _Quick:
    def fit(self: Any, X: np.ndarray, y: np.ndarray) -> Any:
        self._bits = np.random.MT19937()
        super().fit(X, y)  # type: ignore[misc]
        del self._bits
        for tree in self.estimators_:
            tree.random_state = tree.random_state.first
        return self

    def _make_estimator(self: Any, append: bool = True, random_state: Any = None) -> Any:
        tree = copy.copy(self.estimator_)
        vars(tree).update({name: getattr(self, name) for name in self.estimator_params})
        tree.random_state = _FirstDraw(self._bits, random_state.randint(np.iinfo(np.int32).max))
        if append:
            self.estimators_.append(tree)
        return tree


class RandomForestClassifier(_Quick, ensemble.RandomForestClassifier):
    pass


class RandomForestRegressor(_Quick, ensemble.RandomForestRegressor):
    pass
