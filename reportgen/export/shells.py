"""A format's shell: the template, such as paper.css.j2, that frames the text and styles it."""

from pathlib import Path
from typing import Any

from reportgen.document.edition import Edition
from reportgen.document.sandbox import Sandbox, located
from reportgen.document.time_limit import in_time


def render_shell(edition: Edition, name: str, variables: dict[str, Any], xml: bool = False) -> str:
    """The shell's text, with values escaped if it is `xml`. A user's runs under the time limit."""
    return in_time(own_shells(edition), _render, edition, name, variables, xml)


def own_shells(edition: Edition) -> Path | None:
    """The user's template folder, if it holds any shell."""
    folder = edition.library.own
    if folder and any(folder.glob("styles/**/*.j2")):
        return folder
    return None


def _render(edition: Edition, name: str, variables: dict[str, Any], xml: bool) -> str:
    environment = Sandbox(edition.library, autoescape=xml)
    shared = {"style": edition.style, "terms": edition.terms.values}
    with located(environment):
        return environment.get_template(str(edition.style_file(name))).render(shared | variables)
