"""The two halves of the product, `analyze` and `render`, and `run`, which is one after the other.

The stages are imported where they start: rendering must not load scikit-learn, and helper
processes should be on their way before this one spends a second on imports.
"""

from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError, refusal, say
from reportgen.export.folder import Folder
from reportgen.export.manifest import read_manifest, remembered_templates
from reportgen.results import storage
from reportgen.results.document import Analysis, Document
from reportgen.results.paper import Paper
from reportgen.study import Rendering, Study
from reportgen.text_files import read_text
from reportgen.workers import Workers, job_count

if TYPE_CHECKING:
    from reportgen.export.publishing import Written

# Called with the name of each stage that has finished.
Progress = Callable[[str], None]
ANALYSIS_MODULES = ("reportgen.analysis.question", "sklearn.ensemble")


def quietly(_: str) -> None:
    """Progress that shows nothing."""


def analyze(
    study: Study,
    workers: Workers,
    done: Progress = quietly,
    meanwhile: Callable[[], None] = lambda: None,
) -> Document:
    """`meanwhile` may queue work for the moments in which a worker would be idle."""
    from reportgen.tables.dataset import load_dataset

    datasets = [
        load_dataset(question, study.other_targets(question)) for question in study.questions
    ]
    from reportgen.analysis.question import analyse, make_experiment

    workers.limit_threads()
    experiments = [
        make_experiment(*pair, workers) for pair in zip(datasets, study.questions, strict=True)
    ]
    done("read")
    first_time_only = cache(meanwhile)

    def finished(stage: str) -> None:
        # Any sooner, this work would start before the first fits are queued, and hold them up.
        first_time_only()
        done(stage)

    return assembled([analyse(own, finished) for own in experiments], study.rendering.paper())


def assembled(analyses: list[Analysis], paper: Paper) -> Document:
    used = {name for own in analyses for name in (*own.models, "shap" if own.shap else "")}
    packages = [
        "reportgen",
        "scikit-learn",
        "pandas",
        "numpy",
        *sorted(used & {"lightgbm", "xgboost", "shap"}),
    ]
    versions = {"Python": python_version()} | {name: _version(name) for name in packages}
    return Document(
        **dict(analyses[0]), other_questions=analyses[1:], versions=versions, paper=paper
    )


def _version(package: str) -> str:
    return __import__(package).__version__ if package == "xgboost" else metadata.version(package)


def run(
    study: Study, out: Path, done: Progress = quietly, papers: bool = True, stamp: Any = None
) -> tuple[Document, "Written"]:
    results = None
    try:
        with (
            Folder(out, study.inputs, stamp) as folder,
            Workers(study.rendering.jobs, ANALYSIS_MODULES) as workers,
        ):
            from reportgen.export.papers import editions, warm_up

            editions(study.rendering)
            warm = partial(warm_up, study.rendering, workers) if papers else lambda: None
            results = analyze(study, workers, done, warm)
            _remember_templates(study, folder)
            options = study.rendering if papers else None
            return results, _write(results, folder, options, workers, out, done)
    except Exception as error:
        if results is not None and papers:
            _rescue(results, study, out, stamp, error)
        raise


def _rescue(results: Document, study: Study, out: Path, stamp: Any, error: Exception) -> None:
    """A paper that cannot be written must not cost the analysis."""
    try:
        with Folder(out, study.inputs, stamp) as folder, Workers(1) as workers:
            _remember_templates(study, folder)
            folder.mark_incomplete()
            written = _write(results, folder, None, workers, out, quietly)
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


def rerun(results: Document, study: Study, out: Path, stamp: Any) -> "Written":
    """What `run` would write, for a study whose analysis is already there."""
    with Folder(out, study.inputs, stamp) as folder, Workers(study.rendering.jobs) as workers:
        _remember_templates(study, folder)
        return _write(results, folder, study.rendering, workers, out, quietly)


def _remember_templates(study: Study, folder: Folder) -> None:
    own = study.rendering.templates
    folder.manifest.templates = str(own.resolve()) if own else None


def save(results: Document, out: Path) -> "Written":
    with Folder(out) as folder, Workers(1) as workers:
        return _write(results, folder, None, workers, out, quietly)


def render(
    results: Document,
    out: Path,
    options: Rendering,
    home: Path | None = None,
    done: Progress = quietly,
) -> "Written":
    """`home` is the folder that the results were loaded from, which holds the team's text."""
    options = with_remembered_templates(options, home or out)
    # WeasyPrint and the figures keep two processes busy per language; more would only start.
    jobs = min(job_count(options.jobs), 2 * len(options.paper(results.paper).lang))
    with Folder(out) as folder, Workers(jobs, ["reportgen.export.weasy"]) as workers:
        from reportgen.export.papers import warm_up

        warm_up(options, workers, results.paper)
        in_place = home is not None and home.resolve() == out.resolve()
        written = _write(results, folder, options, workers, home or out, done, store=not in_place)
    if options.templates is None and (lost := read_manifest(home or out).templates):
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


def _write(
    results: Document,
    folder: Folder,
    options: Rendering | None,
    workers: Workers,
    home: Path,
    done: Progress,
    store: bool = True,
) -> "Written":
    from reportgen.export.papers import write_everything

    written = write_everything(results, folder, options, workers, home, store)
    done("write")
    return written


def load(path: Path) -> Document:
    file = path if path.suffix == ".json" else path / storage.FILE_NAME
    if path.is_dir() and not file.exists():
        raise refusal(
            f"{path} has no results.json. Give the folder that `run -o` wrote, not one inside it.",
            f"{path} 中没有 results.json。请指定 run -o 所写的文件夹，而不是其中的子文件夹。",
        )
    text = read_text(file)
    try:
        return storage.from_json(text)
    except storage.NewerResults as error:
        raise refusal(
            f"{file} comes from a newer reportgen (format {error}). Upgrade reportgen to open it.",
            f"{file} 由更新版本的 reportgen 生成（格式 {error}），请升级后再打开。",
        ) from error
    except ValueError as error:
        reason = " ".join(str(error).split())[:160]
        raise refusal(
            f"{file} is damaged: {reason}. Run the analysis again.",
            f"{file} 已损坏：{reason}。请重新运行分析。",
        ) from error
