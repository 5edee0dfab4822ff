import pytest
import typst
from support import cli

from reportgen.checking import pages, rules
from reportgen.document.library import Library
from reportgen.language.fonts import BUNDLED

CUMCM = '#set page("a4", margin: 26mm, numbering: "1")\n#set text(12pt, font: "Noto Serif SC")\n'
MCM = '#set page("us-letter", margin: 1in, header: context [Team 2700001 #h(1fr) Page #counter(page).display()])\n#set text(12pt)\n'
ZH, EN = (
    "摘要\n\n关键词：树\n#pagebreak()\n一、问题\n\n#lorem(200)\n",
    "Summary\n#pagebreak()\n#lorem(200)\n",
)


def pdf(tmp_path, source):
    path = tmp_path / "paper.pdf"
    path.write_bytes(typst.compile(source.encode(), font_paths=[str(BUNDLED["serif"].parent)]))
    return path


@pytest.mark.parametrize(
    ("style", "source", "breach"),
    [
        ("cumcm", CUMCM + ZH, None),
        ("cumcm", CUMCM + ZH + "#pagebreak()\n附录\n" + "#pagebreak()\nx" * 40, None),
        ("cumcm", CUMCM + ZH + "#pagebreak()\nx" * 30, "The body has 31 pages"),
        ("cumcm", CUMCM.replace("a4", "us-letter") + ZH, "paper size"),
        ("cumcm", CUMCM.replace("26mm", "(x: 20mm, y: 26mm)") + ZH, "margin"),
        ("cumcm", CUMCM + "封面\n#pagebreak()\n" + ZH, "first page"),
        ("cumcm", CUMCM + ZH.replace("#pagebreak()", ""), "body starts"),
        ("cumcm", CUMCM + ZH.replace("关键词", "#pagebreak()\n关键词"), "abstract runs"),
        ("cumcm", CUMCM + ZH + "\n目录\n", "table of contents"),
        ("cumcm", CUMCM.replace(', numbering: "1"', "") + ZH, "page number"),
        ("cumcm", '#set document(author: "A Team")\n' + CUMCM + ZH, "author"),
        ("huawei", CUMCM + "#set page(header: [页眉])\n" + ZH, "header"),
        ("mcm", MCM + EN, None),
        ("mcm", MCM + EN + "#pagebreak()\nx" * 24, "26 pages"),
        ("mcm", MCM.replace("12pt", "11pt") + EN, "11.0 pt"),
        ("mcm", MCM + EN + '#text(font: "Noto Serif SC")[中文]', "Chinese"),
    ],
)
def test_each_breach_is_named_and_nothing_else(tmp_path, style, source, breach):
    found = rules.breaches(pages.read_pdf(pdf(tmp_path, source)), Library().style(style)["rules"])
    assert [breach in own for own in found] == [True] * bool(breach), found


def test_reminders_do_not_fail_and_breaches_do(tmp_path):
    path = pdf(tmp_path, MCM.replace("2700001", "") + EN)
    done = cli("check", path, "--style", "mcm")
    assert done.returncode == 0 and "no team number" in done.stdout and "AI use" in done.stdout
    assert cli("check", path, "--style", "cumcm").returncode == 1
    path.write_text("no PDF")
    assert cli("check", path).returncode == 2
