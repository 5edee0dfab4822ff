"""The commands. Each imports its stage only when it runs, which keeps `--help` quick."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.cli.options import (
    APP_SETTINGS,
    BATCH_QUESTION,
    JOBS,
    PAPER,
    QUESTION,
    READING,
    TEMPLATES,
    given,
    taking,
)
from reportgen.cli.template_commands import templates
from reportgen.errors import say

app = typer.Typer(
    help=say("Turn a table into a modelling paper.", "把一张数据表写成建模论文。"), **APP_SETTINGS
)


def _argument(english: str, chinese: str, metavar: str | None = None) -> Any:
    return typer.Argument(metavar=metavar, help=say(english, chinese))


def _option(english: str, chinese: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, metavar=metavar, help=say(english, chinese))


DataArgument = Annotated[Path, _argument("A table, or a study.toml.", "数据表或 study.toml。")]
FolderArgument = Annotated[Path, _argument("An output folder.", "输出文件夹。", metavar="DIR")]
InputsArgument = Annotated[
    list[Path],
    _argument("Files, folders, patterns or a batch.toml.", "文件、文件夹、通配符或 batch.toml。"),
]
OutOption = Annotated[
    Path, _option("The output folder.", "输出文件夹。", "--out", "-o", metavar="DIR")
]
ElsewhereOption = Annotated[
    Path | None, _option("Write elsewhere.", "写到别的文件夹。", "--out", "-o", metavar="DIR")
]
WatchOption = Annotated[
    bool,
    _option(
        "Rebuild when a template or your text changes.", "模板或自写文字改动后自动重建。", "--watch"
    ),
]
JsonOption = Annotated[bool, _option("Print JSON.", "输出 JSON。", "--json")]
TargetsOption = Annotated[
    list[str] | None,
    _option(
        "The column to predict. May be repeated.",
        "要预测的列，可重复。",
        "--target",
        "-t",
        metavar="COL",
    ),
]
EachSheetOption = Annotated[
    bool | None,
    _option("Take every sheet as a data set.", "每张工作表各作一个数据集。", "--each-sheet"),
]


def _version(asked: bool) -> None:
    if asked:
        import reportgen

        print(f"reportgen {reportgen.__version__}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True)] = False,
) -> None:
    """Holds the flags that come before any command."""


def _run(data: Path, out: Path, flags: dict[str, Any], papers: bool) -> None:
    from reportgen.study import make_study

    study = make_study(data, given(flags))
    if not study.questions:
        from reportgen.cli.reading_report import show_tables
        from reportgen.made_tables import write_tables

        workspace = study.workspace()
        show_tables(write_tables(workspace, study.inputs, out), workspace)
        return
    from reportgen import pipeline
    from reportgen.cli import display

    with display.stages(pipeline.n_steps(study)) as done:
        results, written = pipeline.run(study, out, done, papers)
    display.show_results(results)
    raise typer.Exit(display.show_files(written))


@app.command(help=say("Analyse a table, then write the paper.", "分析数据并生成论文。"))
@taking(QUESTION, PAPER)
def run(data: DataArgument, out: OutOption = Path("out"), **flags: Any) -> None:
    """The whole way from a table to its papers."""
    _run(data, out, flags, papers=True)


@app.command(
    help=say("Analyse a table, and write only results.json.", "只分析数据，写出 results.json。")
)
@taking(QUESTION, JOBS)
def analyze(data: DataArgument, out: OutOption = Path("out"), **flags: Any) -> None:
    """The first half of `run`, which computes."""
    _run(data, out, flags, papers=False)


@app.command(
    help=say(
        "Write the paper from DIR/results.json, without refitting.",
        "由 DIR/results.json 生成论文，不重新训练。",
    )
)
@taking(PAPER)
def render(
    folder: FolderArgument, out: ElsewhereOption = None, watch: WatchOption = False, **flags: Any
) -> None:
    """The second half of `run`, which needs no data."""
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
        "Copy sections to Markdown files, whose text then replaces theirs. Without names, list them.",
        "把章节复制为 Markdown 文件，改写后即取代原文；不写章节名则列出全部章节。",
    )
)
def rewrite(
    folder: FolderArgument,
    sections: Annotated[list[str] | None, typer.Argument(metavar="[SECTION]...")] = None,
    lang: Annotated[str | None, typer.Option(metavar="zh,en")] = None,
) -> None:
    """Prints each file that it has written."""
    from reportgen import pipeline, storage
    from reportgen.export import section_copies
    from reportgen.settings.rendering import Rendering
    from reportgen.study import validated

    results = storage.load(folder)
    home = folder.parent if folder.suffix == ".json" else folder
    options = pipeline.with_remembered_templates(validated(Rendering, given({"lang": lang})), home)
    if not sections:
        for name, title in section_copies.section_titles(results, options, home).items():
            print(f"{name:<18}{title}")
        return
    for path in section_copies.write_copies(results, sections, options, home):
        print(path)
    print(say(f"Edit, and then: reportgen render {home}", f"改写后运行：reportgen render {home}"))


@app.command(
    help=say(
        "Show what is read, and how each column would be used.", "查看读到的数据和各列的用途。"
    )
)
@taking(READING)
def inspect(data: DataArgument, as_json: JsonOption = False, **flags: Any) -> None:
    """Report on each question's table, or on the named one; as JSON, on the first only."""
    from reportgen.cli.reading_report import show_inspection
    from reportgen.preparing.inspection import inspect as inspect_table
    from reportgen.preparing.prepared import refuse_unsettled
    from reportgen.preparing.steps import Unanswered
    from reportgen.settings.base import Question
    from reportgen.settings.table import TableQuestion
    from reportgen.study import make_study

    name = flags.pop("table")
    study = make_study(data, given(flags))
    if name is not None or not study.questions:
        questions = [TableQuestion(table=table) for table in ([name] if name else study.tables)]
        # A table is shown without regard to any question's target.
        unaimed = [Question(name=name) for name in study.workspace().named_questions]
        workspace = replace(study.workspace(), questions=unaimed)
    else:
        questions = study.table_questions()
        workspace = study.workspace()
    for question in questions[:1] if as_json else questions:
        try:
            seen = inspect_table(question, workspace)
        except Unanswered as error:
            if len(questions) == 1:
                raise
            print(error)
            continue
        if as_json:
            text = json.dumps(seen.model_dump(mode="json"), ensure_ascii=False, indent=1)
            typer.echo(text.encode())
        else:
            show_inspection(seen)
        refuse_unsettled(seen.questions)


