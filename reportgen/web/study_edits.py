"""Changes single settings of a study file, and keeps its comments and its layout."""

import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.container import OutOfOrderTableProxy
from tomlkit.items import AoT, Table

from reportgen.errors import refusal

Key = str | int


def edited(text: str, path: Sequence[Key], value: Any) -> str:
    """The file with the setting at this path set. None removes it; the index after a list's end adds."""
    document = tomlkit.parse(text)
    expected = tomllib.loads(text)
    _put(document, path, value, as_toml=True)
    _put(expected, path, value, as_toml=False)
    result = tomlkit.dumps(document)
    if _read(result) != _without_empty(expected):
        raise refusal(
            "The page cannot change this setting without disturbing others. Edit study.toml by hand.",
            "页面无法在不影响其他设置的前提下作此修改，请直接编辑 study.toml。",
        )
    return result


def _read(text: str) -> Any:
    try:
        return _without_empty(tomllib.loads(text))
    except tomllib.TOMLDecodeError:
        return None


def _without_empty(value: Any) -> Any:
    """An empty table or list may or may not be written."""
    if isinstance(value, list):
        return list(map(_without_empty, value))
    if not isinstance(value, dict):
        return value
    items = {key: _without_empty(item) for key, item in value.items()}
    return {key: item for key, item in items.items() if item not in ({}, [])}


def _put(holder: Any, path: Sequence[Key], value: Any, as_toml: bool) -> None:
    key, *rest = path
    exists = key < len(holder) if isinstance(key, int) else key in holder
    if exists and rest:
        _put(holder[key], rest, value, as_toml)
        # What is left empty goes too, but for an entry of a list, such as a question.
        if not holder[key] and isinstance(key, str):
            del holder[key]
    elif value is None:
        if exists:
            del holder[key]
    else:
        for inner in reversed(rest):
            value = [value] if isinstance(inner, int) else {inner: value}
        is_section = isinstance(holder, tomlkit.TOMLDocument | AoT) or _holds_sections(holder)
        item = _item(value, key, is_section) if as_toml else value
        if exists or isinstance(key, str):
            holder[key] = item
        else:
            holder.append(item)


def _holds_sections(holder: Any) -> bool:
    """As [tables] holds [tables.NAME]."""
    return isinstance(holder, OutOfOrderTableProxy) or (
        isinstance(holder, Table) and holder.is_super_table()
    )


def _item(value: Any, key: Key, is_section: bool) -> Any:
    """Questions and tables get headings of their own, and what lies inside them stays on one line."""
    if is_section and isinstance(value, dict):
        has_names = key in ("tables", "columns") and all(
            isinstance(item, dict) for item in value.values()
        )
        table = tomlkit.table(is_super_table=has_names)
        for name, item in value.items():
            table[name] = _item(item, name, has_names)
        if isinstance(key, int):
            table.add(tomlkit.nl())
        return table
    if is_section and key == "questions":
        return AoT([_item(question, 0, True) for question in value])
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        inline.update({name: _item(item, name, False) for name, item in value.items()})
        return inline
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_item(item, 0, False) for item in value)
        return array
    return value
