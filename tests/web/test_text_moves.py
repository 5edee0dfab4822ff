"""The team's text stays with its question when questions come and go."""

from support import text_file

from reportgen.web.project import Project
from reportgen.web.text_moves import after_removal, fit_count


def texts(folder):
    return {path.name: text for path in folder.iterdir() if (text := path.read_text("utf-8"))}


def test_text_follows_its_question_and_none_is_replaced(tmp_path):
    project, folder = Project(tmp_path), tmp_path / "out/text/zh"
    for name, text in {"data": "one", "q1-data": "", "abstract": "see [it](tab:q3-x)"}.items():
        text_file(folder, text, f"{name}.md")
    fit_count(project, ["data"], 3)
    text_file(folder, "two", "q2-data.md")
    text_file(folder, "three", "q3-data.md")
    after_removal(project, 0)
    assert texts(folder) == {
        "abstract.md": "see [it](tab:q2-x)",
        "removed-data.md": "one",
        "q1-data.md": "two",
        "q2-data.md": "three",
    }
    after_removal(project, 1)
    fit_count(project, ["data"], 1)
    assert (texts(folder)["data.md"], texts(folder)["removed-data-2.md"]) == ("two", "three")
