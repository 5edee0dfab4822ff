"""Renders the templates of one edition to Markdown, section by section and question by question."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from jinja2 import UndefinedError
from markupsafe import Markup

from reportgen.document.built_ins import built_in_chart, built_in_table
from reportgen.document.chapters import Chapters
from reportgen.document.edition import Edition
from reportgen.document.exhibits import Exhibits, fenced
from reportgen.document.filters import numbered, paragraphs_of
from reportgen.document.functions import (
    MANUSCRIPT_FUNCTIONS,
    common_globals,
    functions_of,
    public_methods,
)
from reportgen.document.merging import merged_lists
from reportgen.document.overview import overview_chart
from reportgen.document.sandbox import PYDANTIC_NAMES, MarkdownSandbox, check_blocks, located
from reportgen.document.sections import (
    LISTS,
    PARTS,
    SHARED_SECTIONS,
    default_sections,
    known_sections,
)
from reportgen.document.supporting import files_of, hand_in_names
from reportgen.document.team_text import TeamText, of_origin
from reportgen.document.team_works import read_works
from reportgen.errors import choose, refusal
from reportgen.file_names import checked_relative, file_within
from reportgen.kinds import kind_named
from reportgen.language.markdown import escape
from reportgen.language.tables import Table
from reportgen.results.document import Document

# The bold words that open a step of preparation.
STEP_LEAD = re.compile(r"\*\*(.+?)[.。]\*\*")


def compile_templates(edition: Edition, kind_names: Sequence[str]) -> None:
    """Compiling takes longer than rendering, and needs no results."""
    names = ["paper", "phrases", "checklist", *SHARED_SECTIONS]
    for kind in map(kind_named, kind_names):
        sections = (*kind.sections, "verdicts", "appraisals", "advice")
        names += [kind.section_folder + name for name in sections]
        names += [f"{kind.name}/{name}" for name in PARTS]
    environment = MarkdownSandbox(edition.library)
    with located(environment):
        for file in filter(None, map(edition.template, names)):
            environment.get_template(file)


class CurrentResults:
    """`r` in a template: the results of the question that is being written."""

    def __init__(self, manuscript: Manuscript) -> None:
        self._manuscript = manuscript

    def __getattr__(self, name: str) -> Any:
        return getattr(self._manuscript.words.answer, name)

    def __dir__(self) -> list[str]:
        return [name for name in dir(self._manuscript.words.answer) if name not in PYDANTIC_NAMES]


class Manuscript:
    """Its public methods, besides `write`, are functions of the templates."""

    def __init__(
        self,
        results: Document,
        edition: Edition,
        scripts: dict[str, str],
        text_folder: Path | None = None,
    ) -> None:
        self.results = results
        self.edition = edition
        bib_folders = [text_folder.parent, text_folder] if text_folder else []
        self.exhibits = Exhibits(edition, team_works=read_works(bib_folders))
        self.team_text = TeamText(text_folder, self.exhibits)
        self._explained: set[str] = set()
        self._chapters = Chapters(results, edition)
        self._told: list[tuple[Any, int]] = []
        self._symbols: dict[str, dict[str, str]] = {}
        self._section = ""
        self._built: dict[tuple[Any, ...], Any] = {}
        self._turn_to(0)
        self.environment = MarkdownSandbox(edition.library)
        self.environment.globals.update(self._globals(), scripts=scripts)

    def _globals(self) -> dict[str, Any]:
        kinds = [kind_named(answer.kind) for answer in self.results.questions]
        names = common_globals(self.exhibits)
        members = [member for answer in self.results.questions for member in answer.members]
        for kind in [*kinds, *(kind_named(member.kind) for member in members)]:
            for name in public_methods(kind.words):
                names[name] = self._of_current_words(name)
        return {
            **names,
            **functions_of(self, MANUSCRIPT_FUNCTIONS),
            "r": CurrentResults(self),
            "questions": self.results.questions,
            "versions": self.results.versions,
            "sections": self.edition.paper.sections or default_sections(kinds),
            "shared_sections": SHARED_SECTIONS,
        }

    def _of_current_words(self, name: str) -> Callable[..., Any]:
        # Not a partial, whose attributes would lead a template out of its sandbox.
        def call(*arguments: Any, **named: Any) -> Any:
            if not hasattr(self.words, name):
                raise refusal(
                    f"{name}() is not for a question of the kind “{self.kind.name}”; test r.kind",
                    f"{name}() 不适用于“{self.kind.name}”类型的问题，请先判断 r.kind",
                )
            return getattr(self.words, name)(*arguments, **named)

        return call

    def _turn_to(self, position: int, member: int | None = None) -> None:
        answer = self.results.questions[position]
        self._position = position
        self.exhibits.prefix = f"q{position + 1}"
        if member is not None:
            answer = answer.members[member]
            self.exhibits.prefix += f"p{member + 1}"
        self.kind = kind_named(answer.kind)
        self.words = self.edition.words(answer)

    def _template(self, name: str) -> Any:
        """None if there is no such file."""
        file = self.edition.template(name)
        if file is None:
            return None
        if self.edition.library.own and file_within(self.edition.library.own, file):
            check_blocks(self.environment, file)
        return self.environment.get_template(file)

    def _render(self, name: str) -> str:
        template = self._template(name)
        return template.render() if template else ""

    def _builtin(self, name: str) -> Any:
        names = [f"builtin/{language}/{name}.md.j2" for language in self.edition.lineage]
        return self.environment.select_template(names)

    def write(self, name: str = "paper", **variables: Any) -> str:
        """The Markdown of the paper, or of another document such as the checklist."""
        with located(self.environment):
            # The built-in sections need their phrases, whichever of them a team's own file has.
            phrases = vars(self._builtin("phrases").module) | vars(self._template("phrases").module)
            for macro, function in phrases.items():
                if not macro.startswith("_"):
                    self.environment.globals[macro] = function
            text = self._template(name).render(variables)
        self.exhibits.check_references()
        return text

    def section(self, name: str) -> Markup:
        """A section's text with the team's slot after it; nothing if its results do not exist."""
        choose(name, known_sections(self.edition), "section", "章节")
        is_shared = name in SHARED_SECTIONS
        demoted = 0
        if len(self.results.questions) > 1 and not is_shared:
            demoted = 2 if self.shares_chapter() else 1
        self._section = f"{self.exhibits.prefix}-{name}" if demoted else name
        self.exhibits.question = "" if is_shared else self.exhibits.prefix
        text = self._render(name if is_shared else self.kind.section_folder + name)
        if not text.strip():
            return Markup()
        rewritten = "" if name in LISTS else self.team_text.rewritten(self._section)
        start = fenced(f".section key={self._section} demote={demoted}")
        return Markup(f"{start}{text}{self.slot()}{rewritten}{fenced('.section')}")

    def part_of_kind(self, name: str) -> Markup:
        """What the current question's kind adds to a shared section, from LANG/KIND/NAME.md.j2."""
        text = self._render(f"{self.kind.name}/{checked_relative(name)}")
        return Markup(text.rstrip("\n"))

    def suggested_keywords(self) -> list[Markup]:
        """The lines of each kind's keywords.md.j2, for its first question. The kinds take turns."""
        before = self._position
        kinds = [answer.kind for answer in self.results.questions]
        of_kinds = []
        for kind in dict.fromkeys(kinds):
            self._turn_to(kinds.index(kind))
            of_kinds.append(filter(None, self.part_of_kind("keywords").splitlines()))
        self._turn_to(before)
        in_turns = chain.from_iterable(zip_longest(*of_kinds))
        return list(dict.fromkeys(filter(None, in_turns)))

    def has_workbook(self) -> bool:
        """Whether any question has computed tables or figures, whose numbers tables.xlsx holds."""
        kinds = [kind_named(answer.kind) for answer in self.results.questions]
        return any(kind.tables or kind.figures for kind in kinds)

    def symbol(self, tex: str, meaning: str) -> str:
        """Adds a symbol to the table of notation, with the first meaning that each kind gives it."""
        self._symbols.setdefault(tex, {}).setdefault(self.kind.name, meaning)
        return ""

    def symbols(self) -> list[list[str]]:
        """The rows of the table of notation."""
        semicolon = self.words.term("words.semicolon")
        return [
            [self.exhibits.math(tex), semicolon.join(dict.fromkeys(meanings.values()))]
            for tex, meanings in self._symbols.items()
        ]

    def slot(self, name: str | None = None) -> Markup:
        """The team's own Markdown from text/<lang>/<name>.md; by default this section's."""
        text = self.team_text.slot(checked_relative(name) if name else self._section)
        return self.by_team(text, paragraphs=True)

    def by_team(self, markdown: str, paragraphs: bool = False) -> Markup:
        """Markdown that is the team's own, and not stock text: whole `paragraphs`, or part of one."""
        text = self.team_text.added(str(markdown), self._section)
        return Markup(of_origin("team", text) if paragraphs else text)

    def moved_passages(self, heading: str) -> Markup:
        """The place for those of the current question's optional passages that had to make room."""
        return fenced(f".spare question={self.exhibits.prefix}", escape(heading))

    def overview(self) -> Markup:
        """The flow chart of how the attachments and the questions feed each other, `fig:overview`."""
        return self.exhibits.show_chart("overview", overview_chart(self._chapters))

    def hand_in_files(self) -> list[str]:
        """Which of answers.xlsx and run_all.py these results have."""
        return hand_in_names(self.results)

    def across_questions(self, caller: Any) -> Markup:
        """`{% call across_questions() %}` joins each question's numbered list into one.

        Items that begin with the same line are told once, with the questions that they are about.
        """
        lists = {}
        for position in self._chapters.positions:
            lists[position] = self._each([position], caller)
        return merged_lists(lists, self._chapters)

    def part_number(self) -> int:
        """The current question's place in its chapter, from 1."""
        return self._chapters.beside(self._position).index(self._position) + 1

    def _each(self, positions: Iterable[int], caller: Any) -> Markup:
        before = self._position
        parts = []
        for position in positions:
            self._turn_to(position)
            parts.append(caller())
        self._turn_to(before)
        return Markup("".join(parts))

    def each_question(self, caller: Any) -> Markup:
        """`{% call each_question() %}` repeats its body with `r` set to each question in turn."""
        return self._each(self._chapters.positions, caller)

    def each_chapter(self, caller: Any) -> Markup:
        """The same for the first question of each number."""
        return self._each(self._chapters.first_positions, caller)

    def each_part(self, caller: Any) -> Markup:
        """The same for the questions that have the current one's number."""
        return self._each(self._chapters.beside(self._position), caller)

    def as_member(self, member: int, caller: Any) -> Markup:
        """`{% call as_member(0) %}` gives its body with `r` set to the first of `r.members`."""
        self._turn_to(self._position, member)
        text = caller()
        self._turn_to(self._position)
        return Markup(text)

    def shares_chapter(self) -> bool:
        """Whether another question has the current one's number."""
        return len(self._chapters.beside(self._position)) > 1

    def question(self, name: str | None = None) -> str:
        """What the current or the named question is called, such as "Question 2" or "Question 2(1)".

        It is empty when there is only one.
        """
        names = [answer.name for answer in self.results.questions]
        return self._chapters.label(names.index(name) if name else self._position)

    def chapter(self) -> str:
        """The same without the part, such as "Question 2"."""
        return self._chapters.chapter_label(self._position)

    def chapter_title(self) -> str:
        """The team's title for the chapter; empty if it gave none, or one for each part."""
        return self._chapters.title(self._position)

    def told_in(self, topic: Any) -> str:
        """The question that first asked about this topic; empty if that is the current one."""
        for earlier, position in self._told:
            if earlier == topic:
                return "" if position == self._position else self._chapters.label(position)
        self._told.append((topic, self._position))
        return ""

    def untold(self, text: str, source: Any) -> Markup:
        """The paragraphs as a numbered list, after a line on those that were told of this source before."""
        paragraphs = paragraphs_of(text)
        fresh = []
        earlier: dict[str, list[str]] = {}
        for paragraph in paragraphs:
            lead = STEP_LEAD.match(paragraph)
            label = ""
            if lead:
                # Filtering is as before only if all the filters are.
                alike = [other for other in paragraphs if other.startswith(lead[0])]
                label = self.told_in((source.places, source.made, alike))
            if lead and label:
                earlier.setdefault(label, []).append(lead[1].lower())
            else:
                fresh.append(paragraph)
        as_before = []
        for label, leads in earlier.items():
            steps = self.words.term("words.comma").join(dict.fromkeys(leads))
            as_before.append(self.words.term("words.as_before", question=label, steps=steps))
        return Markup("\n".join([*as_before, "", numbered("\n\n".join(fresh))]))

    def question_key(self) -> str:
        """What sets the current question's labels apart from the others', such as `q2`."""
        return self.exhibits.prefix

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
        key = (self.exhibits.prefix, kind, name, most)
        if key not in self._built:
            words = self.edition.words(self.words.answer, capitals=True)
            if kind == "tab":
                self._built[key] = built_in_table(words, name, most)
            else:
                self._built[key] = built_in_chart(words, name)
        return self._built[key]

    def _nothing(self, name: str) -> Any:
        raise refusal(
            f"these results have nothing for “{name}”; test it first with has()",
            f"本次结果中没有“{name}”所需的内容，请先用 has() 判断",
        )

    def found(self, *codes: str) -> Any:
        """The evidence of the first of these findings that was made, or none."""
        known = self.words.values["findings"]
        finding = self.words.answer.finding(
            *(choose(code, known, "finding", "结论代码") for code in codes)
        )
        return finding and finding.evidence | {"code": finding.code}

    def _sentences(self, file: str, codes: Sequence[str]) -> Markup:
        evidence = self.found(*codes)
        if evidence is None:
            return Markup()
        file = self.kind.section_folder + file
        template = self._template(file)
        if template is None:
            return Markup()
        code = evidence["code"]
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
        """The current question's supporting files, by keys such as `reproduce` and `predictions`."""
        files = files_of(self.results.questions[self._position], self._position)
        return {key: file.name for key, file in files.items()}
