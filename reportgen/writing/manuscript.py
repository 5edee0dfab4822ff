"""Renders the templates of one edition to Markdown, section by section and question by question."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jinja2 import UndefinedError
from markupsafe import Markup

from reportgen.errors import choose, refusal
from reportgen.figures import FIGURES
from reportgen.file_names import checked_relative, file_within
from reportgen.results import cutoffs
from reportgen.results.document import Document
from reportgen.templating import SUFFIX
from reportgen.wording.words import Words
from reportgen.writing.edition import Edition
from reportgen.writing.exhibits import Exhibits, fenced
from reportgen.writing.own_text import read_own_text
from reportgen.writing.sandbox import PYDANTIC_NAMES, MarkdownSandbox, check_blocks, located
from reportgen.writing.scripts import script_names
from reportgen.writing.tables import TABLES, Table, built_in_table

SECTIONS = (
    *("abstract", "problem", "assumptions", "data", "method", "tuning", "evaluation", "importance"),
    *("rules", "dependence", "predictions", "sensitivity", "discussion", "references", "appendix"),
)
SHARED_SECTIONS = ("abstract", "problem", "assumptions", "discussion", "references", "appendix")
NOT_SECTIONS = ("paper", "phrases", "verdicts", "appraisals", "advice", "checklist", "batch")

NUMBER_FUNCTIONS = ("number", "fixed", "percent", "exact", "p_value")
TERM_FUNCTIONS = ("term", "own", "listing", "quote", "readable", "parameter", "setting")
WORD_FUNCTIONS = (
    *(
        "name",
        "names",
        "plain_name",
        "titled",
        "expression",
        "level",
        "label",
        "outcome",
        "noun",
        "counted",
        "value",
    ),
    *(
        "amount",
        "response",
        "model",
        "metric",
        "score",
        "held",
        "condition",
        "conditions",
        "disturbance",
        "best_at",
        "gap",
        "between",
        "change",
        "worked_split",
    ),
)
EXHIBIT_FUNCTIONS = (
    *(
        "equation",
        "math",
        "ref",
        "cite",
        "cited_works",
        "bibliography",
        "grid",
        "styled",
        "page_break",
        "code",
    ),
)
OWN_FUNCTIONS = (
    *("table", "figure", "has", "found", "verdict", "appraisal", "advice", "section", "slot"),
    *("each_question", "question", "first_time", "script_names"),
)


def functions_of(owner: object, names: Sequence[str]) -> dict[str, Callable[..., Any]]:
    return {name: getattr(owner, name) for name in names}


def common_globals(exhibits: Exhibits) -> dict[str, Any]:
    """What any prose template can use, the batch summary included."""
    edition = exhibits.edition
    return {
        **functions_of(edition.terms.numbers, NUMBER_FUNCTIONS),
        **functions_of(edition.terms, TERM_FUNCTIONS),
        **functions_of(exhibits, EXHIBIT_FUNCTIONS),
        "paper": edition.paper,
        "style": edition.style,
        "terms": edition.terms.values,
        "full": edition.full,
        "cutoffs": {name.lower(): value for name, value in vars(cutoffs).items() if name.isupper()},
    }


def known_sections(edition: Edition) -> list[str]:
    folders = (root / language for root in edition.library.folders for language in edition.lineage)
    names = {
        path.name.removesuffix(SUFFIX) for folder in folders for path in folder.glob(f"*{SUFFIX}")
    }
    return sorted(names - set(NOT_SECTIONS))


def compile_templates(edition: Edition) -> None:
    """Compiling takes longer than rendering, and needs no results."""
    environment = MarkdownSandbox(edition.library)
    with located(environment):
        for name in (*(edition.paper.sections or SECTIONS), *NOT_SECTIONS):
            if name != "batch":
                environment.get_template(str(edition.template(name)))


class CurrentResults:
    """`r` in a template: the results of the question that is being written."""

    def __init__(self, manuscript: "Manuscript") -> None:
        self._manuscript = manuscript

    def __getattr__(self, name: str) -> Any:
        return getattr(self._manuscript.words.analysis, name)

    def __dir__(self) -> list[str]:
        return [name for name in dir(self._manuscript.words.analysis) if name not in PYDANTIC_NAMES]


class Manuscript:
    def __init__(
        self,
        results: Document,
        edition: Edition,
        scripts: dict[str, str],
        text_folder: Path | None = None,
    ) -> None:
        self.results, self.edition, self.text_folder = results, edition, text_folder
        self.exhibits = Exhibits(edition)
        self.slots: list[str] = []
        self.from_team: Counter[str] = Counter()
        self._explained: set[str] = set()
        self._section = ""
        self._built: dict[tuple[Any, ...], Any] = {}
        self._turn_to(0)
        self.environment = MarkdownSandbox(edition.library)
        self.environment.globals.update(self._globals(), scripts=scripts)

    def _globals(self) -> dict[str, Any]:
        def of_current_question(name: str) -> Callable[..., Any]:
            return lambda *arguments, **named: getattr(self.words, name)(*arguments, **named)

        return {
            **common_globals(self.exhibits),
            **{name: of_current_question(name) for name in WORD_FUNCTIONS},
            **functions_of(self, OWN_FUNCTIONS),
            "r": CurrentResults(self),
            "questions": self.results.questions,
            "versions": self.results.versions,
            "sections": self.edition.paper.sections or list(SECTIONS),
            "shared_sections": SHARED_SECTIONS,
        }

    def _turn_to(self, at: int) -> None:
        self._at, self.exhibits.prefix = at, f"q{at + 1}"
        self.words: Words = self.edition.words(self.results.questions[at])

    def _template(self, name: str) -> Any:
        file = str(self.edition.template(name))
        if self.edition.library.own and file_within(self.edition.library.own, file):
            check_blocks(self.environment, file)
        return self.environment.get_template(file)

    def _builtin(self, name: str) -> Any:
        names = [f"builtin/{language}/{name}.md.j2" for language in self.edition.lineage]
        return self.environment.select_template(names)

    def write(self, name: str = "paper", **variables: Any) -> str:
        with located(self.environment):
            # The built-in sections need their phrases, whichever of them a team's own file has.
            phrases = vars(self._builtin("phrases").module) | vars(self._template("phrases").module)
            self.environment.globals.update(
                {k: v for k, v in phrases.items() if not k.startswith("_")}
            )
            text = self._template(name).render(variables)
        self.exhibits.check_references()
        return text

    def section(self, name: str) -> Markup:
        """A section's text with the team's slot after it; nothing if its results do not exist."""
        demoted = len(self.results.questions) > 1 and name not in SHARED_SECTIONS
        self._section = f"{self.exhibits.prefix}-{name}" if demoted else name
        text = self._template(
            choose(name, known_sections(self.edition), "section", "章节")
        ).render()
        if not text.strip():
            return Markup()
        start = fenced(f".section key={self._section} demote={int(demoted)}")
        return Markup(f"{start}{text}{self.slot()}{fenced('.section')}")

    def slot(self, name: str | None = None) -> Markup:
        """The team's own Markdown from text/<lang>/<name>.md; by default this section's."""
        name = checked_relative(name) if name else self._section
        if name in self.slots:
            return Markup()
        self.slots.append(name)
        path = self.text_folder and file_within(self.text_folder, f"{name}.md")
        text = read_own_text(path) if path else ""
        self.from_team[self._section] += len(re.sub(r"\s", "", text))
        return Markup(f"\n\n{text}\n\n" if text else "")

    def each_question(self, caller: Any) -> Markup:
        """`{% call each_question() %}` repeats its body with `r` set to each question in turn."""
        before, parts = self._at, []
        for at in range(len(self.results.questions)):
            self._turn_to(at)
            parts.append(caller())
        self._turn_to(before)
        return Markup("".join(parts))

    def question(self) -> str:
        """The current question's name, such as "Question 2"; empty when there is only one."""
        if len(self.results.questions) == 1:
            return ""
        numerals = self.edition.terms.values["numerals"]
        return self.words.term(
            "words.question",
            number=numerals[self._at] if self._at < len(numerals) else self._at + 1,
        )

    def first_time(self, topic: str) -> bool:
        """True only the first time that it is asked about a topic, so a method is explained once."""
        fresh = topic not in self._explained
        self._explained.add(topic)
        return fresh

    def table(
        self,
        name: str,
        caption: str | None = None,
        header: Sequence[Any] | None = None,
        rows: Sequence[Sequence[Any]] = (),
        most: int | None = None,
    ) -> Markup:
        """A numbered three-line table: a built-in one, cut to `most` rows, or your own rows."""
        if header is not None:
            return self.exhibits.show_table(
                name, Table(caption or name, list(header), list(map(list, rows)))
            )
        table = self._built_in("tab", name, most) or self._nothing(name)
        return self.exhibits.show_table(
            name, Table(caption or table.caption, table.header, table.rows)
        )

    def figure(self, name: str, caption: str | None = None) -> Markup:
        """A numbered built-in figure."""
        return self.exhibits.show_chart(
            name, self._built_in("fig", name) or self._nothing(name), caption
        )

    def has(self, target: str) -> bool:
        """Whether these results can fill a built-in table or figure, such as `has("fig:roc")`."""
        kind, _, name = target.partition(":")
        return self._built_in(kind, name) is not None

    def _built_in(self, kind: str, name: str, most: int | None = None) -> Any:
        key = (self._at, kind, name, most)
        if key not in self._built:
            self._built[key] = self._build(kind, name, most)
        return self._built[key]

    def _build(self, kind: str, name: str, most: int | None) -> Any:
        """The second tree's drawing and rules are `tree-2` and `rules-2`."""
        base, _, number = name.partition("-")
        which = [int(number) - 1] if number else []
        words = self.edition.words(self.words.analysis, capitals=True)
        if kind == "tab":
            base = base.removeprefix("all_")
            return built_in_table(words, choose(base, TABLES, "table", "表格"), most, *which)
        return FIGURES[choose(base, FIGURES, "figure", "图")](words, *which)

    def _nothing(self, name: str) -> Any:
        raise refusal(
            f"these results have nothing for “{name}”; test it first with has()",
            f"本次结果中没有“{name}”所需的内容，请先用 has() 判断",
        )

    def found(self, *codes: str) -> Any:
        """The evidence of the first of these findings that was made, or none."""
        known = self.edition.terms.values["findings"]
        finding = self.words.analysis.finding(
            *(choose(code, known, "finding", "结论代码") for code in codes)
        )
        return finding and finding.evidence | {"code": finding.code}

    def _sentences(self, file: str, codes: Sequence[str]) -> Markup:
        evidence = self.found(*codes)
        if evidence is None:
            return Markup()
        template, code = self._template(file), evidence["code"]
        try:
            return Markup(template.render(e=evidence, part=code).strip())
        except UndefinedError:
            if code in template.blocks:
                raise
            # A team's own file need not have a block for every finding.
            return Markup(self._builtin(file).render(e=evidence, part=code).strip())

    def verdict(self, *codes: str) -> Markup:
        """The sentences of verdicts.md.j2 for the first of these findings that was made."""
        return self._sentences("verdicts", codes)

    def appraisal(self, code: str) -> Markup:
        """What a finding means for the model's worth, from appraisals.md.j2."""
        return self._sentences("appraisals", [code])

    def advice(self, code: str) -> Markup:
        """What to do about a finding, from advice.md.j2."""
        return self._sentences("advice", [code])

    def script_names(self) -> dict[str, str]:
        """The current question's supporting files: `reproduce`, `rules`, `predictions`."""
        return script_names(self.words.analysis, self._at)
