"""Compares a batch's data sets: summary.csv, summary.xlsx and a document per language."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from reportgen import pipeline
from reportgen.batching.running import Outcome, look_digest
from reportgen.export.folder import Folder, digest_of
from reportgen.export.manifest import read_manifest
from reportgen.export.papers import editions
from reportgen.export.publishing import WRITERS, Publisher, Written
from reportgen.export.sheets import cell_value, write_csv, write_workbook
from reportgen.figures.charts import Bars, Chart, bar_height
from reportgen.results.cutoffs import ERROR_METRICS
from reportgen.results.document import Analysis
from reportgen.study import Rendering
from reportgen.workers import Workers
from reportgen.writing.edition import Edition
from reportgen.writing.exhibits import Exhibits
from reportgen.writing.manuscript import common_globals
from reportgen.writing.numbering import Numbered, number
from reportgen.writing.sandbox import MarkdownSandbox, escape, located
from reportgen.writing.tables import Table
from reportgen.writing.time_limit import in_time, own_folder

COLUMNS = (
    "dataset",
    "count",
    "n_features",
    "task",
    "model",
    "metric",
    "estimate",
    "baseline",
    "leading",
    "warnings",
    "paper",
    "error",
)
LEADING_FEATURES = 3
Row = dict[str, Any]


@dataclass
class Comparison:
    """What the summary needs of each data set, in one language. The results are not kept."""

    edition: Edition
    rows: list[Row] = field(default_factory=list)
    ranks: list[dict[str, float]] = field(default_factory=list)

    def add(self, name: str, folder: Path, analysis: Analysis) -> None:
        words = self.edition.words(analysis, capitals=True)
        skilled = analysis.finding("beats_baseline") is not None
        leading = [
            words.plain_name(own.feature) for own in analysis.importances if own.clear and skilled
        ]
        papers = [
            path
            for suffix in WRITERS
            for language in (words.language, "*")
            for path in sorted(folder.glob(f"{language}/paper.{suffix}"))
        ]
        self.rows.append(
            {
                "dataset": name,
                "count": analysis.data.n_rows,
                "n_features": len(analysis.data.features),
                "task": words.term(f"tasks.{analysis.task}"),
                "model": words.model(),
                "metric": words.metric(),
                "estimate": words.score(analysis.best.test[analysis.metric]),
                "baseline": words.score(analysis.models["baseline"].test[analysis.metric]),
                "leading": words.term("words.comma").join(leading[:LEADING_FEATURES]),
                "warnings": words.term("words.semicolon").join(
                    words.term(f"findings.{code}") for code in analysis.warnings
                ),
                "paper": papers[0].relative_to(folder.parent).as_posix() if papers else "",
                "skilled": skilled,
            }
        )
        self.ranks.append(_ranks(analysis))

    def mean_ranks(self) -> list[Row]:
        shared = (
            [name for name in self.ranks[0] if all(name in own for own in self.ranks)]
            if self.ranks
            else []
        )
        terms = self.edition.terms
        names = {
            name: terms.term("labels.linear_models" if name == "linear" else f"models.{name}")
            for name in shared
        }
        each = {name: [_rank_among(own, name, shared) for own in self.ranks] for name in shared}
        rows = [
            {"model": names[name], "each": each[name], "mean": fmean(each[name])} for name in shared
        ]
        return sorted(rows, key=lambda row: row["mean"]) if len(rows) > 1 else []


def _ranks(analysis: Analysis) -> dict[str, float]:
    """Each model's score, turned so that lower is better."""
    sign = 1 if analysis.metric in ERROR_METRICS else -1
    return {
        name: sign * (own.cv_mean or 0)
        for name, own in analysis.models.items()
        if name != "baseline"
    }


def _rank_among(scores: dict[str, float], name: str, others: list[str]) -> float:
    return 0.5 + sum(
        (scores[other] < scores[name]) + (scores[other] == scores[name]) / 2 for other in others
    )


def write_summary(outcomes: list[Outcome], out: Path, options: Rendering) -> Written:
    made_from = [(own.name, own.error, read_manifest(own.folder).stamp) for own in outcomes]
    stamp, manifest, written = (
        digest_of(made_from, look_digest(options)),
        read_manifest(out),
        Written(out),
    )
    if manifest.stamp == stamp and all((out / name).is_file() for name in manifest.files):
        written.documents = [out / name for name in manifest.files if "/summary." in name]
        return written
    comparisons = [Comparison(edition) for edition in editions(options)]
    for name, home, analysis in _analyses(outcomes):
        for comparison in comparisons:
            comparison.add(name, home, analysis)
    failures = [{"name": own.name, "error": own.error} for own in outcomes if own.error]
    with Folder(out, stamp=stamp) as folder, Workers(1) as workers:
        _write_sheets(comparisons[0], failures, folder)
        for comparison in comparisons:
            stem = f"{comparison.edition.language}/summary"
            own = own_folder(comparison.edition.library, *comparison.edition.lineage)
            document = in_time(own, _document, comparison, failures)
            Publisher(folder, workers, written).publish(document, stem)
        folder.commit()
    written.note_commit(folder)
    return written


def _analyses(outcomes: list[Outcome]) -> Iterator[tuple[str, Path, Analysis]]:
    for outcome in (own for own in outcomes if not own.error):
        questions = pipeline.load(outcome.folder).questions
        for at, analysis in enumerate(questions, 1):
            yield outcome.name + f" ({at})" * (len(questions) > 1), outcome.folder, analysis


def _write_sheets(comparison: Comparison, failures: list[Row], folder: Folder) -> None:
    rows = comparison.rows + [{"dataset": own["name"], "error": own["error"]} for own in failures]
    header = [comparison.edition.terms.term(f"labels.{key}") for key in COLUMNS]
    cells = [header, *([cell_value(row.get(key, "")) for key in COLUMNS] for row in rows)]
    write_csv(folder.new("summary.csv"), cells)
    write_workbook(folder.new("summary.xlsx"), {"summary": cells})


def _document(comparison: Comparison, failures: list[Row]) -> Numbered:
    edition, ranks = comparison.edition, comparison.mean_ranks()
    exhibits, terms = Exhibits(edition), edition.terms

    def cell(row: Row, key: str) -> Any:
        is_link = key == "paper" and row[key]
        return Markup(f"[{escape(row[key])}](../{quote(row[key])})") if is_link else row[key]

    def table(name: str, caption: str, keys: list[str]) -> Markup:
        header = [terms.term(f"labels.{key}") for key in keys]
        return exhibits.show_table(
            name,
            Table(caption, header, [[cell(row, key) for key in keys] for row in comparison.rows]),
        )

    def rank_figure() -> Markup:
        names, means, each = ([row[key] for row in ranks] for key in ("model", "mean", "each"))
        bars = Bars(terms.term("labels.mean_rank"), names, means, dots=each, as_points=True)
        return exhibits.show_chart(
            "ranks", Chart(terms.term("figures.ranks"), [bars], bar_height(len(ranks)), 0.75)
        )

    environment = MarkdownSandbox(edition.library)
    environment.globals.update(common_globals(exhibits), table=table, rank_figure=rank_figure)
    with located(environment):
        template = environment.get_template(str(edition.template("batch")))
        markdown = template.render(entries=comparison.rows, failures=failures, ranks=ranks)
    exhibits.check_references()
    return number(markdown, edition, exhibits.charts, edition.library.folders[:-1])
