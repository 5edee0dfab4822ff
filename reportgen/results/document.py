"""The results of a whole study."""

from pydantic import Field, SerializeAsAny

from reportgen.results.answer import Answer
from reportgen.results.paper import Paper
from reportgen.results.record import Record

SCHEMA_VERSION = 2


class Document(Record):
    """An answer per question, and the settings of their paper."""

    schema_version: int = SCHEMA_VERSION
    versions: dict[str, str]
    paper: Paper = Paper()
    questions: list[SerializeAsAny[Answer]] = Field(min_length=1)

    @property
    def chapters(self) -> dict[int, list[int]]:
        """The questions' positions by their number, in the paper's order.

        A question without a number takes the next that is free after the one before it.
        """
        stated = {answer.number for answer in self.questions}
        chapters: dict[int, list[int]] = {}
        number = 0
        for position, answer in enumerate(self.questions):
            if answer.number is not None:
                number = answer.number
            else:
                number += 1
                while number in stated or number in chapters:
                    number += 1
            chapters.setdefault(number, []).append(position)
        return dict(sorted(chapters.items()))
