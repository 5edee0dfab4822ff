"""The kinds of question. Each is one folder here, and one per language in templates/.

Nothing outside this package asks which kind it has: it calls the methods in `protocol.py`.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.errors import choose
from reportgen.settings.base import Question

if TYPE_CHECKING:
    from reportgen.kinds.protocol import AnyKind

# Each folder has a kind.py, which holds its KIND, and a settings.py, which holds its SETTINGS.
BUILT_IN = ("predict", "relate", "regress", "cluster", "rank", "forecast", "optimize", "text")
DEFAULT_KIND = BUILT_IN[0]
# Nobody asks for these: a question of another kind becomes one by its settings.
IMPLIED = ("predict_each",)
_added: dict[str, AnyKind] = {}


def register(kind: AnyKind) -> None:
    """Add a kind that lives outside this package. Call it when the kind's module is imported."""
    _added[kind.name] = kind


def kind_named(name: str) -> AnyKind:
    """The kind, or a refusal that offers the nearest name."""
    if name not in IMPLIED:
        choose(name, [*BUILT_IN, *_added], "kind", "问题类型")
    if name in _added:
        return _added[name]
    return importlib.import_module(f"reportgen.kinds.{name}.kind").KIND


def all_kinds() -> list[AnyKind]:
    """The built-in kinds, then those that were registered."""
    return [kind_named(name) for name in (*BUILT_IN, *IMPLIED, *_added)]


def all_settings() -> dict[str, type[Question]]:
    """Each kind's settings. Unlike the kinds themselves, these take no time to import."""
    found = {}
    for name in BUILT_IN:
        found[name] = importlib.import_module(f"reportgen.kinds.{name}.settings").SETTINGS
    return found | {name: kind.settings for name, kind in _added.items()}


def added_templates() -> list[Path]:
    """The template folders of the kinds that live outside this package."""
    return [kind.templates for kind in _added.values() if kind.templates]
