"""The flags. Each is made from the description of the setting that it fills."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from reportgen.errors import say
from reportgen.kinds import all_settings
from reportgen.settings.base import Settings
from reportgen.settings.rendering import Rendering
from reportgen.settings.table import TableQuestion

APP_SETTINGS: Any = {
    "add_completion": False,
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}
# A flag's annotation for Typer, by the key of its setting.
Flags = dict[str, Any]


def flags_of(*models: type[Settings]) -> Flags:
    """The flags of these groups of settings."""
    flags = {}
    for model in models:
        for key, about in model.descriptions().items():
            if about.flag is None:
                continue
            option = typer.Option(
                *about.flag.names,
                help=say(about.english, about.chinese),
                metavar=about.flag.metavar,
                show_default=False,
            )
            flags[key] = Annotated[about.flag.type | None, option]
    return flags


READING = flags_of(TableQuestion)
QUESTION = flags_of(*all_settings().values())
PAPER = flags_of(Rendering)
JOBS = {"jobs": PAPER["jobs"]}
LANGUAGE = {"lang": PAPER["lang"]}
TEMPLATES = {"templates": PAPER["templates"]}
# A batch has its own --target, which may be repeated.
BATCH_QUESTION = {key: flag for key, flag in QUESTION.items() if key not in ("target", "targets")}


def _keyword_parameter(key: str, annotation: Any) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(key, kind, default=None, annotation=annotation)


def taking(*groups: Flags) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. They arrive in its `**flags`, as None where not given."""

    def decorate(command: Any) -> Any:
        signature = inspect.signature(command)
        *parameters, _ = signature.parameters.values()
        for group in groups:
            for key, annotation in group.items():
                parameters.append(_keyword_parameter(key, annotation))
                command.__annotations__[key] = annotation
        command.__signature__ = signature.replace(parameters=parameters)
        return command

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that the user gave."""
    return {name: value for name, value in flags.items() if value is not None and value != []}
