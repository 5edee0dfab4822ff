"""Compares a batch's data sets: summary.csv, summary.xlsx and a document per language."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from reportgen import storage
from reportgen.batching.running import Outcome, look_digest
from reportgen.document.edition import Edition
from reportgen.document.exhibits import Exhibits
from reportgen.document.functions import common_globals
from reportgen.document.numbering import Numbered, number
from reportgen.document.sandbox import MarkdownSandbox, located
from reportgen.document.time_limit import in_time, own_folder
from reportgen.export.folder import Folder, digest_of
from reportgen.export.manifest import read_manifest
from reportgen.export.papers import editions
from reportgen.export.publishing import WRITERS, Publisher, Written
from reportgen.export.sheets import cell_value, write_csv, write_workbook
from reportgen.figures.charts import Bars, Chart, bar_height
from reportgen.kinds import kind_named
from reportgen.language.markdown import escape
from reportgen.language.tables import Table
from reportgen.results.answer import Answer
from reportgen.running.run import Run
from reportgen.settings.rendering import Rendering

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
    "answer",
)
Row = dict[str, Any]


@dataclass
class Comparison:
    """What the summary needs of each data set, in one language. The results are not kept."""

    edition: Edition
    rows: list[Row] = field(default_factory=list)
    losses: list[Mapping[str, float]] = field(default_factory=list)

    def add(self, name: str, folder: Path, answer: Answer) -> None:
        """Give one question of one data set its row."""
        words = self.edition.words(answer)
        headline = kind_named(answer.kind).headline(words)
        warnings = [words.term(f"findings.{code}") for code in answer.warnings]
        self.rows.append(
            {
                **dict.fromkeys(COLUMNS, ""),
                **headline.cells,
                "dataset": name,
                "kind": answer.kind,
                "task": headline.task,
                "answer": headline.answer,
                "warnings": words.term("words.semicolon").join(warnings),
                "paper": self._paper(folder),
                "skilled": headline.beats_baseline,
            }
        )
        if headline.losses:
            self.losses.append(headline.losses)

    def _paper(self, folder: Path) -> str:
        for suffix in WRITERS:
            for language in (self.edition.language, "*"):
                for path in sorted(folder.glob(f"{language}/paper.{suffix}")):
                    return path.relative_to(folder.parent).as_posix()
        return ""

    def mean_ranks(self) -> list[Row]:
        """The models that every data set has, best mean rank first; nothing if there is but one."""
        if not self.losses:
            return []
        shared = [name for name in self.losses[0] if all(name in other for other in self.losses)]
        if len(shared) < 2:
            return []
        rows: list[Row] = []
        for name in shared:
            ranks = [_rank_among(losses, name, shared) for losses in self.losses]
            rows.append({"model": name, "each": ranks, "mean": fmean(ranks)})
        return sorted(rows, key=lambda row: row["mean"])


def _rank_among(scores: Mapping[str, float], name: str, others: list[str]) -> float:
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
    with Folder(out, stamp=stamp) as folder, Run() as run:
        _write_sheets(comparisons[0], failures, folder)
        for comparison in comparisons:
            stem = f"{comparison.edition.language}/summary"
            own = own_folder(comparison.edition.library, *comparison.edition.lineage)
            document = in_time(own, _document, comparison, failures)
            publisher = Publisher(folder, run, written)
            publisher.finish(publisher.start(document, stem))
        folder.commit()
    written.note_commit(folder)
    return written


def _analyses(outcomes: list[Outcome]) -> Iterator[tuple[str, Path, Answer]]:
    for outcome in (own for own in outcomes if not own.error):
        questions = storage.load(outcome.folder).questions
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

    def table(name: str, caption: str, keys: list[str], entries: list[Row] | None = None) -> Markup:
        header = [terms.term(f"labels.{key}") for key in keys]
        rows = [[cell(row, key) for key in keys] for row in entries or comparison.rows]
        return exhibits.show_table(name, Table(caption, header, rows))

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
