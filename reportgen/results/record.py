"""The base of every record, and the small types that they share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

ColumnType = Literal["number", "category", "date"]
Value = bool | int | float | str | None
# Which values of an indicator are best.
Better = Literal["high", "low"] | float | tuple[float, float]
# One wording for every language, or one per language code.
Text = str | dict[str, str]


class Record(BaseModel):
    """A frozen part of results.json. A docstring under a field is its description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )
