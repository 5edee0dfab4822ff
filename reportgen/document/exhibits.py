"""The template functions for tables, figures, equations, references and citations.

They write marked Markdown, which `numbering` later turns into numbered elements.
"""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from reportgen.document.edition import Edition
from reportgen.errors import InputError, choose, nearest, refusal
from reportgen.figures.charts import Chart
from reportgen.language.markdown import escape, outside_formulas, pipe_table
from reportgen.language.tables import Table

TEAM_CITATION = re.compile(r" ?(?<!\\)\[(?P<keys>@[^\[\]\n]+)\](?!\()")
MINUS = str.maketrans("−", "-")


def fenced(attributes: str, body: str = "") -> Markup:
    """A `:::` block of Markdown, whose attributes tell `numbering` what it holds."""
    return Markup(f"\n\n::: {{{attributes}}}\n{body}\n:::\n\n")


@dataclass
class Exhibits:
    """Writes the marks, and remembers what one paper shows, cites and refers to."""

    edition: Edition
    prefix: str = "q1"
    question: str = ""
    """Whose own section is being written, such as `q2`; empty in a shared section."""
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    cited: list[str] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    referred: dict[str, str] = field(default_factory=dict)
    """Each reference, with the template line that makes it."""
    team_works: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.formulas = self.edition.library.values("shared/formulas.toml")
        self.works = self.edition.library.values("shared/references.toml")

    def _key(self, kind: str, name: str) -> str:
        if not re.fullmatch(r"[\w-]+", name, re.ASCII):
            raise refusal(
                f"name “{name}” with letters, digits and - only",
                f"名称“{name}”只能含英文字母、数字和 -",
            )
        # A method is explained once, so its formulas belong to no one question.
        if kind == "eq" and name in self.formulas:
            return f"{kind}:{name}"
        return f"{kind}:{self.prefix}-{name}"

    def _define(self, kind: str, name: str) -> str:
        key = self._key(kind, name)
        if key in self.defined:
            raise refusal(f"“{name}” is shown twice", f"“{name}”重复出现")
        self.defined.add(key)
        return key

    def show_table(self, name: str, table: Table) -> Markup:
        """The marks of a numbered table, which is also kept for tables.xlsx."""
        key = self._define("tab", name)
        self.tables[key.removeprefix("tab:")] = table
        body = f"{escape(table.caption)}\n\n{pipe_table(table.header, table.rows)}"
        return fenced(f".table key={key}", body)

    def show_chart(self, name: str, chart: Chart, caption: str | None = None) -> Markup:
        """The marks of a numbered figure. Its chart is kept, to be drawn later."""
        key = self._define("fig", name)
        self.charts[key.removeprefix("fig:")] = chart
        return fenced(f".figure key={key}", escape(caption or chart.caption))

    def grid(self, rows: Sequence[Sequence[Any]]) -> Markup:
        """Rows of centred text without rules, caption or number."""
        return fenced(".grid", pipe_table(rows[0], rows[1:]))

    def equation(self, name: str, tex: str | None = None) -> Markup:
        """A numbered equation: an entry of shared/formulas.toml, or your own LaTeX."""
        source = tex or self.formulas[choose(name, self.formulas, "formula", "公式")]
        key = self._define("eq", name)
        one_line = " ".join(source.translate(MINUS).split())
        return fenced(f".equation key={key}", f"$${one_line}$$")

    def math(self, tex: str) -> Markup:
        """A formula inside a line or a table cell."""
        return Markup(f"${tex.translate(MINUS).strip()}$")

    def ref(self, target: str) -> Markup:
        """A live cross reference, such as `ref("tab:models")`, `ref("fig:roc")` or `ref("eq:gini")`."""
        kind, _, name = target.partition(":")
        key = self._key(choose(kind, ("tab", "fig", "eq"), "kind of reference", "引用类型"), name)
        self.referred.setdefault(key, _calling_template())
        return Markup(f"[]{{.ref key={key}}}")

    def cite(self, key: str) -> Markup:
        """A numbered citation of an entry of shared/references.toml."""
        if choose(key, self.works, "reference", "文献") not in self.cited:
            self.cited.append(key)
        return Markup(f"[]{{.cite key={key} number={self.cited.index(key) + 1}}}")

    def with_citations(self, markdown: str) -> str:
        """A team's Markdown, in which `[@key]` cites an entry of its .bib files or a built-in work."""

        def cited(found: re.Match[str]) -> str:
            return "".join(map(self._cite_for_team, re.findall(r"@([^\s;；,，]+)", found["keys"])))

        return outside_formulas(markdown, lambda prose: TEAM_CITATION.sub(cited, prose))

    def _cite_for_team(self, key: str) -> str:
        choose(
            key, [*self.team_works, *self.works], "work in your .bib files:", "文献（.bib 条目）"
        )
        if key not in self.team_works:
            return self.cite(key)
        # Their key may be a built-in work's too, or hold signs that LaTeX cannot take.
        own_key = f"own-{list(self.team_works).index(key) + 1}"
        self.works = self.works | {own_key: self.team_works[key]}
        return self.cite(own_key)

    def cited_works(self) -> list[dict[str, Any]]:
        """The works cited so far, in order."""
        return [self.works[key] | {"key": key} for key in self.cited]

    def bibliography(self, caller: Any) -> Markup:
        """`{% call(work) bibliography() %}` lists the cited works, each as the body formats it."""
        entries = []
        for work in self.cited_works():
            one_line = " ".join(caller(work).split())
            entries.append(f"[{one_line}]{{key={work['key']}}}")
        return fenced(".bibliography", "\n\n".join(entries))

    def styled(self, kind: str, caller: Any) -> Markup:
        """`{% call styled("title") %}` sets its body as the title; also "keywords"."""
        style = choose(kind, ("title", "keywords"), "paragraph style", "段落样式")
        return fenced(f".{style}", caller().strip())

    def optional(self, worth: int, caller: Any) -> Markup:
        """`{% call optional(2) %}` holds paragraphs or exhibits that make room in a paper that is too long.

        Those of worth 1 go first, and those of 5 last. No answer or weakness belongs in one.
        """
        text = caller()
        if not text.strip():
            return Markup()
        start = fenced(f".optional {self._passage(worth)}")
        return Markup(f"{start}{text}{fenced('.optional')}")

    def aside(self, worth: int, caller: Any) -> Markup:
        """The same for sentences inside a paragraph, which are left out and not moved."""
        text = caller().strip()
        if not text:
            return Markup()
        return Markup(f"[{text}]{{.aside {self._passage(worth)}}}\n")

    def _passage(self, worth: int) -> str:
        return f'worth={int(worth)} question="{self.question}"'

    def page_break(self) -> Markup:
        """Starts a new page."""
        return fenced(".pagebreak")

    def code(self, text: str, language: str = "") -> Markup:
        """A code listing, by default of Python."""
        # No run of backticks in the code may be long enough to close the fence.
        longest_run = max(map(len, re.findall("`+", text)), default=0)
        fence = "```" + "`" * longest_run
        name = re.sub(r"\W", "", language)
        return Markup(f"\n\n{fence}{name}\n{text.rstrip()}\n{fence}\n\n")

    def check_references(self) -> None:
        """Refuse a reference to something that the finished paper does not show."""
        for key, place in self.referred.items():
            if key not in self.defined:
                name = _as_written(key)
                hint = nearest(name, list(map(_as_written, self.defined)))
                raise InputError(f"{place}: ref(“{name}”) points at nothing in this paper. {hint}")


def _as_written(key: str) -> str:
    """A key without its question, as a template spells it: tab:models for tab:q1-models."""
    return re.sub(r":q\d+(p\d+)?-", ":", key)


def _calling_template() -> str:
    """The template line that is running, as `file, line N`."""
    frame = inspect.currentframe()
    while frame and "__jinja_template__" not in frame.f_globals:
        frame = frame.f_back
    if frame is None:
        return ""
    template = frame.f_globals["__jinja_template__"]
    return f"{template.filename}, line {template.get_corresponding_lineno(frame.f_lineno)}"
