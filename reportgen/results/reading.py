"""How the cells of a column were read."""

import math
from contextlib import suppress
from typing import Literal

from reportgen.results.record import ColumnType, Record


class OddCell(Record):
    """A cell that is neither a value of its column's type nor a missing mark."""

    row: int
    text: str
    read_as: float | None


class Reading(Record):
    """How the cells of one column were read."""

    name: str
    position: int
    """Column number in the file, from 0."""
    type: ColumnType
    cleanup: list[Literal["symbols", "percent", "commas", "bounds", "brackets"]] = []
    """What had to be removed from number cells."""
    marks: dict[str, int] = {}
    """Cell text that was read as missing, and how often."""
    n_odd: int = 0
    odd: list[OddCell] = []
    """The first cells that were neither a value of this type nor a missing mark."""
    spellings: dict[str, str] = {}
    """Spellings that were merged, and into what."""
    kept_marks: list[str] = []
    """Categories such as NA that could be taken for missing values, and were not."""
    unit: str | None = None
    """The unit that was typed after the numbers."""
    factors: dict[str, float] = {}
    """What a number with each typed unit was multiplied by; "" is a bare number."""
    clock: Literal["h:mm", "h:mm:ss"] | None = None
    """How to print the numbers, if they are times or durations in hours."""
    gap_codes: list[float] = []
    """Those of the marks that are numbers such as -999, and that the study did not name."""
    replaced: dict[str, str] = {}
    """Cells that `relabel` turned into numbers."""
    as_codes: bool = False
    """Whether whole numbers were taken for the codes of categories."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    n_blank: int = 0
    blank_as: float | str | None = None
    """What the study says a blank cell means."""

    @property
    def day_first(self) -> bool | None:
        """Whether its dates have the day before the month; none if no order was needed."""
        if self.date_order is None:
            return None
        return self.date_order == "dmy"

    @property
    def needs_taking_apart(self) -> bool:
        """Whether it has numbers with more than digits and a point."""
        return self.type == "number" and bool(self.cleanup or self.factors)

    @property
    def marked_values(self) -> list[str] | list[float]:
        """The missing marks that would otherwise be read as values of the column."""
        if self.type == "category":
            return list(self.marks)
        numbers = []
        for mark in self.marks:
            with suppress(ValueError):
                numbers.append(float(mark))
        return [number for number in numbers if math.isfinite(number)]

    @property
    def is_converted(self) -> bool:
        """Whether its numbers were typed on different scales."""
        return len(set(self.factors.values())) > 1 or self.factors.get("", 1) != 1

    @property
    def conversions(self) -> dict[str, float]:
        """Those of the factors that change a number."""
        return {unit: factor for unit, factor in self.factors.items() if factor != 1}
