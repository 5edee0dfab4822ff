"""What is in the folder just now, and what is out of date."""

import json
from typing import Any

from reportgen.errors import InputError
from reportgen.web.project import EXAMPLE_NAMES, NO_TEXT, Project, changed_at, version_of

# What the page made the results from, and the paper.
RUN_RECORD = "out/.reportgen/page-run.txt"
RENDER_RECORD = "out/.reportgen/page-render.txt"
RESULTS = "out/results.json"


def state_of(project: Project) -> dict[str, Any]:
    """A study that cannot be read has an error in place of its values."""
    papers = {
        path.parent.name: changed_at(path) for path in sorted(project.out.glob("*/paper.docx"))
    }
    state = {
        "folder": str(project.folder),
        "version": version_of(project.study),
        "files": {name: changed_at(project.folder / name) for name in project.attachments()},
        "examples": EXAMPLE_NAMES,
        "results": changed_at(project.path(RESULTS)),
        "answer_files": answer_files(project),
        "papers": papers,
        "no_text": NO_TEXT,
        "texts": project.text_versions(),
    }
    try:
        # JSON has no dates, and the study takes them as text too.
        values = json.loads(json.dumps(project.values(), default=str))
        return state | {
            "study": values,
            "is_outdated": _is_outdated(project),
            "is_paper_behind": _is_paper_behind(project),
        }
    except InputError as error:
        return state | {"study": {}, "error": str(error)}


def answer_files(project: Project) -> list[str]:
    """The workbooks beside results.json."""
    return sorted(
        path.name for path in project.out.glob("*.xlsx") if not path.name.startswith("~$")
    )


def _is_outdated(project: Project) -> bool:
    """Of a run from the command line, only the time is known."""
    results, record = project.path(RESULTS), project.path(RUN_RECORD)
    if changed_at(record) >= changed_at(results) > 0:
        return record.read_text(encoding="utf-8") != project.analysis_stamp()
    return changed_at(project.study) > changed_at(results) > 0


def _is_paper_behind(project: Project) -> bool:
    """A run from the command line may have written other formats or languages."""
    record = project.path(RENDER_RECORD)
    if changed_at(record) < changed_at(project.path(RESULTS)) or not record.exists():
        return True
    return record.read_text(encoding="utf-8") != project.paper_stamp()
