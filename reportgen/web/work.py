"""The long jobs: a run, and a render. They take place in a helper process."""

from collections.abc import Callable
from pathlib import Path

from reportgen import pipeline, storage
from reportgen.errors import refusal, say
from reportgen.export.publishing import Written
from reportgen.kinds import kind_named
from reportgen.results.paper import FORMATS
from reportgen.study import make_study, read_toml, rendering_from
from reportgen.web.project import Project
from reportgen.web.status import RENDER_RECORD, RUN_RECORD
from reportgen.web.text_moves import fit_count


def _reporter(progress: Path, total: int) -> Callable[[str], None]:
    """The server reads the file: one dot for each finished step."""
    progress.write_text(f"{total} ", encoding="utf-8")

    def report(_: str) -> None:
        with progress.open("a", encoding="utf-8") as file:
            file.write(".")

    return report


def _outcome(written: Written) -> list[str]:
    messages = [f"{name}: {cause}" for name, cause in written.failures.items()]
    for path in written.unused_text:
        messages.append(
            say(
                f"Your text {path.name} is in no section of the paper. The editor's list has it last.",
                f"自写的 {path.name} 不属于论文的任何一节，可在编辑框上方列表的末尾找到它。",
            )
        )
    return [*messages, *written.notices]


def run(project: Project, progress: Path) -> list[str]:
    """As `reportgen run study.toml`, in every format. Gives what the user should know."""
    stamp = project.analysis_stamp()
    study = make_study(project.study, {"formats": list(FORMATS)})
    for path in filter(None, [*study.inputs, study.rendering.templates]):
        project.checked(path)
    if not study.questions:
        raise refusal("Add a question first.", "请先添加问题。")
    fit_count(project, kind_named(study.questions[0].kind).sections, len(study.questions))
    paper_stamp = project.paper_stamp()
    _, written = pipeline.run(study, project.out, _reporter(progress, pipeline.n_steps(study)))
    project.path(RUN_RECORD).write_text(stamp, encoding="utf-8")
    project.path(RENDER_RECORD).write_text(paper_stamp, encoding="utf-8")
    return _outcome(written)


def render(project: Project, progress: Path) -> list[str]:
    """The stored answers, with the team's text and the study's present settings of the paper."""
    stamp = project.paper_stamp()
    options = rendering_from(read_toml(project.study) | {"formats": list(FORMATS)})
    options = pipeline.with_remembered_templates(options, project.out)
    if options.templates:
        project.checked(options.templates)
    results = storage.load(project.out).model_copy(update={"paper": options.paper()})
    written = pipeline.render(results, project.out, options, project.out, _reporter(progress, 1))
    project.path(RENDER_RECORD).write_text(stamp, encoding="utf-8")
    return _outcome(written)
