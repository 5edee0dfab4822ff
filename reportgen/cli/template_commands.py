"""The commands under `reportgen templates`. Each imports its stage only when it runs."""

from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.cli.options import APP_SETTINGS, LANGUAGE, TEMPLATES, taking
from reportgen.errors import message_language, refusal, say

templates = typer.Typer(
    help=say("List, copy and check templates.", "列出、复制和检查模板。"), **APP_SETTINGS
)
TemplateFolderArgument = Annotated[
    Path, typer.Argument(metavar="DIR", help=say("Your template folder.", "自定义模板文件夹。"))
]


@templates.command(
    "list", help=say("Show the sections and their blocks.", "列出各节及其中的 block。")
)
@taking(LANGUAGE, TEMPLATES)
def list_templates(**flags: Any) -> None:
    """One line for each template file."""
    from reportgen.document.catalogue import blocks_by_file
    from reportgen.document.library import Library

    library = Library(flags["templates"])
    language = flags["lang"] or message_language()
    for name, blocks in blocks_by_file(library, language).items():
        print(f"{name}: {', '.join(blocks)}" if blocks else name)


@templates.command(
    "copy", help=say("Copy the built-in templates, or those named.", "复制全部或指定的内置模板。")
)
def copy_templates(
    folder: TemplateFolderArgument,
    names: Annotated[list[str] | None, typer.Argument(help="abstract, zh/terms, cumcm …")] = None,
) -> None:
    """Never overwrites a file that the folder has."""
    from reportgen.document import library as templating

    try:
        copied, existing = templating.copy_templates(folder, names or [])
    except OSError as error:
        raise refusal(
            f"Cannot write to {folder}: {error.strerror}.", f"无法写入 {folder}：{error.strerror}。"
        ) from error
    for path in copied:
        print(path)
    for path in existing:
        print(say(f"{path} exists, and was left as it is.", f"{path} 已存在，未作改动。"))


@templates.command(
    "check",
    help=say("Render your templates against sample results.", "用示例结果试渲染自定义模板。"),
)
def check_templates(folder: TemplateFolderArgument) -> None:
    """Ends at the first template that fails."""
    from reportgen.export.trial import try_templates

    count = try_templates(folder)
    print(
        say(
            f"The templates rendered {count} sample papers without an error.",
            f"模板成功渲染了 {count} 份示例论文。",
        )
    )


@templates.command(
    "reference",
    help=say(
        "Print every variable, function and filter.", "列出模板可用的全部变量、函数和过滤器。"
    ),
)
def template_reference() -> None:
    """Prints UTF-8 whatever the console's code page, so that it can be saved to a file."""
    from reportgen.document.catalogue import reference

    typer.echo(reference().encode(), nl=False)
