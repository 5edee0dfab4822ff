"""Brings the numbers of rows to predict to the scale that the labelled rows were read on."""

import numpy as np

from reportgen.reading.cells.scales import Groups, Scale, n_cells
from reportgen.reading.cells.sizes import are_alike, nearest_factor
from reportgen.reading.cells.units import (
    CLOCKS,
    PERCENT,
    is_measure,
    is_money,
    meaning,
    unit_in_name,
)
from reportgen.results.reading import Reading


def scale_as_trained(groups: Groups, reading: Reading, trained: np.ndarray) -> Scale:
    """The scale that puts rows to predict into the units of the labelled rows."""
    known = reading.factors or {"": 1.0}
    named_unit = unit_in_name(reading.name)
    if named_unit and "" in known:
        known = {named_unit: known[""]} | known
    factors = {}
    strays = []
    unread = {}
    for unit, numbers in groups.items():
        options = _conversions(unit, known, reading.unit or "")
        if options:
            factors[unit] = nearest_factor(options, numbers, trained)
        elif set(known) == {""} and are_alike(numbers, trained):
            factors[unit] = 1.0
            strays.append(unit)
        else:
            unread[unit] = numbers
    if n_cells(unread) > max(n_cells(groups) / 2, 1):
        return Scale(factors, reading.unit, strays, unclear=[*unread, *known])
    return Scale(factors, reading.unit, strays)


def _conversions(unit: str, known: dict[str, float], printed_unit: str) -> list[float]:
    """The factors that a unit could have, the likeliest first."""
    if unit in CLOCKS:
        if known.keys().isdisjoint(CLOCKS):
            return []
        return [known.get(unit, 1.0), 1.0, 1 / 60]
    if unit == "":
        # Without their sign, percentages and 万 may have been written out in full.
        in_full = 1 if is_measure(printed_unit) else 1 / meaning(printed_unit).size
        percentages = [factor for other, factor in known.items() if other in PERCENT]
        return [known.get("", 1.0), in_full, *percentages]
    if unit in known:
        return [known[unit]]
    if unit in PERCENT:
        return [PERCENT[unit], 1.0]
    return _by_related_unit(unit, known)


def _by_related_unit(unit: str, known: dict[str, float]) -> list[float]:
    """The factor of a new unit, by the first known one that it can be converted to; if any."""
    for other, factor in known.items():
        for letters_multiply in (False, True):
            if unit == "m" and letters_multiply:
                continue
            ours = meaning(unit, letters_multiply)
            theirs = meaning(other, letters_multiply)
            is_amount = not ours.base or (not theirs.base and is_money(unit + other))
            if ours.base == theirs.base or is_amount:
                return [factor * ours.size / theirs.size]
    return []
