"""The commands. Each imports its stage only when it runs, which keeps `--help` quick."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.cli.options import JOBS, PAPER, QUESTION, READING, given, taking
from reportgen.errors import refusal, say

APP_SETTINGS: Any = {
    "add_completion": False,
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}
app = typer.Typer(
    help=say("Turn a table into a modelling paper.", "把一张数据表写成建模论文。"), **APP_SETTINGS
)
templates = typer.Typer(
    help=say("List, copy and check templates.", "列出、复制和检查模板。"), **APP_SETTINGS
)

Data = Annotated[
    Path, typer.Argument(help=say("A table, or a study.toml.", "数据表或 study.toml。"))
]
Results = Annotated[
    Path, typer.Argument(metavar="DIR", help=say("An output folder.", "输出文件夹。"))
]
Out = Annotated[
    Path, typer.Option("--out", "-o", metavar="DIR", help=say("The output folder.", "输出文件夹。"))
]


def _switch(name: str, english: str, chinese: str) -> Any:
    return typer.Option(name, help=say(english, chinese))


def _version(asked: bool) -> None:
    if asked:
        import reportgen

        print(f"reportgen {reportgen.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    pass


def _run(data: Path, out: Path, flags: dict[str, Any], papers: bool) -> None:
    from reportgen import pipeline
    from reportgen.cli import display
    from reportgen.study import make_study

    study = make_study(data, given(flags))
    with display.stages(pipeline.n_steps(study)) as done:
        results, written = pipeline.run(study, out, done, papers)
    display.show_results(results)
    raise typer.Exit(display.show_files(written))


@app.command(help=say("Analyse a table, then write the paper.", "分析数据并生成论文。"))
@taking(QUESTION, PAPER)
def run(data: Data, out: Out = Path("out"), **flags: Any) -> None:
    _run(data, out, flags, papers=True)


@app.command(
    help=say("Analyse a table, and write only results.json.", "只分析数据，写出 results.json。")
)
@taking(QUESTION, JOBS)
def analyze(data: Data, out: Out = Path("out"), **flags: Any) -> None:
    _run(data, out, flags, papers=False)


@app.command(
    help=say(
        "Write the paper from DIR/results.json, without refitting.",
        "由 DIR/results.json 生成论文，不重新训练。",
    )
)
@taking(PAPER)
def render(
    folder: Results,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "-o", metavar="DIR", help=say("Write elsewhere.", "写到别的文件夹。")
        ),
    ] = None,
    watch: Annotated[
        bool,
        _switch(
            "--watch",
            "Rebuild when a template or your text changes.",
            "模板或自写文字改动后自动重建。",
        ),
    ] = False,
    **flags: Any,
) -> None:
    from reportgen import pipeline, storage
    from reportgen.cli import display, watching
    from reportgen.export.papers import TEXT_FOLDER
    from reportgen.settings.rendering import Rendering
    from reportgen.storage import FILE_NAME
    from reportgen.study import validated

    home = folder.parent if folder.suffix == ".json" else folder
    options = pipeline.with_remembered_templates(validated(Rendering, given(flags)), home)

    def build() -> int:
        with display.stages(1, "write") as done:
            written = pipeline.render(storage.load(folder), out or home, options, home, done)
        return display.show_files(written)

    if watch:
        watching.rebuild_on_change(build, [home / TEXT_FOLDER, home / FILE_NAME, options.templates])
    raise typer.Exit(build())


@app.command(
    help=say(
        "Show what is read, and how each column would be used.", "查看读到的数据和各列的用途。"
    )
)
@taking(READING)
def inspect(
    data: Data,
    as_json: Annotated[bool, _switch("--json", "Print JSON.", "输出 JSON。")] = False,
    **flags: Any,
) -> None:
    from reportgen.cli.reading_report import show_inspection
    from reportgen.preparing.inspection import inspect as inspect_table
    from reportgen.preparing.steps import ask
    from reportgen.study import make_study

    study = make_study(data, given(flags))
    questions = study.table_questions()
    for question in questions[:1] if as_json else questions:
        seen = inspect_table(question, question.targets_among(questions))
        if as_json:
            text = json.dumps(seen.model_dump(mode="json"), ensure_ascii=False, indent=1)
            typer.echo(text.encode())
        else:
            show_inspection(seen)
        ask(seen.questions)


@app.command(
    help=say("Write a commented study.toml for this table.", "为这张表生成带注释的 study.toml。")
)
@taking(READING)
def init(
    data: Data,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE")] = Path("study.toml"),
    **flags: Any,
) -> None:
    from reportgen.preparing.starter import write_starter
    from reportgen.study import make_study

    path = write_starter(make_study(data, given(flags)).table_questions()[0], out)
    print(
        say(
            f"Wrote {path}. Edit it, then: reportgen run {path}",
            f"已写入 {path}。修改后运行：reportgen run {path}",
        )
    )


@app.command(help=say("Run many data sets, and compare them.", "批量处理多个数据集并汇总比较。"))
@taking({key: flag for key, flag in QUESTION.items() if key != "target"}, PAPER)
def batch(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            help=say(
                "Files, folders, patterns or a batch.toml.", "文件、文件夹、通配符或 batch.toml。"
            )
        ),
    ],
    out: Out = Path("out"),
    targets: Annotated[
        list[str] | None,
        typer.Option(
            "--target",
            "-t",
            metavar="COL",
            help=say("The column to predict. May be repeated.", "要预测的列，可重复。"),
        ),
    ] = None,
    each_sheet: Annotated[
        bool | None,
        _switch("--each-sheet", "Take every sheet as a data set.", "每张工作表各作一个数据集。"),
    ] = None,
    **flags: Any,
) -> None:
    from reportgen import batching
    from reportgen.cli import display

    with display.entries() as progress:
        done = batching.batch(
            inputs,
            out,
            progress=progress,
            **given(flags | {"targets": targets, "each_sheet": each_sheet}),
        )
    raise typer.Exit(display.show_files(done.summary) or bool(done.failed))


@app.command(help=say("Test a PDF against a contest's format rules.", "按竞赛的格式规定检查 PDF。"))
@taking({"templates": PAPER["templates"]})
def check(
    pdf: Path,
    style: Annotated[str, typer.Option(help="cumcm, mcm, huawei.", metavar="NAME")] = "cumcm",
    **flags: Any,
) -> None:
    from reportgen.checking import pages, rules
    from reportgen.cli import display
    from reportgen.document.library import Library

    wanted, read = Library(flags["templates"]).style(style)["rules"], pages.read_pdf(pdf)
    breaches = rules.breaches(read, wanted)
    display.show_check(breaches, list(rules.reminders(read, wanted)), len(read.pages), style)
    raise typer.Exit(bool(breaches))


@app.command(
    help=say(
        "Write the anonymous supporting archive, DIR/supporting.zip.",
        "生成匿名的支撑材料 DIR/supporting.zip。",
    )
)
def pack(folder: Results) -> None:
    from reportgen import storage
    from reportgen.export import archive

    print(archive.pack(storage.load(folder), folder))


app.add_typer(templates, name="templates")
Own = Annotated[
    Path, typer.Argument(metavar="DIR", help=say("Your template folder.", "自定义模板文件夹。"))
]


@templates.command(
    "list", help=say("Show the sections and their blocks.", "列出各节及其中的 block。")
)
@taking({key: PAPER[key] for key in ("lang", "templates")})
def list_templates(**flags: Any) -> None:
    from reportgen.document.catalogue import blocks_by_file
    from reportgen.document.library import Library
    from reportgen.errors import message_language

    for name, blocks in blocks_by_file(
        Library(flags["templates"]), flags["lang"] or message_language()
    ).items():
        print(f"{name}: {', '.join(blocks)}" if blocks else name)


@templates.command(
    "copy", help=say("Copy the built-in templates, or those named.", "复制全部或指定的内置模板。")
)
def copy_templates(
    folder: Own,
    names: Annotated[list[str] | None, typer.Argument(help="abstract, zh/terms, cumcm …")] = None,
) -> None:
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
def check_templates(folder: Own) -> None:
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
    from reportgen.document.catalogue import reference

    typer.echo(reference().encode(), nl=False)
