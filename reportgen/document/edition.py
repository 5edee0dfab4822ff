"""One language's version of a paper: its terms, its style and its length."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.document.library import SUFFIX, Library
from reportgen.errors import refusal
from reportgen.figures.look import Look
from reportgen.kinds import kind_named
from reportgen.language.fonts import BUNDLED
from reportgen.language.numbers import Numbers
from reportgen.language.terms import Terms
from reportgen.results.answer import Answer
from reportgen.results.paper import Paper

POINTS_PER_INCH = 72
MILLIMETRES_PER_INCH = 25.4


def in_points(millimetres: float) -> float:
    """A style gives the page in millimetres, and type is measured in points."""
    return millimetres * POINTS_PER_INCH / MILLIMETRES_PER_INCH


@dataclass(frozen=True)
class Edition:
    """All that decides how a paper reads and looks in one language, apart from the results."""

    library: Library
    terms: Terms
    style: dict[str, Any]
    paper: Paper
    lineage: list[str]
    """The language, then the one whose files stand in for those that it lacks."""
    _terms_by_kind: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, library: Library, language: str, paper: Paper) -> Edition:
        """The edition in the style that the paper asks for, or else in the language's usual one."""
        values = library.terms(language)
        wanted = paper.style.get(language) if isinstance(paper.style, dict) else paper.style
        style = library.style(wanted or values["style"])
        terms = Terms(language, values, Numbers(**style["numbers"]))
        return cls(library, terms, style, paper, library.lineage(language))

    @property
    def language(self) -> str:
        """The language's code, such as `zh`."""
        return self.terms.language

    @property
    def full(self) -> bool:
        """Whether the paper is of full length. The style decides unless the user has."""
        return (self.paper.length or self.style["length"]) == "full"

    def words(self, answer: Answer, capitals: bool = False) -> Any:
        """The words of the answer's kind, in this language."""
        if answer.kind not in self._terms_by_kind:
            self._terms_by_kind[answer.kind] = self.library.terms(self.language, answer.kind)
        values = self._terms_by_kind[answer.kind]
        words = kind_named(answer.kind).words
        return words(self.language, values, self.terms.numbers, answer, capitals=capitals)

    def template(self, name: str) -> str | None:
        """The file behind a section or another prose template."""
        return self._first_found([f"{language}/{name}{SUFFIX}" for language in self.lineage])

    def style_file(self, name: str) -> str | None:
        """A shell or a reference document: the style's own, else the one that all styles share."""
        return self._first_found([f"styles/{self.style['name']}/{name}", f"styles/{name}"])

    def _first_found(self, names: list[str]) -> str | None:
        for name in names:
            if self.library.find(name):
                return name
        return None

    def font(self, role: str) -> Path:
        """The font file for a role such as `serif`: the style's, or else the bundled one."""
        name = self.style["fonts"].get(role)
        if not name:
            return BUNDLED[role]
        path = self.library.find(name)
        if path is None:
            raise refusal(
                f"The font file {name} is not in the template folder.",
                f"模板文件夹中没有字体文件 {name}。",
            )
        return path

    @property
    def look(self) -> Look:
        """The font, sizes and colours in which figures are drawn."""
        figures = self.style["figures"]
        palette = tuple(self.style["colours"]["palette"])
        return Look(self.font("sans"), figures["font_size"], figures["dpi"], palette)

    @property
    def line_points(self) -> float:
        """The width of a line of text, in points."""
        page = self.style["page"]
        millimetres = page["width"] - page["left"] - page["right"]
        return in_points(millimetres)
