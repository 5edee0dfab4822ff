"""Corrects p-values for the number of tests."""

import numpy as np


def holm(p_values: list[float]) -> list[float]:
    """Keeps the chance of even one false finding at the stated level."""
    order = np.argsort(p_values, kind="stable")
    raised = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(raised), 1)
    return adjusted.tolist()
