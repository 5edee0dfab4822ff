"""Brings a column's numbers to one scale: a factor for each unit that was typed in it.

A bare number among others can mean two things. Beside 1.2万, 8500 is 8500; beside 51.3%, 48.7 is
48.7%. The size of the numbers decides, and where it cannot, the user is asked.
"""

import json
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from reportgen.errors import quoted, say
from reportgen.reading.cells.units import (
    CLOCKS,
    COMPASS,
    LETTER_MULTIPLES,
    PERCENT,
    SIZES,
    is_known,
    is_money,
    meaning,
    unit_in_name,
)
from reportgen.results.preparation import Reading

# A unit on fewer cells than this is a slip: its cells are reported, and stop nothing.
STRAY_SHARE = 0.05
# Two sets of numbers are on one scale if the middle of one lies this near to the other's range.
SLACK = 3

Groups = dict[str, np.ndarray]
"""For each unit, commonest first, the numbers that were typed with it."""


@dataclass(frozen=True)
class Scale:
    factors: dict[str, float]
    """A unit that is not listed cannot be read."""
    unit: str | None = None
    """The unit of the results, if it is one to print."""
    strays: list[str] = field(default_factory=list)
    """Units whose cells are reported as odd."""
    unclear: list[str] = field(default_factory=list)
    """Units that the user must relate to each other."""


def choose_scale(groups: Groups, named_unit: str | None) -> Scale:
    """`named_unit` is the one in the column's name."""
    total = sum(map(len, groups.values()))
    # Zero is zero in any unit, and is often typed without one.
    usual = {unit: own for unit, own in groups.items() if unit or own.any()}
    # Among bare numbers a stray 70cm is 70, but a stray 1OT or 136A is no number.
    for unit in [own for own in usual if own.isascii() and not is_known(own)]:
        if len(usual[unit]) < len(groups.get("", ())) / 5:
            del usual[unit]
    one_scale = partial(_in_named_unit, named_unit) if named_unit and "" in usual else _one_scale
    scale = one_scale(usual)
    # Another currency is never a slip of the pen.
    if scale is None and len({meaning(own).base for own in usual if is_money(own)}) < 2:
        common = {
            unit: own for unit, own in usual.items() if len(own) > max(STRAY_SHARE * total, 1)
        }
        scale = one_scale(common) if common else None
    if scale is None:
        return Scale(dict.fromkeys(groups, 1.0), unclear=list(usual))
    factors = scale.factors if "" in usual or "" not in groups else scale.factors | {"": 1.0}
    strays = [unit for unit in scale.strays if len(groups[unit]) < total / 2]
    return Scale(factors, scale.unit, strays)


def _in_named_unit(named_unit: str, groups: Groups) -> Scale | None:
    """Under 金额(万元), 1.12亿 is 11200. Under 体重(kg), 175斤 is 87.5."""
    named, factors = meaning(named_unit, letters_multiply=False), {"": 1.0}
    is_measure = named.base in SIZES
    for unit in filter(None, groups):
        own = meaning(unit, letters_multiply=not is_measure)
        if own.base not in (named.base, "") and (named.base or not is_money(unit)):
            return None
        is_multiple_only = not own.base and (is_measure or named.size == 1)
        factors[unit] = own.size if is_multiple_only else own.size / named.size
        # Under 金额(万元), 8500 beside 1.2万 may not be in 万 after all.
        if factors[unit] == 1 and "" in groups and not _alike(groups[""], groups[unit]):
            return None
    return Scale(
        factors,
        strays=[unit for unit in groups if unit and factors[unit] == 1 and not is_money(unit)],
    )


def _one_scale(groups: Groups) -> Scale | None:
    units = [unit for unit in groups if unit]
    if not units:
        return Scale({"": 1.0})
    if set(units) <= set(PERCENT):
        return _percentages(groups)
    if set(units) <= set(CLOCKS):
        return _times(groups)
    for signs in COMPASS:
        if set(units) <= set(signs) and (len(units) > 1 or "°" in units[0]):
            return Scale({unit: signs.get(unit, 1.0) for unit in groups})
    return _with_units(groups, units)


