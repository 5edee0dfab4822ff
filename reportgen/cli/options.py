"""The flags. Each is made from the description of the setting that it fills."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from reportgen.errors import say
from reportgen.kinds import all_kinds
from reportgen.settings.base import Settings
from reportgen.settings.rendering import Rendering
from reportgen.settings.table import TableQuestion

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
QUESTION = flags_of(*(kind.settings for kind in all_kinds()))
PAPER = flags_of(Rendering)
JOBS = {"jobs": PAPER["jobs"]}


def taking(*groups: Flags) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags. They arrive in its `**flags`, as None where not given."""

    def decorate(command: Any) -> Any:
        signature = inspect.signature(command)
        *parameters, _ = signature.parameters.values()
        for group in groups:
            for key, annotation in group.items():
                parameters.append(
                    inspect.Parameter(
                        key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
                    )
                )
                command.__annotations__[key] = annotation
        command.__signature__ = signature.replace(parameters=parameters)
        return command

    return decorate


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that the user gave."""
    return {name: value for name, value in flags.items() if value is not None and value != []}
