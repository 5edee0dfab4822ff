"""The Python interface."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import pipeline, storage
from reportgen.document.built_ins import all_charts, all_tables
from reportgen.document.edition import Edition
from reportgen.document.library import Library
from reportgen.document.supporting import files_of
from reportgen.errors import OutputError, message_language
from reportgen.export.publishing import Written
from reportgen.export.sheets import cell_value
from reportgen.kinds import kind_named
from reportgen.kinds.protocol import Sheet
from reportgen.results.answer import Answer
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.settings.rendering import Rendering
from reportgen.study import make_study, validated

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Results(Document):
    """The contents of results.json as attributes, with ways to save and show them."""

    def __getattr__(self, name: str) -> Any:
        """As in the file, the first question's keys stand at the top level."""
        if name.startswith("_") or name == "questions":
            raise AttributeError(name)
        return getattr(self.questions[0], name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *dir(self.questions[0])]

    @property
    def other_questions(self) -> list[Answer]:
        """The second and later questions' answers."""
        return self.questions[1:]

    def save(self, folder: str | Path) -> Path:
        """Write results.json, and the answer files if there are any."""
        pipeline.save(self, Path(folder))
        return Path(folder) / storage.FILE_NAME

    def _edition(self, lang: str | None) -> Edition:
        return Edition.of(Library(), lang or self.paper.lang[0], Paper())

    def tables(self, lang: str | None = None, question: int = 1) -> dict[str, pd.DataFrame]:
        """Every table of the paper in full, by name. Single numbers are not rounded."""
        import pandas as pd

        answer = self.questions[question - 1]
        frames = {}
        for name, table in all_tables(self._edition(lang).words(answer, capitals=True)).items():
            cells = [list(map(cell_value, row)) for row in table.rows]
            frames[name] = pd.DataFrame(cells, columns=table.header)
        for name, file in files_of(answer, question - 1).items():
            if isinstance(file, Sheet):
                header, *rows = file.rows()
                frames[name] = pd.DataFrame(rows, columns=header)
        return frames

    def figures(self, lang: str | None = None, question: int = 1) -> dict[str, Figure]:
        """Every figure of the paper, by name."""
        from reportgen.figures.painter import paint

        edition = self._edition(lang)
        charts = all_charts(edition.words(self.questions[question - 1], capitals=True))
        return {name: paint(chart, edition.look) for name, chart in charts.items()}

    def __repr__(self) -> str:
        edition = self._edition(message_language())
        parts = []
        for answer in self.questions:
            headline = kind_named(answer.kind).headline(edition.words(answer))
            parts.append(f"for {headline.subject or headline.task!r}: {headline.answer}")
        return f"<Results {' And '.join(parts)}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        edition = self._edition(message_language())
        return "".join(_as_html(answer, edition) for answer in self.questions)


def _as_html(answer: Answer, edition: Edition) -> str:
    """What a notebook shows of one answer."""
    words = edition.words(answer, capitals=True)
    headline = kind_named(answer.kind).headline(edition.words(answer))
    parts = [f"<p>{html.escape(line)}</p>" for line in headline.details]
    parts.append(f"<p><b>{html.escape(headline.answer)}</b></p>")
    if headline.table is not None:
        table = all_tables(words)[headline.table]
        parts.append("<table>")
        for row in (table.header, *table.rows):
            cells = "".join(f"<td>{html.escape(str(cell))}</td>" for cell in row)
            parts.append(f"<tr>{cells}</tr>")
        parts.append("</table>")
    for code in answer.warnings:
        parts.append(f"<li>{html.escape(words.term(f'findings.{code}'))}</li>")
    return "".join(parts)


def analyze(data: str | Path | pd.DataFrame, target: str | None = None, **settings: Any) -> Results:
    """Analyse a file, a DataFrame or a study file. `settings` are the keys of a study file."""
    study = make_study(data, {"target": target, **settings})
    with pipeline.run_for(study) as run:
        return Results(**dict(pipeline.analyze(study, run)))


def from_model(
    fitted: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
    *,
    feature_names: Sequence[str] | None = None,
    **settings: Any,
) -> Results:
    """Results for a model, Pipeline or search that you have fitted. It is only asked to predict.

    `settings` may be target (its name), positive, metric, columns, noun, rule_depth, seed, and
    those of the paper.
    """
    from reportgen.kinds.predict.own_model.analysis import analyse_fitted

    study = make_study(None, settings)
    question: Any = study.questions[0]
    answer = analyse_fitted(fitted, (X_train, y_train), (X_test, y_test), feature_names, question)
    return Results(**dict(pipeline.judged([answer], study.rendering.paper())))


def load(path: str | Path) -> Results:
    """Open a results.json, or the folder that holds one."""
    return Results(**dict(storage.load(Path(path))))


def render(
    results: Document,
    out: str | Path,
    lang: str | Sequence[str] | None = None,
    formats: str | Sequence[str] | None = None,
    **settings: Any,
) -> Written:
    """Write the papers. If a format fails, the others are written and OutputError is raised."""
    given = {"lang": lang, "formats": formats, **settings}
    options = validated(
        Rendering, {key: value for key, value in given.items() if value is not None}
    )
    written = pipeline.render(results, Path(out), options)
    if written.failures:
        raise OutputError("\n".join(f"{name}: {cause}" for name, cause in written.failures.items()))
    return written
