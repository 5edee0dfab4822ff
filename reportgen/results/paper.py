"""The settings of a paper that are stored with its results."""

from typing import Literal

from reportgen.results.record import Record, Text


class Paper(Record):
    """What the team says about its paper."""

    lang: list[str] = ["zh"]
    style: Text | None = None
    length: Literal["brief", "full"] | None = None
    sections: list[str] | None = None
    title: Text | None = None
    keywords: list[str] | dict[str, list[str]] | None = None
    team: str | None = None
    problem: str | None = None
    """The letter of the contest problem."""
    background: Text | None = None
