"""Centred log-ratios, which free the parts of a whole from their fixed sum."""

import numpy as np
import pandas as pd


def shares_of(parts: pd.DataFrame) -> pd.DataFrame:
    """Each part as a share of its row's sum."""
    return parts.div(parts.sum(axis=1), axis=0)


def log_ratios(parts: pd.DataFrame, zero_shares: dict[str, float]) -> pd.DataFrame:
    """A zero gets a small share, and the row's other shares shrink alike to make room for it."""
    shares = shares_of(parts)
    added = (shares == 0) * pd.Series(zero_shares)
    logs = np.log(shares.mul(1 - added.sum(axis=1), axis=0) + added)
    return logs.sub(logs.mean(axis=1), axis=0)[list(parts)]
