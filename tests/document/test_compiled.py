import tempfile

import jinja2
import pytest
from support import text_file

from reportgen.document import compiled


@pytest.fixture
def rendered(tmp_path, monkeypatch):
    """Renders a file as a new process would. Only those in built-in/ count as the product's."""
    for folder in ("built-in", "team", "temporary"):
        (tmp_path / folder).mkdir()
    monkeypatch.setattr(compiled, "BUILT_IN", tmp_path / "built-in")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))

    def render(folder, text):
        text_file(tmp_path / folder, text, "a.j2")
        loader = jinja2.FileSystemLoader(tmp_path / folder)
        cache = compiled.CompiledTemplates("%s.cache")
        return jinja2.Environment(loader=loader, bytecode_cache=cache).get_template("a.j2").render()

    return render


def test_a_later_run_compiles_only_what_has_changed(rendered, monkeypatch):
    assert rendered("built-in", "one") == "one"
    assert rendered("built-in", "two") == "two"
    monkeypatch.delattr(jinja2.Environment, "compile")
    assert rendered("built-in", "two") == "two"


def test_a_teams_own_text_is_not_left_in_the_temporary_folder(rendered, tmp_path):
    assert rendered("team", "our idea") == "our idea"
    assert not list((tmp_path / "temporary").rglob("*.cache"))
