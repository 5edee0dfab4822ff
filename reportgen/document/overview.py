"""The flow chart of a whole study: attachments, the tables made of them, and the questions."""

from collections.abc import Hashable

from reportgen.document.chapters import Chapters
from reportgen.figures.charts import Chart
from reportgen.figures.diagrams import LINE_POINTS, Sketch, diagram_chart
from reportgen.kinds import kind_named
from reportgen.language.fonts import wrap
from reportgen.results.answer import TableAnswer
from reportgen.results.preparation import Preparation, Source

FONT_SIZE = 8.5
# In em, for questions and for tables. A long chain of boxes needs narrower ones.
BOX_WIDTHS = ((22, 9), (15, 7), (11, 6), (8, 5))
MOST_LINES = 4


def overview_chart(chapters: Chapters) -> Chart:
    """An arrow leads from each box to those that use its rows, its answer or its model."""
    for widths in BOX_WIDTHS:
        overview = _Overview(chapters, *widths)
        for position in chapters.positions:
            overview.question(position)
        diagram = overview.sketch.laid_out()
        if diagram.size[0] <= LINE_POINTS:
            break
    return diagram_chart(chapters.edition.terms.term("figures.overview"), diagram)


class _Overview:
    """Each method gives the position of a box, which it adds when it is first asked for."""

    def __init__(self, chapters: Chapters, question_width: int, table_width: int) -> None:
        self.question_width = question_width
        self.table_width = table_width
        self.chapters = chapters
        self.answers = chapters.results.questions
        self.terms = chapters.edition.terms
        self.sketch = Sketch(FONT_SIZE, sideways=True, has_elbows=False)
        self.unreadable: dict[str, dict[str, int]] = {"raw": {}, "made": {}}
        self.boxes: dict[Hashable, int] = {}

    def _box(self, key: Hashable, text: str, parents: list[int], shade: float = 0) -> int:
        if key not in self.boxes:
            self.boxes[key] = self.sketch.add(text, sorted(set(parents)), shade, strong=shade > 0)
        return self.boxes[key]

    def question(self, position: int) -> int:
        answer = self.answers[position]
        kind = kind_named(answer.kind)
        parents = [self.question(earlier) for earlier in kind.uses_models(answer)]
        if not parents and isinstance(answer, TableAnswer):
            parents = self._inputs(answer.data.preparation)
        words = self.chapters.edition.words(answer)
        title = str(words.question_title())
        label = self.chapters.label(position)
        lines = [self.terms.term("words.titled", question=label, title=title) if title else label]
        lines.append(kind.method(words))
        text = "\n".join(wrap(line, self.question_width, MOST_LINES) for line in lines if line)
        return self._box(("question", position), text, parents, shade=0.25)

    def _inputs(self, steps: Preparation) -> list[int]:
        return [box for source in steps.sources for box in self._source(source)]

    def _source(self, source: Source) -> list[int]:
        if source.made:
            return self._table(source.made)
        # Stacked sheets may be dozens, so the first stands for them all.
        name = self._readable(source.files[0].sheet_or_file, "raw")
        if len(source.parts) > 1:
            name = self.terms.term("words.among_tables", first=name, count=len(source.parts))
        made = [box for steps in source.made_from for box in self._table(steps)]
        return made or [
            self._box(tuple(source.places), wrap(name, self.table_width, MOST_LINES), [])
        ]

    def _table(self, steps: Preparation) -> list[int]:
        if steps.answer:
            return [self.question([answer.name for answer in self.answers].index(steps.name))]
        if steps.name is None:
            return self._inputs(steps)
        parents = self._inputs(steps)
        name = self._readable(self.terms.term("words.made_table", name=steps.name), "made")
        return [self._box(("table", steps.name), wrap(name, self.table_width, MOST_LINES), parents)]

    def _readable(self, name: str, sort: str) -> str:
        """An English paper numbers the tables whose names are Chinese."""
        if self.terms.readable(name):
            return name
        names = self.unreadable[sort]
        return self.terms.term(
            f"words.{sort}_number", number=names.setdefault(name, len(names) + 1)
        )