def _with_units(groups: Groups, units: list[str]) -> Scale | None:
    # m is a million only among other such letters, and w is 万 only beside something.
    letters = {unit.lower() for unit in units} & LETTER_MULTIPLES.keys()
    meanings = {
        unit: meaning(unit, letters_multiply=letters != {"m"} or "M" in units) for unit in units
    }
    bases = {own.base for own in meanings.values()} - {""}
    if len(bases) > 1:
        return None
    if not bases or all(map(is_money, bases)) or _has_a_multiple(units):
        return _amounts(groups, {unit: own.size for unit, own in meanings.items()})
    if any(not own.base for own in meanings.values()):
        return None  # 540M beside 1.3G are neither millions nor grams.
    main = units[0]
    factors = {unit: own.size / meanings[main].size for unit, own in meanings.items()}
    if "" not in groups:
        return Scale(factors, main)
    if len(set(factors.values())) > 1 or not _alike(groups[""], groups[main]):
        return None
    is_mostly_bare = len(groups[""]) > len(groups[main])
    return Scale(factors | {"": 1.0}, None if is_mostly_bare else main, strays=units)


def _has_a_multiple(units: list[str]) -> bool:
    """As in 3万人 beside 800人; kilograms are a measure of their own."""
    return any(meaning(unit).size > 1 for unit in units) and not any(map(_is_measure, units))


def _is_measure(unit: str) -> bool:
    return meaning(unit, letters_multiply=False).base in SIZES


def _amounts(groups: Groups, sizes: dict[str, float]) -> Scale | None:
    """Counts and money, with multiples such as 万 and K."""
    multiples = [unit for unit, size in sizes.items() if size > 1]
    if len(groups) == 1 and multiples and not set(multiples[0]) & set("$¥€£"):
        return Scale({multiples[0]: 1.0}, multiples[0])
    if "" in groups and multiples:
        typed = np.concatenate([groups[unit] for unit in multiples])
        least = min(_magnitudes(groups[unit]).min() * sizes[unit] for unit in multiples)
        # Real small amounts reach up towards the large ones. These look as if the 万 was left off.
        if _magnitudes(groups[""]).max() * 10 < least and _alike(groups[""], typed):
            return None
    return Scale({unit: float(sizes.get(unit, 1)) for unit in groups})


def _percentages(groups: Groups) -> Scale | None:
    factors = {unit: PERCENT[unit] for unit in groups if unit}
    if "" not in groups:
        return Scale(factors)
    bare, main = groups[""], next(iter(factors))
    as_fractions = _alike(bare, groups[main] * factors[main])
    as_percentages = _alike(bare, groups[main])
    if as_fractions and as_percentages:
        as_fractions = _nearest([1, factors[main]], bare, groups[main] * factors[main]) == 1
    if as_fractions:
        return Scale(factors | {"": 1.0})
    if not as_percentages:
        return None
    if len(bare) <= len(groups[main]):
        return Scale(factors | {"": factors[main]})
    # Most cells have no sign, so theirs is the scale.
    return Scale(
        {unit: factor / factors[main] for unit, factor in factors.items()} | {"": 1.0}, main
    )


def _times(groups: Groups) -> Scale | None:
    factors = dict.fromkeys(groups, 1.0)
    if "" in groups:
        return None
    if len(groups) == 2:
        # Beside 1:02:03, a race time of 59:30 is minutes and seconds.
        factors["h:mm"] = _nearest([1, 1 / 60], groups["h:mm"], groups["h:mm:ss"])
    return Scale(factors)


