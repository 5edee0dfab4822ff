import base64
import io

import pytest
from PIL import Image, PngImagePlugin
from support import text_file

import reportgen
from reportgen.document import pandoc
from reportgen.document.portable_math import portable
from reportgen.errors import OutputError
from reportgen.export.typst import _with_gaps
from reportgen.kinds.text.pictures import anonymous_picture

FIRST = r"""---
author: 张三
---
# 问题一：路线优化
[TOC]
<!-- 队友:张三 -->
## 1.1 模型建立
甲[^1]，[网站][a]，$5。
$$a=1 \tag{7}$$
$$b=2
- x \label{e}$$
见式(7)和$\eqref{e}$。$$c=3$$。

二、步骤
---

## 2.5 吨货车

Steps:
- one $$p=1 \\ q=2$$
- two

Cells:
| u | v |
|---|---|
| m<sup>2</sup> | x<br>y |

![图3 高图](tall.png)

![](tall.png)
<center>图4 居中</center>

<center><img src="tall.png" style="zoom:50%"></center>

![单列](one.csv)

![宽表](wide.csv)

$$\begin{cases}x\le 5 & 当 i>0\end{cases}$$

[^1]: 第一条
[a]: https://example.org/1
"""
SECOND = "乙[^1]，[网站][a]。<table></table>\n\n[^1]: 第二条\n\n[a]: https://example.org/2\n"
STUDY = """
[[questions]]
kind = "text"
text = "a.md"
code = "solve.m"
[[questions]]
kind = "text"
text = "b.md"
"""


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typed")
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", "Zhang")
    Image.new("RGB", (40, 300)).save(folder / "tall.png", pnginfo=notes)
    text_file(folder, "Model name\nRandom forest\n\nTree\n", "one.csv")
    header = ",".join(f"c{column}" for column in range(16))
    text_file(folder, header + "\n" + ",".join(["0.123456789012"] * 16), "wide.csv")
    text_file(folder, FIRST, "a.md")
    text_file(folder, SECOND, "b.md")
    text_file(folder, "disp(1)", "solve.m")
    results = reportgen.analyze(text_file(folder, STUDY, "s.toml"), jobs=1)
    results.save(folder / "out")
    reportgen.render(results, folder / "out", formats="md,tex", jobs=1)
    return folder / "out"


@pytest.mark.parametrize(
    "shown",
    [
        "[^1]: 第一条",
        "[^2]: 第二条",
        "(https://example.org/1)",
        "(https://example.org/2)",
        r"a=1 \tag{1}",
        r"- x \tag{2}",
        r"c=3 \text{。} \tag{3}",
        r"q=2 \end{gathered} \tag{4}",
        "见式(1)和(2)。",
        "Steps: - one",
        "| m<sup>2</sup> | x y |",
        "、问题一：路线优化",
        ".1 模型建立 甲",
        ".2 步骤",
        ".3 2.5 吨货车",
        "图 1 高图",
        "图 2 居中",
        "![图 3]",
        "| Random forest | | | | Tree |",
        "``` matlab",
    ],
)
def test_the_paper_shows_what_the_team_meant(out, shown):
    assert shown in " ".join((out / "zh/paper.md").read_text(encoding="utf-8").split())


def test_typed_numbers_are_not_doubled_and_the_team_is_told(out):
    paper = (out / "zh/paper.md").read_text(encoding="utf-8")
    assert "问题一：问题一" not in paper and "1.1 模型建立" not in paper and "TOC" not in paper
    first, second = reportgen.load(out).questions
    assert first.warnings == ["no_abstract", "typed_numbers"]
    assert second.warnings == ["no_abstract", "html_as_text"]


def test_tall_pictures_and_wide_tables_fit_the_page(out):
    latex = (out / "zh/paper.tex").read_text(encoding="utf-8")
    assert latex.count(r"width=0.17\linewidth") == 3
    assert latex.count("{}c0 & ") == 4


def test_no_name_is_stored(out):
    assert "张三" not in (out / "results.json").read_text(encoding="utf-8")
    (picture,) = reportgen.load(out).questions[0].pictures.values()
    assert b"Zhang" not in base64.b64decode(picture)


def test_a_photograph_is_turned_upright_and_loses_its_artist(tmp_path):
    exif = Image.Exif()
    exif.update({0x013B: "Zhang", 0x0112: 6})
    Image.new("RGB", (60, 40)).save(tmp_path / "p.jpg", exif=exif, comment="Zhang")
    _, content = anonymous_picture(tmp_path / "p.jpg")
    assert b"Zhang" not in content and Image.open(io.BytesIO(content)).size == (40, 60)


def test_bare_chinese_in_a_formula_becomes_text():
    assert portable(r"x_总 \text{当 i}") == r"x_{\text{总}} \text{当 i}"


def test_typst_parts_a_case_from_its_condition():
    formula = pandoc.math(_with_gaps(r"\begin{cases}5 & i\end{cases}"))
    assert "5 & quad i" in pandoc.write([pandoc.node("Para", [formula])], "typst")


def test_a_formula_that_cannot_be_set_is_quoted():
    with pytest.raises(OutputError, match=r"The formula “x\^” cannot be set"):
        pandoc.write([pandoc.node("Para", [pandoc.math("x^")])], "typst", "--fail-if-warnings")
