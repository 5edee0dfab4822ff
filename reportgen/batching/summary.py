"""Compares a batch's data sets: summary.csv, summary.xlsx and a document per language."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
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
from reportgen.language.terms import Terms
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
# Cells by the key of their column's label; the template reads them by these keys too.
SummaryRow = dict[str, Any]


class Failure(NamedTuple):
    """A data set that has no results, and why."""

    name: str
    error: str


class ModelRanks(NamedTuple):
    """A model's rank in each data set, and their mean."""

    model: str
    each: list[float]
    mean: float


@dataclass
class Overview:
    """What the summary needs of each data set, in one language. The results are not kept."""

    edition: Edition
    rows: list[SummaryRow] = field(default_factory=list)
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
        """The path of one of the data set's papers, in this language if there is one."""
        for suffix in WRITERS:
            for language in (self.edition.language, "*"):
                for path in sorted(folder.glob(f"{language}/paper.{suffix}")):
                    return path.relative_to(folder.parent).as_posix()
        return ""

    def mean_ranks(self) -> list[ModelRanks]:
        """The models that every data set has, best mean rank first; nothing if there is but one."""
        if not self.losses:
            return []
        shared = list(self.losses[0])
        for losses in self.losses[1:]:
            shared = [name for name in shared if name in losses]
        if len(shared) < 2:
            return []
        models = []
        for name in shared:
            ranks = [_rank_among(losses, name, shared) for losses in self.losses]
            models.append(ModelRanks(name, ranks, fmean(ranks)))
        return sorted(models, key=lambda model: model.mean)


def _rank_among(losses: Mapping[str, float], name: str, models: list[str]) -> float:
    """1 for the smallest loss. Models that tie share the mean of their ranks."""
    n_better = sum(losses[model] < losses[name] for model in models)
    n_equal = sum(losses[model] == losses[name] for model in models)
    return n_better + (n_equal + 1) / 2


def write_summary(outcomes: list[Outcome], out: Path, options: Rendering) -> Written:
    """Write the summary's files into `out`, unless nothing that they show has changed."""
    stamp = _summary_stamp(outcomes, options)
    manifest = read_manifest(out)
    written = Written(out)
    if manifest.stamp == stamp and all((out / name).is_file() for name in manifest.files):
        written.documents = [out / name for name in manifest.files if "/summary." in name]
        return written
    overviews = [Overview(edition) for edition in editions(options)]
    for name, home, answer in _answers(outcomes):
        for overview in overviews:
            overview.add(name, home, answer)
    failures = [Failure(outcome.name, outcome.error) for outcome in outcomes if outcome.error]
    with Folder(out, stamp=stamp) as folder, Run() as run:
        _write_sheets(overviews[0], failures, folder)
        for overview in overviews:
            edition = overview.edition
            users_templates = own_folder(edition.library, *edition.lineage)
            document = in_time(users_templates, _document, overview, failures)
            publisher = Publisher(folder, run, written)
            publisher.finish(publisher.start(document, f"{edition.language}/summary"))
        folder.commit()
    written.note_commit(folder)
    return written


def _summary_stamp(outcomes: list[Outcome], options: Rendering) -> str:
    made_from = []
    for outcome in outcomes:
        made_from.append((outcome.name, outcome.error, read_manifest(outcome.folder).stamp))
    return digest_of(made_from, look_digest(options))


def _answers(outcomes: list[Outcome]) -> Iterator[tuple[str, Path, Answer]]:
    """Every answer with its name and folder. Those of one data set are numbered."""
    for outcome in outcomes:
        if outcome.error:
            continue
        answers = storage.load(outcome.folder).questions
        for position, answer in enumerate(answers, 1):
            name = f"{outcome.name} ({position})" if len(answers) > 1 else outcome.name
            yield name, outcome.folder, answer


def _write_sheets(overview: Overview, failures: list[Failure], folder: Folder) -> None:
    rows = list(overview.rows)
    for failure in failures:
        rows.append({"dataset": failure.name, "error": failure.error})
    cells: list[list[Any]] = [[overview.edition.terms.term(f"labels.{key}") for key in COLUMNS]]
    for row in rows:
        cells.append([cell_value(row.get(key, "")) for key in COLUMNS])
    write_csv(folder.new("summary.csv"), cells)
    write_workbook(folder.new("summary.xlsx"), {"summary": cells})


def _cell(row: SummaryRow, key: str) -> Any:
    """A cell of the document's tables, where a paper's path is a link."""
    if key == "paper" and row[key]:
        return Markup(f"[{escape(row[key])}](../{quote(row[key])})")
    return row[key]


def _rank_chart(ranks: list[ModelRanks], terms: Terms) -> Chart:
    bars = Bars(
        terms.term("labels.mean_rank"),
        [rank.model for rank in ranks],
        [rank.mean for rank in ranks],
        dots=[rank.each for rank in ranks],
        as_points=True,
    )
    return Chart(terms.term("figures.ranks"), [bars], height=bar_height(len(ranks)), share=0.75)


def _document(overview: Overview, failures: list[Failure]) -> Numbered:
    edition = overview.edition
    ranks = overview.mean_ranks()
    exhibits = Exhibits(edition)

    def table(
        name: str, caption: str, keys: list[str], entries: list[SummaryRow] | None = None
    ) -> Markup:
        header = [edition.terms.term(f"labels.{key}") for key in keys]
        rows = []
        for entry in entries or overview.rows:
            rows.append([_cell(entry, key) for key in keys])
        return exhibits.show_table(name, Table(caption, header, rows))

    def rank_figure() -> Markup:
        return exhibits.show_chart("ranks", _rank_chart(ranks, edition.terms))

    environment = MarkdownSandbox(edition.library)
    environment.globals.update(common_globals(exhibits), table=table, rank_figure=rank_figure)
    with located(environment):
        template = environment.get_template(str(edition.template("batch")))
        markdown = template.render(entries=overview.rows, failures=failures, ranks=ranks)
    exhibits.check_references()
    picture_folders = [edition.library.own] if edition.library.own else []
    return number(markdown, edition, exhibits.charts, picture_folders)