@app.command(
    help=say("Write a commented study.toml for this table.", "为这张表生成带注释的 study.toml。")
)
@taking(READING)
def init(
    data: DataArgument,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE")] = Path("study.toml"),
    **flags: Any,
) -> None:
    """Start a study file from the first question that the flags describe."""
    from reportgen.preparing.starter import write_starter
    from reportgen.study import make_study

    study = make_study(data, given(flags))
    path = write_starter(study.table_questions()[0], out)
    print(
        say(
            f"Wrote {path}. Edit it, then: reportgen run {path}",
            f"已写入 {path}。修改后运行：reportgen run {path}",
        )
    )


@app.command(help=say("Run many data sets, and compare them.", "批量处理多个数据集并汇总比较。"))
@taking(BATCH_QUESTION, PAPER)
def batch(
    inputs: InputsArgument,
    out: OutOption = Path("out"),
    targets: TargetsOption = None,
    each_sheet: EachSheetOption = None,
    **flags: Any,
) -> None:
    """Exits with 1 if a data set failed, or a summary could not be written."""
    from reportgen import batching
    from reportgen.cli import display

    settings = given(flags | {"targets": targets, "each_sheet": each_sheet})
    with display.entries() as progress:
        done = batching.batch(inputs, out, progress=progress, **settings)
    raise typer.Exit(display.show_files(done.summary) or bool(done.failed))


@app.command(help=say("Test a PDF against a contest's format rules.", "按竞赛的格式规定检查 PDF。"))
@taking(TEMPLATES)
def check(
    pdf: Path,
    style: Annotated[str, typer.Option(help="cumcm, mcm, huawei.", metavar="NAME")] = "cumcm",
    **flags: Any,
) -> None:
    """Exits with 1 if a rule is breached."""
    from reportgen.checking import pages, rules
    from reportgen.cli import display
    from reportgen.document.library import Library

    wanted = Library(flags["templates"]).style(style)["rules"]
    read = pages.read_pdf(pdf)
    breaches = rules.breaches(read, wanted)
    display.show_check(breaches, list(rules.reminders(read, wanted)), len(read.pages), style)
    raise typer.Exit(bool(breaches))


@app.command(
    help=say(
        "Write the anonymous supporting archive, DIR/supporting.zip.",
        "生成匿名的支撑材料 DIR/supporting.zip。",
    )
)
def pack(folder: FolderArgument) -> None:
    """Prints where the archive is."""
    from reportgen import storage
    from reportgen.export import archive

    print(archive.pack(storage.load(folder), folder))


@app.command(
    help=say("Open a page on this computer that does all of this.", "在本机打开图形界面。")
)
def serve(
    folder: Annotated[
        Path, _argument("The study's folder.", "研究所在的文件夹。", "[DIR]")
    ] = Path(),
    port: Annotated[
        int,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=say("By default any free one.", "默认任选空闲的端口。"),
        ),
    ] = 0,
    no_browser: Annotated[
        bool, _option("Only print the address.", "只显示地址。", "--no-browser")
    ] = False,
) -> None:
    """Runs until Ctrl-C."""
    from reportgen.web import server

    server.serve(folder, port, opens_browser=not no_browser)


app.add_typer(templates, name="templates")
