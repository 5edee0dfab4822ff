"""The two halves of the product, `analyze` and `render`, and `run`, which is one after the other."""

from importlib import import_module
from pathlib import Path
from platform import python_version
from typing import Any

from reportgen.errors import ReportgenError, about_question, refusal, say
from reportgen.export.folder import Folder
from reportgen.export.manifest import read_manifest, remembered_templates
from reportgen.export.papers import editions, warm_up, write_everything
from reportgen.export.publishing import Written
from reportgen.kinds import kind_named
from reportgen.made_tables import stage_tables, tables_of_files
from reportgen.results.answer import Answer
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.running.run import Progress, Run, job_count, quietly
from reportgen.settings.base import Question
from reportgen.settings.rendering import Rendering
from reportgen.settings.workspace import Workspace
from reportgen.study import Study


def run_for(study: Study, progress: Progress = quietly) -> Run:
    """A run whose helpers are already importing what the study's questions need."""
    modules = [name for question in study.questions for name in kind_named(question.kind).preload]
    return Run(study.rendering.jobs, progress, modules)


def n_steps(study: Study) -> int:
    """How often `run` reports progress."""
    own_steps = sum(kind_named(question.kind).n_steps(question) for question in study.questions)
    return own_steps + len(study.questions) + 2


def analyze(study: Study, run: Run, folder: Folder | None = None) -> Document:
    """Answer each question. All that need no earlier answer are checked before the first starts.

    The named tables go into `folder`, since the results hold only how they were made.
    """
    if not study.questions:
        raise refusal(
            "The study has tables, but no question. `reportgen run` writes the tables alone.",
            "该研究只定义了表，没有问题。可用 reportgen run 单独写出这些表。",
        )
    workspace = study.workspace()
    plans = {}
    for position, question in enumerate(study.questions):
        if not (workspace.answers_behind(question) or workspace.models_behind(question)):
            plans[position] = _plan(position, question, workspace)
    early_tables = tables_of_files(workspace)
    if folder is not None:
        stage_tables(early_tables, workspace, folder)
    if not workspace.used_answers:
        _check_shared_rules(workspace)
        workspace = study.workspace()  # This lets the files' cells go, and leaves room for models.
    run.limit_threads()
    run.report("read")

    answers = []
    for position, question in enumerate(study.questions):
        # A question that takes an earlier answer has no plan yet.
        if position not in plans:
            plans[position] = _plan(position, question, workspace)
            if workspace.used_answers and position + len(plans) == len(study.questions):
                _check_shared_rules(workspace)
        with about_question(position):
            answers.append(_answer(question, plans.pop(position), workspace, run))
        run.report("answer")
    if folder is not None:
        later = [name for name in workspace.tables if name not in early_tables]
        stage_tables([*sorted(workspace.used_answers), *later], workspace, folder)
    return _document(answers, study.rendering.paper())


def _plan(position: int, question: Question, workspace: Workspace) -> Any:
    with about_question(position):
        return kind_named(question.kind).plan(question, workspace)


def _check_shared_rules(workspace: Workspace) -> None:
    if workspace.shared_rules:
        from reportgen.preparing.shared_rules import check_shared_rules

        check_shared_rules(workspace)


def _answer(question: Question, plan: Any, workspace: Workspace, run: Run) -> Answer:
    kind = kind_named(question.kind)
    answer = _with_findings(kind.answer(plan, run))
    labels: dict[str, Any] = question.model_dump(include={"name", "number", "title"})
    if question.name and question.name in workspace.used_answers:
        from reportgen.preparing.steps import offer_table

        rows = kind.rows(plan, answer, run)
        offer_table(question.name, rows.as_table(question.name), workspace)
        labels["handed_on"] = rows.values()
    if question.name and question.name in workspace.used_models:
        workspace.models[question.name] = kind.model(plan, answer, run)
    return answer.model_copy(update=labels)


def _with_findings(answer: Answer) -> Answer:
    return answer.model_copy(update={"findings": kind_named(answer.kind).findings(answer)})


