"""The steps that deal with rows which are not independent. Each makes one sample of another."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.kinds.relate.portable.samples import Sample, Variable


def without_lone_groups(sample: Sample) -> Sample:
    """A group of one has no spread to compare."""
    codes = sample.second.codes
    return sample.at(np.bincount(codes)[codes] > 1)


def means_within(sample: Sample, units: Variable | None) -> Sample:
    """One row for each unit. A value that its rows share stays exactly as it is."""
    assert units is not None
    _, firsts = np.unique(units.codes, return_index=True)

    def means(variable: Variable) -> Variable:
        base = variable.values[firsts]
        shifts = np.bincount(units.codes, variable.values - base[units.codes])
        return replace(variable, values=base + shifts / np.bincount(units.codes))

    return replace(sample, subjects=None, strands=None).changed(means)


def per_subject(sample: Sample) -> Sample:
    """Each subject counts once, with its mean."""
    return means_within(replace(sample, times=None), sample.subjects)


def per_moment(sample: Sample) -> Sample:
    """Each moment counts once, with its mean."""
    return means_within(sample, sample.times)


def by_subjects(sample: Sample) -> Sample:
    """All rows are used, and the error is worked out from whole subjects."""
    return replace(sample, clusters=sample.subjects)


def by_moments(sample: Sample) -> Sample:
    """All rows are used, and the error is worked out from whole moments."""
    return replace(sample, clusters=sample.times)


def time_curve(times: Variable | None, degree: int) -> tuple[Variable, ...]:
    """Controls that take out any polynomial trend up to this degree."""
    assert times is not None
    scaled = times.basis[:, 0]
    return tuple(Variable(scaled**power) for power in range(1, degree + 1))


def beside_time(sample: Sample) -> Sample:
    """Holds the time fixed: each moment if they are few, and else a cubic trend."""
    assert sample.times is not None
    controls = time_curve(sample.times, 3)
    if len(sample.times.distinct) <= 60:
        controls = (replace(sample.times, is_category=True),)
    return replace(sample, controls=sample.controls + controls)


def as_series(sample: Sample) -> Sample:
    """The error is widened by as much as neighbouring rows are alike."""
    return replace(sample, is_series=True)


def in_proportion(variable: Variable) -> Variable:
    """Its logarithm, if it spans a factor of four and its steps are more even as shares."""
    values = variable.values
    if variable.is_category or not 0 < 4 * values.min() < values.max():
        return variable
    logs = np.log(values)
    # The geometric mean puts both kinds of step in one unit.
    is_more_even = np.diff(logs).std() * np.exp(logs.mean()) < np.diff(values).std()
    return Variable(logs) if is_more_even else variable


def beyond_past(sample: Sample) -> Sample:
    """Holds the trend and each number's own last values fixed, which leaves what is new in a row."""
    sample = replace(sample, first=in_proportion(sample.first), second=in_proportion(sample.second))
    n_rows = len(sample.first.values)
    controls = [*sample.controls, *time_curve(sample.times, min(1 + n_rows // 15, 3))]
    strands = np.zeros(n_rows) if sample.strands is None else sample.strands.values
    for variable in (sample.first, sample.second):
        if not variable.is_category:
            rows = pd.Series(variable.values).groupby(strands)
            for lag in (1, 2) if n_rows >= 40 else (1,):
                controls.append(Variable(rows.shift(lag).to_numpy()))
    return replace(sample, controls=tuple(controls), is_series=True).complete()


def within_strands(sample: Sample) -> Sample:
    """Holds fixed which of the few series a row belongs to."""
    assert sample.strands is not None
    return replace(sample, controls=(*sample.controls, replace(sample.strands, is_category=True)))


def side_by_side(sample: Sample) -> Sample:
    """Two measurements in each row become two rows of one subject."""
    n_rows = len(sample.first.values)
    subjects = np.arange(n_rows) if sample.subjects is None else sample.subjects.values
    return Sample(
        first=Variable(np.concatenate([sample.first.values, sample.second.values])),
        second=Variable(np.repeat([0.0, 1.0], n_rows), is_category=True),
        subjects=Variable(np.tile(subjects, 2)),
    )


def exchanged(sample: Sample) -> Sample:
    """The variables change places."""
    return replace(sample, first=sample.second, second=sample.first)


def apart_from(variable: Variable, controls: np.ndarray) -> np.ndarray:
    """What the controls, which are orthonormal, leave of a variable, as orthonormal columns."""
    left = variable.basis - controls @ (controls.T @ variable.basis)
    directions, lengths, turn = np.linalg.svd(left, full_matrices=False)
    if len(lengths) == 1:
        directions = directions * turn
    return directions[:, lengths > 1e-7]


def serial_inflation(sample: Sample, first: np.ndarray, second: np.ndarray) -> float:
    """Bartlett's factor, by which two series' own correlations raise the variance of their joint one.

    Lags do not take out all of a slow drift, so there is a least factor against lasting categories.
    """
    least = 1.0
    if sample.second.is_category:
        bases = sample.first.basis, sample.second.basis
        least += np.prod(
            [max((basis[1:] * basis[:-1]).sum() / basis.shape[1], 0) for basis in bases]
        )
    n_lags = min(len(first) // 4, 60)
    total = 1.0
    for lag in range(1, n_lags + 1):
        products = [(part[lag:] * part[:-lag]).sum() / (part**2).sum() for part in (first, second)]
        total += 2 * products[0] * products[1]
    return max(total, least)
