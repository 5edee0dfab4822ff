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
from reportgen.language.markdown import escape, pipe_table
from reportgen.language.tables import Table

MINUS = str.maketrans("−", "-")


def fenced(attributes: str, body: str = "") -> Markup:
    return Markup(f"\n\n::: {{{attributes}}}\n{body}\n:::\n\n")


@dataclass
class Exhibits:
    edition: Edition
    prefix: str = "q1"
    charts: dict[str, Chart] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    cited: list[str] = field(default_factory=list)
    defined: set[str] = field(default_factory=set)
    referred: dict[str, str] = field(default_factory=dict)
    """Each reference, with the template line that makes it."""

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
        return (
            f"{kind}:{name}"
            if kind == "eq" and name in self.formulas
            else f"{kind}:{self.prefix}-{name}"
        )

    def _define(self, kind: str, name: str) -> str:
        key = self._key(kind, name)
        if key in self.defined:
            raise refusal(f"“{name}” is shown twice", f"“{name}”重复出现")
        self.defined.add(key)
        return key

    def show_table(self, name: str, table: Table) -> Markup:
        key = self._define("tab", name)
        self.tables[key.removeprefix("tab:")] = table
        return fenced(
            f".table key={key}",
            f"{escape(table.caption)}\n\n{pipe_table(table.header, table.rows)}",
        )

    def show_chart(self, name: str, chart: Chart, caption: str | None = None) -> Markup:
        key = self._define("fig", name)
        self.charts[key.removeprefix("fig:")] = chart
        return fenced(f".figure key={key}", escape(caption or chart.caption))

    def grid(self, rows: Sequence[Sequence[Any]]) -> Markup:
        """Rows of centred text without rules, caption or number."""
        return fenced(".grid", pipe_table(rows[0], rows[1:]))

    def equation(self, name: str, tex: str | None = None) -> Markup:
        """A numbered equation: an entry of shared/formulas.toml, or your own LaTeX."""
        source = tex or self.formulas[choose(name, self.formulas, "formula", "公式")]
        return fenced(
            f".equation key={self._define('eq', name)}",
            f"$${' '.join(source.translate(MINUS).split())}$$",
        )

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

    def cited_works(self) -> list[dict[str, Any]]:
        """The works cited so far, in order."""
        return [self.works[key] | {"key": key} for key in self.cited]

    def bibliography(self, caller: Any) -> Markup:
        """`{% call(work) bibliography() %}` lists the cited works, each as the body formats it."""
        entries = (
            f"[{' '.join(caller(work).split())}]{{key={work['key']}}}"
            for work in self.cited_works()
        )
        return fenced(".bibliography", "\n\n".join(entries))

    def styled(self, kind: str, caller: Any) -> Markup:
        """`{% call styled("title") %}` sets its body as the title; also "keywords"."""
        return fenced(
            f".{choose(kind, ('title', 'keywords'), 'paragraph style', '段落样式')}",
            caller().strip(),
        )

    def page_break(self) -> Markup:
        """Starts a new page."""
        return fenced(".pagebreak")

    def code(self, text: str) -> Markup:
        """A code listing."""
        fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
        return Markup(f"\n\n{fence}\n{text.rstrip()}\n{fence}\n\n")

    def check_references(self) -> None:
        for key, place in self.referred.items():
            if key not in self.defined:
                name, *known = (re.sub(r":q\d+-", ":", own) for own in (key, *self.defined))
                raise InputError(
                    f"{place}: ref(“{name}”) points at nothing in this paper. {nearest(name, known)}"
                )


def _calling_template() -> str:
    frame = inspect.currentframe()
    while frame and "__jinja_template__" not in frame.f_globals:
        frame = frame.f_back
    if frame is None:
        return ""
    template = frame.f_globals["__jinja_template__"]
    return f"{template.filename}, line {template.get_corresponding_lineno(frame.f_lineno)}"
