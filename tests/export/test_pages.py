"""How text, figures and long tables fall on the pages."""

import re
import zipfile

import pytest
from PIL import Image
from support import needs_pango, pdf_text, stored, text_file

import reportgen
from reportgen.checking import pages

ENGINES = [pytest.param("weasyprint", marks=needs_pango), "typst"]
PARAGRAPH = "本文的结果为 0.847，这句话只用来占据版面，其中夹有 AUC 等西文，并且足够长。" * 4
LONG_TABLE = "|a|b|\n|-|-|\n" + "|row|1|\n" * 60 + "\n: 长表\n"


def rendered(folder, text, formats="pdf", **options):
    text_file(folder, text, "text/zh/rewritten/problem.md")
    Image.new("RGB", (100, 100)).save(folder / "text/zh/square.png")
    reportgen.render(stored("binary"), folder, "zh", formats, sections="problem", jobs=1, **options)
    return folder / "zh"


@pytest.mark.parametrize("engine", ENGINES)
def test_text_fills_the_page_and_is_justified_and_a_long_table_says_continued(tmp_path, engine):
    picture = "![方图](square.png){width=100%}\n\n"
    text = f"{PARAGRAPH}\n\n" * 4 + picture + f"{PARAGRAPH}\n\n" * 6 + LONG_TABLE
    path = rendered(tmp_path, text, pdf_engine=engine) / "paper.pdf"
    texts = ["".join(page.split()) for page in pdf_text(path)]
    assert "方图" in texts[1] and "".join(texts).count("足够长") == 40
    start = next(number for number, page in enumerate(texts) if "长表" in page)
    assert ["续表1" in page for page in texts] == [
        number > start and "row" in page for number, page in enumerate(texts)
    ]
    assert "续表1" in texts[start + 1]

    first = pages.read_pdf(path).pages[0]
    marks = [mark for mark in first.marks if mark.bottom < 275 and not mark.text.isspace()]
    assert max(mark.bottom for mark in marks) > 26 + 0.8 * 245
    line_ends = {}
    for mark in marks:
        line = int((mark.top + mark.bottom) / 2 // 3)
        line_ends[line] = max(line_ends.get(line, 0), mark.right)
    assert sum(end > 183 for end in line_ends.values()) >= 12


def test_words_heading_numbers_are_live_and_latex_says_continued(tmp_path):
    folder = rendered(tmp_path, f"# 背景\n\n## 细节\n\n{LONG_TABLE}", "docx,tex")
    with zipfile.ZipFile(folder / "paper.docx") as file:
        assert "一、" not in file.read("word/document.xml").decode()
        assert re.search(
            r"chineseCounting.*%1、.*isLgl.*%1\.%2",
            file.read("word/numbering.xml").decode(),
            re.DOTALL,
        )
    assert re.search(
        r"endfirsthead\s+.multicolumn\{2\}\{c\}\{续表.*?ref",
        (folder / "paper.tex").read_text("utf-8"),
    )
