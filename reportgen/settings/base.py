"""What all settings share: their types, their descriptions, and the base of every question."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from reportgen.results.record import Text, Value
from reportgen.text_files import readable


@dataclass(frozen=True)
class Flag:
    """How a setting is given on the command line."""

    metavar: str | None = None
    type: Any = str
    names: tuple[str, ...] = ()
    """By default the setting's own name, with hyphens."""


@dataclass(frozen=True)
class About:
    """A setting's description. Put it into the setting's `Annotated` type."""

    english: str
    chinese: str
    flag: Flag | None = None


def as_list(value: Any) -> list[Any]:
    """A setting that takes a list also takes a single value."""
    if isinstance(value, list | tuple):
        return list(value)
    return [value]


def comma_separated(value: Any) -> list[Any]:
    """A setting that takes a list of words also takes them as `a,b`."""
    if isinstance(value, str):
        value = value.replace("，", ",").split(",")
    return [part.strip() if isinstance(part, str) else part for part in as_list(value)]


def _as_text(value: Any) -> Any:
    if isinstance(value, bool | int | float | str):
        return readable(str(value))
    return value


Label = Annotated[str, BeforeValidator(_as_text)]
Labels = Annotated[list[Label], BeforeValidator(as_list)]
Names = Annotated[list[str], BeforeValidator(comma_separated), Field(min_length=1)]
RowNumbers = Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(comma_separated)]
Values = Annotated[list[Value], BeforeValidator(as_list), Field(min_length=1)]


class Settings(BaseModel):
    """A group of settings. An unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def descriptions(cls) -> dict[str, About]:
        """Each setting's description, by its key."""
        found = {}
        for key, field in cls.model_fields.items():
            for item in field.metadata:
                if isinstance(item, About):
                    found[key] = item
        return found


class Question(Settings):
    """The settings of one question, of any kind."""

    OWN_FILES: ClassVar[tuple[str, ...]] = ()
    """Keys that name files whose content goes into the paper. They must lie with the study file."""
    ASKS: ClassVar[About | None] = None
    """What such a question asks, by which the page offers it."""
    MAIN: ClassVar[tuple[str, ...]] = ("target", "features")
    """The settings that the page shows unfolded. `columns.KEY` is that rule of each feature."""

    kind: Annotated[
        str,
        About(
            "The kind of question. [default: predict]", "问题的类型。[默认：predict]", Flag("KIND")
        ),
    ] = "predict"
    name: Annotated[
        Label | None,
        About("Lets later tables and questions use its answer.", "供后面的表和问题引用其结果。"),
    ] = None
    number: Annotated[
        int | None,
        About(
            "Its number in the contest; one number is one chapter.", "赛题中的题号，同号为一章。"
        ),
    ] = Field(default=None, ge=1, le=99)
    title: Annotated[Text | None, About("The question's title.", "问题的标题。")] = None

    def inputs(self) -> list[Path]:
        """The files that the answer is made from."""
        return []

    def expressions_of_models(self) -> list[str]:
        """Those in which an earlier question's name stands for its model."""
        return []

    def tables_used(self) -> list[str]:
        """The names of the tables and earlier questions that it is made from."""
        return []


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with the set values of `changes`; tables are merged key by key."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = overlay(merged[key], value)
        elif value is not None:
            merged[key] = value
    return merged
