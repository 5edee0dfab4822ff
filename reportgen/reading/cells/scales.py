"""Brings a column's numbers to one scale: a factor for each unit that was typed in it.

A bare number among others can mean two things. Beside 1.2万, 8500 is 8500; beside 51.3%, 48.7 is
48.7%. The size of the numbers decides, and where it cannot, the user is asked.
"""

import json
from dataclasses import dataclass, field

import numpy as np

from reportgen.errors import quoted, say
from reportgen.portable.text import same_width
from reportgen.reading.cells.sizes import are_alike, magnitudes, nearest_factor
from reportgen.reading.cells.units import (
    CLOCKS,
    COMPASS,
    LETTER_MULTIPLES,
    PERCENT,
    is_known,
    is_measure,
    is_money,
    meaning,
)

# A unit on fewer cells than this is a slip: its cells are reported, and stop nothing.
STRAY_SHARE = 0.05

Groups = dict[str, np.ndarray]
"""For each unit, commonest first, the numbers that were typed with it."""


@dataclass(frozen=True)
class Scale:
    """What the numbers with each typed unit are multiplied by."""

    factors: dict[str, float]
    """A unit that is not listed cannot be read."""
    unit: str | None = None
    """The unit of the results, if it is one to print."""
    strays: list[str] = field(default_factory=list)
    """Units whose cells are reported as odd."""
    unclear: list[str] = field(default_factory=list)
    """Units that the user must relate to each other."""


def n_cells(groups: Groups) -> int:
    """How many numbers the groups hold together."""
    return sum(map(len, groups.values()))


def given_scale(groups: Groups, convert: dict[str, float]) -> Scale:
    """The study's own factors. They are unclear if they leave out a common unit."""
    factors = {same_width(unit): factor for unit, factor in convert.items()}
    unlisted = [unit for unit in _common(groups, n_cells(groups)) if unit not in factors]
    if unlisted:
        return Scale(factors, unclear=[*unlisted, *factors])
    return Scale(factors)


def choose_scale(groups: Groups, named_unit: str | None) -> Scale:
    """The scale that the numbers themselves show. `named_unit` is the one in the column's name."""
    total = n_cells(groups)
    usual = _meaningful(groups)
    if "" not in usual:
        named_unit = None
    scale = _one_scale(usual, named_unit)
    # Another currency is never a slip of the pen.
    if scale is None and len({meaning(unit).base for unit in usual if is_money(unit)}) < 2:
        common = _common(usual, total)
        if common:
            scale = _one_scale(common, named_unit)
    if scale is None:
        return Scale(dict.fromkeys(groups, 1.0), unclear=list(usual))
    factors = scale.factors
    if "" in groups and "" not in usual:
        factors = factors | {"": 1.0}
    strays = [unit for unit in scale.strays if len(groups[unit]) < total / 2]
    return Scale(factors, scale.unit, strays)


def _meaningful(groups: Groups) -> Groups:
    """The groups that have a say in the scale."""
    n_bare = len(groups.get("", ()))
    kept = {}
    for unit, numbers in groups.items():
        # Zero is zero in any unit, and is often typed without one.
        if not unit and not numbers.any():
            continue
        # Among bare numbers a stray 70cm is 70, but a stray 1OT or 136A is no number.
        if unit.isascii() and not is_known(unit) and len(numbers) < n_bare / 5:
            continue
        kept[unit] = numbers
    return kept


def _common(groups: Groups, total: int) -> Groups:
    """The groups that are too large to be slips, in a column of `total` numbers."""
    most_slips = max(STRAY_SHARE * total, 1)
    return {unit: numbers for unit, numbers in groups.items() if len(numbers) > most_slips}


def _in_named_unit(named_unit: str, groups: Groups) -> Scale | None:
    """Under 金额(万元), 1.12亿 is 11200. Under 体重(kg), 175斤 is 87.5."""
    named = meaning(named_unit, letters_multiply=False)
    names_a_measure = is_measure(named_unit)
    factors = {"": 1.0}
    strays = []
    for unit in filter(None, groups):
        typed = meaning(unit, letters_multiply=not names_a_measure)
        if typed.base not in (named.base, "") and (named.base or not is_money(unit)):
            return None
        is_multiple_only = not typed.base and (names_a_measure or named.size == 1)
        factors[unit] = typed.size if is_multiple_only else typed.size / named.size
        if factors[unit] != 1:
            continue
        # Under 金额(万元), 8500 beside 1.2万 may not be in 万 after all.
        if "" in groups and not are_alike(groups[""], groups[unit]):
            return None
        if not is_money(unit):
            strays.append(unit)
    return Scale(factors, strays=strays)


def _one_scale(groups: Groups, named_unit: str | None) -> Scale | None:
    """None if the units cannot be related to each other."""
    if named_unit:
        return _in_named_unit(named_unit, groups)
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
    letters_multiply = letters != {"m"} or "M" in units
    sizes = {}
    bases = set()
    for unit in units:
        sizes[unit], base = meaning(unit, letters_multiply)
        bases.add(base)
    has_bare_multiple = "" in bases
    bases.discard("")
    if len(bases) > 1:
        return None
    if not bases or all(map(is_money, bases)) or _has_a_multiple(units):
        return _amounts(groups, sizes)
    if has_bare_multiple:
        return None  # 540M beside 1.3G are neither millions nor grams.
    main = units[0]
    factors = {unit: size / sizes[main] for unit, size in sizes.items()}
    if "" not in groups:
        return Scale(factors, main)
    if len(set(factors.values())) > 1 or not are_alike(groups[""], groups[main]):
        return None
    is_mostly_bare = len(groups[""]) > len(groups[main])
    return Scale(factors | {"": 1.0}, None if is_mostly_bare else main, strays=units)


def _has_a_multiple(units: list[str]) -> bool:
    """As in 3万人 beside 800人; kilograms are a measure of their own."""
    return any(meaning(unit).size > 1 for unit in units) and not any(map(is_measure, units))


def _amounts(groups: Groups, sizes: dict[str, float]) -> Scale | None:
    """Counts and money, with multiples such as 万 and K."""
    multiples = [unit for unit, size in sizes.items() if size > 1]
    if len(groups) == 1 and multiples and not set(multiples[0]) & set("$¥€£"):
        return Scale({multiples[0]: 1.0}, multiples[0])
    if "" in groups and multiples:
        typed = np.concatenate([groups[unit] for unit in multiples])
        least = min(magnitudes(groups[unit]).min() * sizes[unit] for unit in multiples)
        # Real small amounts reach up towards the large ones. These look as if the 万 was left off.
        if magnitudes(groups[""]).max() * 10 < least and are_alike(groups[""], typed):
            return None
    return Scale({unit: float(sizes.get(unit, 1)) for unit in groups})


def _percentages(groups: Groups) -> Scale | None:
    factors = {unit: PERCENT[unit] for unit in groups if unit}
    if "" not in groups:
        return Scale(factors)
    bare = groups[""]
    main = next(iter(factors))
    fractions = groups[main] * factors[main]
    as_fractions = are_alike(bare, fractions)
    as_percentages = are_alike(bare, groups[main])
    if as_fractions and as_percentages:
        as_fractions = nearest_factor([1, factors[main]], bare, fractions) == 1
    if as_fractions:
        return Scale(factors | {"": 1.0})
    if not as_percentages:
        return None
    if len(bare) <= len(groups[main]):
        return Scale(factors | {"": factors[main]})
    # Most cells have no sign, so theirs is the scale.
    relative = {unit: factor / factors[main] for unit, factor in factors.items()}
    return Scale(relative | {"": 1.0}, main)


def _times(groups: Groups) -> Scale | None:
    factors = dict.fromkeys(groups, 1.0)
    if "" in groups:
        return None
    if len(groups) == 2:
        # Beside 1:02:03, a race time of 59:30 is minutes and seconds.
        factors["h:mm"] = nearest_factor([1, 1 / 60], groups["h:mm"], groups["h:mm:ss"])
    return Scale(factors)


def question_about(name: str, scale: Scale, examples: dict[str, str]) -> str:
    """Asks the user for the factors of the unclear units. `examples` has a cell for each unit."""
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
