import re
from collections import Counter

import pandas as pd
import pytest
from support import QUICK, TASKS, document, prose, stored

import reportgen
from reportgen.document import pandoc
from reportgen.document.sections import default_sections
from reportgen.kinds import kind_named
from reportgen.language.fonts import CJK
from reportgen.language.numbers import Numbers

SECTIONS = default_sections([kind_named("predict")])


def numbers(text):
    return Counter(re.findall(r"\d+\.\d+%?|\d{2,}%?", text))


@pytest.mark.parametrize("length", ["brief", "full"])
@pytest.mark.parametrize("task", TASKS)
def test_both_languages_carry_the_same_numbers(task, length):
    sections = [name for name in SECTIONS if name != "references"]
    zh, en = (
        numbers(prose(stored(task), lang, style="plain", length=length, sections=sections))
        for lang in ("zh", "en")
    )
    assert zh == en and zh[f"{stored(task).best.test[stored(task).metric]:.3f}"] >= 3


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("length", ["brief", "full"])
@pytest.mark.parametrize("task", TASKS)
def test_every_figure_and_table_is_referred_to_and_no_python_shows(task, length, lang):
    blocks, referred = document(stored(task), lang, length=length).blocks, set()
    pandoc.walk(blocks, lambda own: (own["t"] == "Reference" and referred.add(own["key"])) or own)
    assert {own["key"] for own in blocks if own["t"] in ("Tabular", "Picture")} <= referred
    assert not re.search(
        r"\b(nan|None|True|max_\w+|min_samples\w+|roc_auc|f1_macro)\b|\*\*|\\\\|\{\{",
        pandoc.plain_text(blocks),
    )


@pytest.mark.parametrize("name", SECTIONS)
def test_each_section_renders_alone(name):
    assert bool(prose(stored("binary"), "zh", sections=name).strip()) == (name != "references")


def test_display_names_leave_no_chinese_in_english():
    assert not CJK.search(prose(stored("binary"), length="full"))


def test_chinese_has_no_stray_spaces():
    text = prose(stored("binary"), "zh")
    assert not re.search(r"[\u4e00-\u9fff] [\u4e00-\u9fff]| [，。；：]|[，。；：] ", text)


def test_several_questions_share_their_frame_and_explain_each_method_once():
    results = stored("binary").model_copy(
        update={"questions": [stored(task).questions[0] for task in TASKS]}
    )
    text, blocks = prose(results, "zh"), document(results, "zh").blocks
    assert "针对问题三" in text and "问题二的建模与求解" in text
    for said_once in ("用有放回抽样", "参考文献", "主要符号见", "所用的数据和方法如"):
        assert text.count(said_once) == 1, said_once
    tables = [own["number"] for own in blocks if own["t"] == "Tabular"]
    assert tables == list(range(1, len(tables) + 1))


def test_numbers():
    plain = Numbers()
    assert [plain.fixed(-0.0001), plain.fixed(-0.25), plain.percent(0.2654), plain.fixed(None)] == [
        "0.000",
        "−0.250",
        "26.5%",
        "—",
    ]
    assert [
        plain.number(180921.4),
        plain.number(0.012346),
        plain.number(1.5e-9),
        plain.number(113.98084, 0.03),
    ] == ["180921", "0.01235", "1.5e−09", "113.981"]
    assert [plain.exact(12.0), plain.exact(1500.0), plain.exact(0.3815), plain.p_value(0.0099)] == [
        "12",
        "1500",
        "0.3815",
        "p = 0.009",
    ]


def test_english_steps_use_display_names_and_no_chinese_sheet_names(tmp_path):
    rows = pd.DataFrame({"id": range(60), "重量": [at * 7 % 23 for at in range(60)]})
    rows["kind"] = ["kind", "b", "c"] * 20
    labels = pd.DataFrame({"id": range(60), "y": [at % 2 for at in range(60)]})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, sheet in {"表一": rows, "表二": labels, "表三": rows[:5]}.items():
            sheet.to_excel(book, sheet_name=name, index=False)
    results = reportgen.analyze(
        tmp_path / "book.xlsx",
        "y",
        sheet="表一",
        predict="表三",
        join=[{"sheet": "表二", "on": "id"}],
        filter=["`重量` >= 1 or kind == 'kind'"],
        columns={"重量": {"name": {"en": "weight"}}, "kind": {"name": {"en": "sort"}}},
        **QUICK,
    )
    english = prose(results, "en")
    assert "weight ≥ 1 or sort = kind" in english and not CJK.search(english)
    assert all(name in prose(results, "zh") for name in ("表一", "表二", "表三"))


@pytest.mark.parametrize(
    ("models", "said", "unsaid"),
    [
        (["id3"], "The ID3 tree model uses the categories themselves.", "one-hot"),
        (["boosting"], "For gradient boosting, each value of", "one-hot"),
        (["tree", "boosting"], "For gradient boosting, each value is instead", "themselves"),
        (["tree"], "We one-hot encode", "mean target"),
    ],
)
def test_only_the_encodings_of_the_fitted_models_are_told(models, said, unsaid):
    results = stored("binary")
    answer = results.questions[0]
    fitted = {"baseline": answer.baseline} | dict.fromkeys(models, answer.best)
    answer = answer.model_copy(update={"models": fitted, "best_model": models[0]})
    text = prose(results.model_copy(update={"questions": [answer]}), sections="data")
    assert said in text and unsaid not in text
