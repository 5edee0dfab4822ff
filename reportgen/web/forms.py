"""Describes groups of settings as forms, so that a new kind needs no code in the page."""

import types
import typing
from typing import Annotated, Any, Literal

from reportgen.document.library import BUILT_IN, Library
from reportgen.errors import message_language, say
from reportgen.kinds import all_settings
from reportgen.settings.base import About, Settings
from reportgen.settings.rendering import Rendering
from reportgen.settings.steps import Steps

# The settings whose values the page can offer, because they name its files, tables or columns.
OFFERS = {"data": "file", "table": "table", "sheet": "sheet", "predict": "source"}
COLUMN_KEYS = ("targets", "on", "to", "by", "within", "order", "impute_by", "columns")


def all_forms() -> dict[str, Any]:
    """Those of a table, of the paper and of each kind, with the words for a column's type and use."""
    kinds = {}
    for name, settings in all_settings().items():
        asks = settings.ASKS or About(name, name)
        kinds[name] = {
            "asks": say(asks.english, asks.chinese),
            "main": settings.MAIN,
            "fields": fields_of(settings),
        }
    terms = Library().terms(message_language())
    paper = fields_of(Rendering)
    paper["lang"] |= {"type": "choice", "choices": ["zh", "en", "zh,en"]}
    styles = [path.parent.name for path in BUILT_IN.glob("styles/*/style.toml")]
    paper["style"] |= {"type": "choice", "choices": sorted(styles)}
    return {
        "kinds": kinds,
        "table": fields_of(Steps),
        "paper": paper,
        "terms": {key: terms[key] for key in ("types", "reasons")},
    }


def fields_of(settings: type[Settings]) -> dict[str, Any]:
    """Each setting's description, its default and the sort of control that it needs."""
    fields = {}
    for key, about in settings.descriptions().items():
        field = settings.model_fields[key]
        control = _control(field.annotation)
        metavar = about.flag.metavar if about.flag else None
        names_columns = metavar in ("COL", "COLS") or key in COLUMN_KEYS
        if key in OFFERS:
            control = {"type": OFFERS[key]}
        elif names_columns and control["type"] in ("text", "list"):
            is_list = control["type"] == "list"
            control = {"type": "columns" if is_list else "column"}
        default = field.default if isinstance(field.default, str | int | float) else None
        fields[key] = control | {"about": say(about.english, about.chinese), "default": default}
    return fields


def _options(annotation: Any) -> list[Any]:
    """The types that a value may have, but for None."""
    origin = typing.get_origin(annotation)
    if origin is Annotated:
        return _options(typing.get_args(annotation)[0])
    if origin in (typing.Union, types.UnionType):
        return [option for part in typing.get_args(annotation) for option in _options(part)]
    return [] if annotation is type(None) else [annotation]


def _control(annotation: Any) -> dict[str, Any]:
    options = _options(annotation)
    literals = [option for option in options if typing.get_origin(option) is Literal]
    choices = [choice for option in literals for choice in typing.get_args(option)]
    choices += [True, False] if bool in options else []
    others = [option for option in options if option not in literals and option is not bool]
    if not others:
        return {"type": "choice", "choices": choices}
    # A text that can be given for each language is edited as one text.
    if others[0] is str and not choices:
        return {"type": "text"}
    if len(others) > 1 or choices:
        return {"type": "value", "choices": choices}
    return _of_one_type(others[0])


def _of_one_type(annotation: Any) -> dict[str, Any]:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if annotation in (int, float):
        return {"type": "number"}
    if origin is dict:
        return {"type": "mapping", "item": _control(arguments[1])}
    if origin is list:
        item = _control(arguments[0])
        return {"type": "groups" if item["type"] == "group" else "list", "item": item}
    if isinstance(annotation, type) and issubclass(annotation, Settings):
        return {"type": "group", "fields": fields_of(annotation)}
    return {"type": "value", "choices": []}
