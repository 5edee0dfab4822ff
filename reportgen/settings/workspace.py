"""What the questions of one study share while they are read."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from reportgen.settings.base import Question
from reportgen.settings.steps import Steps

T = TypeVar("T")


def source_key(source: Any) -> Hashable:
    """What tells one file or DataFrame from another."""
    if isinstance(source, str | Path):
        return Path(source).resolve()
    return id(source)


@dataclass
class Workspace:
    """A study's questions and named tables, with all that has been read or made so far."""

    questions: Sequence[Question] = ()
    tables: Mapping[str, Steps] = field(default_factory=dict)
    _remembered: dict[Hashable, Any] = field(default_factory=dict)
    _file_numbers: dict[Hashable, int] = field(default_factory=dict)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives. It is called only the first time that this key is asked for."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return self._remembered[key]

    def file_number(self, source: Any) -> int:
        """The study's files and DataFrames count from 0, in the order in which they are read."""
        return self._file_numbers.setdefault(source_key(source), len(self._file_numbers))
