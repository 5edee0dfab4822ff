"""The settings of the paper."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from reportgen.results.paper import Paper
from reportgen.results.record import Text
from reportgen.settings.base import About, Flag, Label, Names, Settings, overlay


class Rendering(Settings):
    """How the paper is written. What is unset comes from the results, then from the style."""

    lang: Annotated[
        Names | None, About("Languages. [default: zh]", "语言。[默认：zh]", Flag("zh,en"))
    ] = None
    formats: Annotated[
        Names | None,
        About(
            "Formats. [default: md,tex,pdf,docx]",
            "格式。[默认：md,tex,pdf,docx]",
            Flag("A,B", names=("--format",)),
        ),
    ] = None
    style: Annotated[
        Text | None,
        About(
            "cumcm, mcm, huawei or plain. [default: cumcm for zh, mcm for en]",
            "cumcm、mcm、huawei 或 plain。[默认：中文 cumcm，英文 mcm]",
            Flag("NAME"),
        ),
    ] = None
    length: Annotated[
        Literal["brief", "full"] | None,
        About(
            "How much to show. [default: the style's]",
            "篇幅。[默认：由样式决定]",
            Flag("brief|full"),
        ),
    ] = None
    pages: Annotated[
        int | None,
        About(
            "Shorten the paper to this many pages. [default: six below the style's limit]",
            "把论文压缩到这么多页。[默认：比样式的页数上限少 6 页]",
            Flag("N", type=int),
        ),
    ] = Field(default=None, ge=1)
    sections: Annotated[
        Names | None, About("Which sections, in which order.", "章节及其顺序。", Flag("A,B"))
    ] = None
    templates: Annotated[
        Path | None,
        About(
            "Your own templates, searched first.",
            "自定义模板文件夹，优先使用。",
            Flag("DIR", type=Path),
        ),
    ] = None
    pdf_engine: Annotated[
        Literal["auto", "weasyprint", "typst"] | None,
        About(
            "What sets the PDF. [default: weasyprint where it loads, else typst]",
            "PDF 排版引擎。[默认：能用 weasyprint 则用，否则用 typst]",
            Flag("weasyprint|typst"),
        ),
    ] = None
    heading_level: Annotated[
        int | None,
        About(
            "Top heading of LaTeX fragments: 1 section, 2 subsection.",
            "LaTeX 片段的最高级标题：1 为 section，2 为 subsection。",
            Flag("N", type=int),
        ),
    ] = Field(default=None, ge=1, le=3)
    title: Annotated[Text | None, About("The paper's title.", "论文标题。", Flag("TEXT"))] = None
    keywords: Annotated[
        Names | dict[str, Names] | None, About("Its keywords.", "关键词。", Flag("A,B"))
    ] = None
    team: Annotated[
        Label | None,
        About(
            "The team number, where the style prints one.",
            "队号（样式需要时才会印出）。",
            Flag("NUMBER"),
        ),
    ] = None
    problem: Annotated[str | None, About("The letter of the contest problem.", "赛题的题号。")] = (
        None
    )
    background: Annotated[
        Text | None, About("The problem's background, in Markdown.", "问题背景（Markdown）。")
    ] = None
    jobs: Annotated[
        int | None,
        About(
            "Processes to use. [default: the cores, up to 6]",
            "使用的进程数。[默认：核心数，至多 6]",
            Flag(
                "N",
                type=int,
                names=(
                    "--jobs",
                    "-j",
                ),
            ),
        ),
    ] = None

    def paper(self, stored: Paper | None = None) -> Paper:
        """The stored settings of a paper, with those that are set here in their place."""
        given = {key: getattr(self, key) for key in Paper.model_fields}
        return Paper(**overlay(dict(stored or Paper()), given))