def scale_as_trained(groups: Groups, reading: Reading, trained: np.ndarray) -> Scale:
    """The scale that puts rows to predict into the units of the labelled rows."""
    known = reading.factors or {"": 1.0}
    if "" in known and (named_unit := unit_in_name(reading.name)):
        known = {named_unit: known[""]} | known
    factors, strays = {}, []
    for unit, numbers in groups.items():
        options = _conversions(unit, known, reading.unit)
        if options:
            factors[unit] = _nearest(options, numbers, trained)
        elif set(known) == {""} and _alike(numbers, trained):
            factors[unit] = 1.0
            strays.append(unit)
    unread = [unit for unit in groups if unit not in factors]
    n_unread = sum(len(groups[unit]) for unit in unread)
    mostly_unread = n_unread > max(sum(map(len, groups.values())) / 2, 1)
    return Scale(factors, reading.unit, strays, [*unread, *known] if mostly_unread else [])


def _conversions(unit: str, known: dict[str, float], printed_unit: str | None) -> list[float]:
    """The factors that a unit could have, the likeliest first."""
    if unit in PERCENT:
        return [known[unit]] if unit in known else [PERCENT[unit], 1.0]
    if unit in CLOCKS:
        return [known.get(unit, 1.0), 1.0, 1 / 60] if set(known) & set(CLOCKS) else []
    if unit == "":
        # Without their sign, percentages and 万 may have been written out in full.
        in_full = 1 / meaning(printed_unit or "").size if not _is_measure(printed_unit or "") else 1
        return [known.get("", 1.0), in_full, *(known[own] for own in known if own in PERCENT)]
    if unit in known:
        return [known[unit]]
    for other, factor in known.items():
        for letters_multiply in (False, True):
            ours, theirs = meaning(unit, letters_multiply), meaning(other, letters_multiply)
            counted = "" in (ours.base, theirs.base) and (is_money(unit + other) or not ours.base)
            if (ours.base == theirs.base or counted) and not (unit == "m" and letters_multiply):
                return [factor * ours.size / theirs.size]
    return []


def _magnitudes(numbers: np.ndarray) -> np.ndarray:
    """Without signs, gaps and zeros; if nothing else is there, a 1."""
    sizes = np.abs(numbers[(numbers != 0) & ~np.isnan(numbers)])
    return sizes if len(sizes) else np.ones(1)


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    fewer, more = sorted((_magnitudes(first), _magnitudes(second)), key=len)
    low, high = np.quantile(more, [0.05, 0.95])
    return bool(low / SLACK <= np.median(fewer) <= high * SLACK)


def _nearest(factors: list[float], numbers: np.ndarray, others: np.ndarray) -> float:
    """The factor that brings the numbers nearest to the others; the first, if it fits at all."""
    known = _magnitudes(others)
    middle = np.median(_magnitudes(numbers))
    fits = [own for own in factors if known.min() / 2 <= middle * own <= known.max() * 2]
    if len(fits) == 1:
        return float(fits[0])
    distances = [abs(np.log(middle * own / np.median(known))) for own in fits]
    return float(fits[int(np.argmin(distances))] if fits else factors[0])


def question_about(name: str, scale: Scale, examples: dict[str, str]) -> str:
    units = list(dict.fromkeys(scale.unclear))[:6]
    cells = quoted(examples[unit] for unit in units if unit in examples)
    line = ", ".join(f"{json.dumps(unit, ensure_ascii=False)} = …" for unit in units)
    return say(
        f"“{name}” has numbers in units that cannot be compared, such as {cells}. In a study file "
        f'(reportgen init), give each unit\'s factor under [columns."{name}"]: convert = {{ {line} }}'
        ', where "" stands for a bare number.',
        f"“{name}”中各数的单位无法统一，如 {cells}。请在研究文件（reportgen init）的 "
        f'[columns."{name}"] 下写明各单位要乘的系数：convert = {{ {line} }}，其中 "" 表示没写单位的数。',
    )
