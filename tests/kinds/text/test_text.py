import io
import json
import zipfile

import docx
import pytest
from PIL import Image
from support import cli, csv_file, pdf_text, prose, synthetic, text_file

import reportgen
from reportgen import InputError

CHAPTER = """# 配送路线

## 模型
总里程为 $3*4*5$，见 [](图/路线%20(1).png) 和 [](cost.csv)。

$$\\min \\sum_i d_i$$

![最优路线](<图/路线 (1).png>){width=40%}

![各车的费用](cost.csv)

### 求解
```python
# 不是标题 ![x](nowhere.png)
```
"""
STUDY = """
data = "table.csv"
models = "linear"
[[questions]]
target = "y"
[[questions]]
kind = "text"
text = "q2.md"
abstract = "最短里程为 **42 km**。"
code = ["src/solve.py", "src/lib/solve.m"]
"""


def picture(path, colour="red"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (60, 40), colour).save(path)


@pytest.fixture
def home(tmp_path):
    csv_file(tmp_path, synthetic())
    picture(tmp_path / "图/路线 (1).png")
    text_file(tmp_path, "车;费用\r\n01;1.50\r\n*B*|2;007\r\n\r\n", "cost.csv", "gbk")
    text_file(tmp_path, CHAPTER.replace("\n", "\r\n"), "q2.md", "gbk")
    text_file(tmp_path, "print('路线')\n", "src/solve.py")
    text_file(tmp_path, "disp(1)\n", "src/lib/solve.m")
    text_file(tmp_path, STUDY, "study.toml")
    return tmp_path


def alone(folder, chapter, settings=""):
    text_file(folder, chapter, "q.md")
    return reportgen.analyze(
        text_file(folder, f'kind = "text"\ntext = "q.md"\n{settings}', "s.toml"), jobs=1
    )


def test_a_chapter_is_numbered_with_the_rest_from_results_json_alone(home, tmp_path_factory):
    out = tmp_path_factory.mktemp("elsewhere")
    stored = reportgen.analyze(home / "study.toml", jobs=1).save(out)
    assert home.name not in stored.read_text(encoding="utf-8")
    reportgen.render(reportgen.load(out), out, sections="abstract,problem,data,chapter,appendix")

    paper = (out / "zh/paper.md").read_text(encoding="utf-8")
    before, chapter = paper.split("三、问题二：配送路线")
    figure, table = before.count("![图") + 1, before.count("\n表") + 1
    text = "".join("".join(pdf_text(out / "zh/paper.pdf")).split())
    for words in (
        "），最短里程为42km",
        "3.1模型",
        "3.1.1求解",
        f"见图{figure}和表{table}。",
        f"图{figure}最优路线",
        f"表{table}各车的费用",
        "011.50*B*|2007",
        "disp(1)",
    ):
        assert words in text
    assert figure > 1 and table > 1 and "# 不是标题 ![x](nowhere.png)" in chapter
    assert (out / "zh/figures/own-1.png").read_bytes() == (home / "图/路线 (1).png").read_bytes()
    assert "own-1.png" in (out / "zh/paper.tex").read_text(encoding="utf-8")
    assert len(docx.Document(out / "zh/paper.docx").inline_shapes) == figure

    assert cli("pack", out).returncode == 0
    with zipfile.ZipFile(out / "supporting.zip") as archive:
        assert archive.read("own_code_q2/solve.py").decode().strip() == "print('路线')"
        assert "own_code_q2/lib/solve.m" in archive.namelist()


def test_a_paper_of_text_alone_claims_no_analysis(tmp_path):
    results = alone(tmp_path, "We solve it.\n\n### Step\n\nDone.", 'lang = "en"')
    reportgen.render(results, tmp_path / "out", formats="md", jobs=1)
    paper = (tmp_path / "out/en/paper.md").read_text(encoding="utf-8")
    assert "### 1.1 Step" in " ".join(paper.split())
    for absent in ("Assumptions", "Discussion", "scikit-learn", "Keywords", "tables.xlsx"):
        assert absent not in paper
    checklist = (tmp_path / "out/en/checklist.md").read_text(encoding="utf-8")
    assert results.warnings == ["no_abstract"] and "The abstract has no paragraph" in checklist


def test_each_language_has_its_own_text(tmp_path):
    text_file(tmp_path, "中文正文", "zh.md")
    text_file(tmp_path, "English text", "en.md")
    study = text_file(tmp_path, 'kind = "text"\ntext = { zh = "zh.md", en = "en.md" }', "s.toml")
    results = reportgen.analyze(study, jobs=1)
    assert "中文正文" in prose(results, "zh") and "English text" not in prose(results, "zh")
    assert "English text" in prose(results, "en")
    text_file(tmp_path, 'kind = "text"\ntext = { zh = "zh.md" }', "s.toml")
    with pytest.raises(InputError, match="no text in “en”"):
        prose(reportgen.analyze(study, jobs=1), "en")


@pytest.mark.parametrize(
    ("chapter", "message"),
    [
        ("![a](gone.png)", "gone.png"),
        ("![a](../secret.png)", "no file in its folder"),
        ("![a](https://example.org/a.png)", "no file in its folder"),
        ("![a](broken.png)", "not a whole PNG"),
        ("![a](ragged.csv)", "line 3"),
        ("See [](plot.png).", "does not show it"),
        (" \n", "is empty"),
    ],
)
def test_a_fault_in_the_chapter_is_named(tmp_path, chapter, message):
    folder = tmp_path / "team"
    picture(tmp_path / "secret.png")
    picture(folder / "plot.png")
    text_file(folder, "not a picture", "broken.png")
    text_file(folder, "a,b\n1,2\n3,4,5\n6,7\n", "ragged.csv")
    with pytest.raises(InputError, match=message):
        alone(folder, chapter)


@pytest.mark.parametrize("key", ["text", "code"])
def test_a_study_cannot_take_files_from_outside_its_folder(tmp_path, key):
    text_file(tmp_path, "a secret", "secret.txt")
    text_file(tmp_path / "team", "Text.", "q.md")
    values = {"text": "q.md", key: "../secret.txt"}
    settings = "\n".join(f'{name} = "{value}"' for name, value in values.items())
    with pytest.raises(InputError, match="outside the study file's folder"):
        reportgen.analyze(text_file(tmp_path / "team", f'kind = "text"\n{settings}', "s.toml"))


def test_stored_code_cannot_be_written_outside_the_output_folder(tmp_path):
    stored = alone(tmp_path, "Text.").save(tmp_path / "out")
    values = json.loads(stored.read_text(encoding="utf-8")) | {"code": {"../../x.py": ""}}
    stored.write_text(json.dumps(values), encoding="utf-8")
    with pytest.raises(InputError, match="damaged"):
        reportgen.load(stored)


def test_a_setting_of_another_kind_is_named(tmp_path):
    with pytest.raises(
        InputError, match='“models” is a setting of questions with kind = "predict"'
    ):
        alone(tmp_path, "Text.", 'models = "tree"')


def test_a_batch_notices_a_changed_picture(tmp_path):
    picture(tmp_path / "plot.png")
    alone(tmp_path, "![Plot](plot.png)")

    def status():
        return (
            reportgen.batch(tmp_path / "*.toml", tmp_path / "out", formats="md").outcomes[0].status
        )

    assert (status(), status()) == ("analysed", "skipped")
    picture(tmp_path / "plot.png", "blue")
    assert status() == "analysed"
    with Image.open(io.BytesIO((tmp_path / "out/s/zh/figures/own-1.png").read_bytes())) as image:
        assert image.getpixel((0, 0)) == (0, 0, 255)
