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


@dataclass(frozen=True)
class Edition:
    library: Library
    terms: Terms
    style: dict[str, Any]
    paper: Paper
    lineage: list[str]
    _terms_by_kind: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, library: Library, language: str, paper: Paper) -> "Edition":
        values = library.terms(language)
        wanted = paper.style.get(language) if isinstance(paper.style, dict) else paper.style
        style = library.style(wanted or values["style"])
        terms = Terms(language, values, Numbers(**style["numbers"]))
        return cls(library, terms, style, paper, library.lineage(language))

    @property
    def language(self) -> str:
        return self.terms.language

    @property
    def full(self) -> bool:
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
        names = (f"{language}/{name}{SUFFIX}" for language in self.lineage)
        return next((own for own in names if self.library.find(own)), None)

    def style_file(self, name: str) -> str | None:
        """A shell or a reference document: the style's own, else the one that all styles share."""
        names = (f"styles/{self.style['name']}/{name}", f"styles/{name}")
        return next((own for own in names if self.library.find(own)), None)

    def font(self, role: str) -> Path:
        name = self.style["fonts"].get(role)
        path = self.library.find(name) if name else BUNDLED[role]
        if path is None:
            raise refusal(
                f"The font file {name} is not in the template folder.",
                f"模板文件夹中没有字体文件 {name}。",
            )
        return path

    @property
    def look(self) -> Look:
        own = self.style["figures"]
        return Look(
            self.font("sans"), own["font_size"], own["dpi"], tuple(self.style["colours"]["palette"])
        )

    @property
    def line_points(self) -> float:
        page = self.style["page"]
        return (page["width"] - page["left"] - page["right"]) * 72 / 25.4
