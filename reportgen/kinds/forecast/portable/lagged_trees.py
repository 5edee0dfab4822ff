"""A random forest that forecasts every step at once from the latest values."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import RandomForestRegressor

from reportgen.kinds.forecast.portable.simple_methods import Outlook

N_LAG_TREES = 40
MOST_WINDOWS = 800


class LaggedTrees:
    """Trees cannot follow a trend, so inputs and outputs are measured from the inputs' mean."""

    def __init__(self, values: np.ndarray, period: int, horizon: int) -> None:
        self.n_lags = max(2 * period, 14)
        windows = sliding_window_view(values, self.n_lags + horizon)[-MOST_WINDOWS:]
        self.scale = values.std() or 1.0
        windows = (windows - windows[:, : self.n_lags].mean(axis=1, keepdims=True)) / self.scale
        inputs, outputs = windows[:, : self.n_lags], windows[:, self.n_lags :]
        self.forest = RandomForestRegressor(
            N_LAG_TREES, min_samples_leaf=5, max_features=0.3, oob_score=True, random_state=0
        ).fit(inputs, outputs.squeeze())
        self.errors = self.scale * (outputs - self.forest.oob_prediction_.reshape(outputs.shape))

    def outlook(self, values: np.ndarray, horizon: int) -> Outlook:
        """The forecast from the end of these values."""
        latest = values[-self.n_lags :]
        changes = self.forest.predict([(latest - latest.mean()) / self.scale]).ravel()
        spreads = np.sqrt(np.mean(self.errors**2, axis=0)) + 1e-300
        return Outlook(
            latest.mean() + self.scale * changes[:horizon],
            spreads[:horizon] / spreads[0],
            self.errors[:, 0],
            parameters={"n_lags": self.n_lags, "n_trees": N_LAG_TREES},
        )