def judged(answers: list[Answer], paper: Paper) -> Document:
    """The results of answers that were computed outside a study."""
    return _document(list(map(_with_findings, answers)), paper)


def _document(answers: list[Answer], paper: Paper) -> Document:
    """The answers, with the versions of the libraries behind them."""
    versions = {"Python": python_version(), "reportgen": import_module("reportgen").__version__}
    for answer in answers:
        versions.update(kind_named(answer.kind).versions(answer))
    return Document(questions=answers, versions=versions, paper=paper)


def run(
    study: Study, out: Path, progress: Progress = quietly, papers: bool = True, stamp: Any = None
) -> tuple[Document, Written]:
    """Analyse and write. A batch's `stamp` tells a later run what the files were made from."""
    results = None
    try:
        with Folder(out, study.inputs, stamp) as folder, run_for(study, progress) as work:
            chosen = editions(study.rendering)
            if papers:
                warm_up(chosen, [question.kind for question in study.questions], work)
            results = analyze(study, work, folder)
            _remember_templates(study, folder)
            options = study.rendering if papers else None
            written = write_everything(results, folder, options, work, out, store=True)
            work.report("write")
            return results, written
    except Exception as error:
        if results is not None and papers:
            _rescue(results, study, out, stamp, error)
        raise


def _rescue(results: Document, study: Study, out: Path, stamp: Any, error: Exception) -> None:
    """A paper that cannot be written must not cost the analysis."""
    try:
        with Folder(out, study.inputs, stamp) as folder, Run() as work:
            _remember_templates(study, folder)
            workspace = study.workspace()
            stage_tables(tables_of_files(workspace), workspace, folder)
            folder.mark_incomplete()
            written = write_everything(results, folder, None, work, out, store=True)
    except ReportgenError:
        return
    error.add_note(
        say(
            f"The analysis is saved. Once that is mended, run: reportgen render {out}",
            f"分析结果已保存。解决上述问题后运行：reportgen render {out}",
        )
    )
    for path in written.stale:
        error.add_note(say(f"{path} still shows earlier results.", f"{path} 仍是旧结果。"))


def rerun(results: Document, study: Study, out: Path, stamp: Any) -> Written:
    """What `run` would write, for a study whose analysis is already there."""
    with Folder(out, study.inputs, stamp) as folder, Run(study.rendering.jobs) as work:
        _remember_templates(study, folder)
        return write_everything(results, folder, study.rendering, work, out, store=True)


def _remember_templates(study: Study, folder: Folder) -> None:
    templates = study.rendering.templates
    folder.manifest.templates = str(templates.resolve()) if templates else None


def save(results: Document, out: Path) -> Written:
    """Write results.json and the answer files."""
    with Folder(out) as folder, Run() as work:
        return write_everything(results, folder, None, work, out, store=True)


def render(
    results: Document,
    out: Path,
    options: Rendering,
    home: Path | None = None,
    progress: Progress = quietly,
) -> Written:
    """`home` is the folder that the results were loaded from, which holds the team's text."""
    in_place = home is not None and home.resolve() == out.resolve()
    home = home or out
    options = with_remembered_templates(options, home)
    # WeasyPrint and the figures keep two processes busy per language; more would only start.
    jobs = min(job_count(options.jobs), 2 * len(options.paper(results.paper).lang))
    with Folder(out) as folder, Run(jobs, progress, ["reportgen.export.publishing"]) as work:
        warm_up(editions(options, results.paper), [], work)
        written = write_everything(results, folder, options, work, home, store=not in_place)
        work.report("write")
    lost = read_manifest(home).templates
    if options.templates is None and lost:
        written.notices.append(
            say(
                f"The run's templates, {lost}, were not used. Name their folder with --templates.",
                f"未能使用上次运行的模板 {lost}，请用 --templates 指定其所在的文件夹。",
            )
        )
    return written


def with_remembered_templates(options: Rendering, home: Path) -> Rendering:
    """The template folder of the last run stays in use."""
    return options.model_copy(update={"templates": options.templates or remembered_templates(home)})
