"""What the questions of one study share while they are read."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.settings.base import Question
from reportgen.settings.columns import ColumnRule
from reportgen.settings.steps import Steps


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
    shared_rules: Mapping[str, ColumnRule] = field(default_factory=dict)
    """The study's own [columns], where it has several questions or tables."""
    seen_columns: set[str] = field(default_factory=set)
    models: dict[str, Any] = field(default_factory=dict)
    """The `RowModel` of each answered question that a later one asks."""
    _remembered: dict[Hashable, Any] = field(default_factory=dict)
    _file_numbers: dict[Hashable, int] = field(default_factory=dict)

    def once[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` gives. It is called only the first time that this key is asked for."""
        if key not in self._remembered:
            self._remembered[key] = make()
        return self._remembered[key]

    @property
    def named_questions(self) -> dict[str, Question]:
        """The questions that have a name."""
        return {question.name: question for question in self.questions if question.name}

    def answers_behind(self, user: Question | Steps) -> set[str]:
        """The names of the questions that must be answered before this can be made."""
        used = user.tables_used()
        to_predict = getattr(user, "predict", None)
        if isinstance(to_predict, str | Path) and Path(to_predict).name in self.tables:
            used.append(Path(to_predict).name)
        names = set()
        for name in used:
            if name in self.tables:
                names |= self.answers_behind(self.tables[name])
            elif name in self.named_questions:
                names.add(name)
        return names

    @property
    def used_answers(self) -> set[str]:
        """The names of the questions whose rows some table or question takes."""
        users: list[Question | Steps] = [*self.questions, *self.tables.values()]
        return {name for user in users for name in self.answers_behind(user)}

    def models_behind(self, question: Question) -> list[str]:
        """The names of the questions whose models this one asks."""
        text = " ".join(question.expressions_of_models())
        return [
            name
            for name in self.named_questions
            if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        ]

    @property
    def used_models(self) -> set[str]:
        """The same for all questions."""
        return {name for question in self.questions for name in self.models_behind(question)}

    def file_number(self, source: Any) -> int:
        """The study's files and DataFrames count from 0, in the order in which they are read."""
        return self._file_numbers.setdefault(source_key(source), len(self._file_numbers))
