"""The Python interface."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import pipeline
from reportgen.errors import OutputError, message_language
from reportgen.export.publishing import Written
from reportgen.export.sheets import cell_value, prediction_rows
from reportgen.figures import all_charts
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.results.storage import FILE_NAME
from reportgen.study import Rendering, make_study, validated
from reportgen.templating import Library
from reportgen.workers import Workers
from reportgen.writing.edition import Edition
from reportgen.writing.tables import all_tables

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class Results(Document):
    """The contents of results.json as attributes, with ways to save and show them."""

    def save(self, folder: str | Path) -> Path:
        """Write results.json, and the predictions if there are any."""
        pipeline.save(self, Path(folder))
        return Path(folder) / FILE_NAME

    def _edition(self, lang: str | None) -> Edition:
        return Edition.of(Library(), lang or self.paper.lang[0], Paper())

    def tables(self, lang: str | None = None, question: int = 1) -> dict[str, "pd.DataFrame"]:
        """Every table of the paper in full, by name. Single numbers are not rounded."""
        import pandas as pd

        analysis = self.questions[question - 1]
        frames = {
            name: pd.DataFrame(
                [list(map(cell_value, row)) for row in table.rows], columns=table.header
            )
            for name, table in all_tables(
                self._edition(lang).words(analysis, capitals=True)
            ).items()
        }
        if analysis.predictions:
            header, *rows = prediction_rows(analysis)
            frames["predictions"] = pd.DataFrame(rows, columns=header)
        return frames

    def figures(self, lang: str | None = None, question: int = 1) -> dict[str, "Figure"]:
        """Every figure of the paper, by name."""
        from reportgen.figures.painter import paint

        edition = self._edition(lang)
        charts = all_charts(edition.words(self.questions[question - 1], capitals=True))
        return {name: paint(chart, edition.look) for name, chart in charts.items()}

    def __repr__(self) -> str:
        score = self.best.test[self.metric]
        return f"<Results for {self.target!r}: {self.best_model}, {self.metric} {score:.4g}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        words = self._edition(message_language()).words(self, capitals=True)
        table = all_tables(words)["models"]
        rows = (
            "".join(f"<td>{html.escape(str(cell))}</td>" for cell in row)
            for row in (table.header, *table.rows)
        )
        warnings = "".join(
            f"<li>{html.escape(words.term(f'findings.{code}'))}</li>" for code in self.warnings
        )
        title = html.escape(f"{words.plain_name(self.target)}: {words.model()} ({words.metric()})")
        return f"<p><b>{title}</b></p><table><tr>{'</tr><tr>'.join(rows)}</tr></table><ul>{warnings}</ul>"


def analyze(
    data: "str | Path | pd.DataFrame", target: str | None = None, **settings: Any
) -> Results:
    """Analyse a file, a DataFrame or a study file. `settings` are the keys of a study file."""
    study = make_study(data, {"target": target, **settings})
    with Workers(study.rendering.jobs, pipeline.ANALYSIS_MODULES) as workers:
        return Results(**dict(pipeline.analyze(study, workers)))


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
    from reportgen.analysis.adopted import analyse_fitted

    study = make_study(None, settings)
    analysis = analyse_fitted(
        fitted, (X_train, y_train), (X_test, y_test), feature_names, study.questions[0]
    )
    return Results(**dict(pipeline.assembled([analysis], study.rendering.paper())))


def load(path: str | Path) -> Results:
    """Open a results.json, or the folder that holds one."""
    return Results(**dict(pipeline.load(Path(path))))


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
