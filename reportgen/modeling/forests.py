"""scikit-learn's forests, without the introspection that it repeats for every tree.

On a small table, cloning each tree takes longer than growing it. The trees and their seeds are
those of the stock classes.
"""

import copy
from typing import Any

import numpy as np
from sklearn import ensemble


class _CopiesTrees:
    def _make_estimator(self: Any, append: bool = True, random_state: Any = None) -> Any:
        tree = copy.copy(self.estimator_)
        vars(tree).update({name: getattr(self, name) for name in self.estimator_params})
        tree.random_state = random_state.randint(np.iinfo(np.int32).max)
        if append:
            self.estimators_.append(tree)
        return tree


class RandomForestClassifier(_CopiesTrees, ensemble.RandomForestClassifier):
    pass


class RandomForestRegressor(_CopiesTrees, ensemble.RandomForestRegressor):
    pass
