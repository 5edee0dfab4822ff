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
