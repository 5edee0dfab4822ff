"""The settings of a paper that are stored with its results."""

from typing import Annotated, Literal

from pydantic import Field

from reportgen.results.record import Record, Text

FORMATS = ("md", "tex", "pdf", "docx")


class Paper(Record):
    """What the team says about its paper."""

    lang: list[str] = ["zh"]
    formats: list[str] = list(FORMATS)
    pdf_engine: Literal["auto", "weasyprint", "typst"] = "auto"
    heading_level: Annotated[int, Field(ge=1, le=3)] = 1
    style: Text | None = None
    length: Literal["brief", "full"] | None = None
    pages: Annotated[int, Field(ge=1)] | None = None
    """The most pages that it should take, as its style counts them."""
    sections: list[str] | None = None
    title: Text | None = None
    keywords: list[str] | dict[str, list[str]] | None = None
    team: str | None = None
    problem: str | None = None
    """The letter of the contest problem."""
    background: Text | None = None
