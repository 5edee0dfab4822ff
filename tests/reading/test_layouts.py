"""Totals, headers, sheets and kinds of file."""

import gzip
import importlib.util
import json
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from support import cli, csv_file, dataset, needs, synthetic, text_file, typed, workbook

from reportgen import InputError, limits
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.language.notes import reading_notes
from reportgen.preparing.inspection import inspect


def sales(n=60, seed=0):
    rng = np.random.default_rng(seed)
    regions = np.sort(rng.choice(["east", "north", "west"], n))
    return pd.DataFrame(
        {"region": regions, "a": rng.normal(50, 9, n).round(1), "y": rng.poisson(30, n)}
    )


def summary(rows, how, label):
    return pd.DataFrame([rows[["a", "y"]].agg(how).round(2).to_dict() | {"region": label}])[
        list(rows)
    ]


def with_subtotals(table, how, label):
    parts = [
        part
        for name, rows in table.groupby("region")
        for part in (rows, summary(rows, how, label.format(name)))
    ]
    return pd.concat([*parts, summary(table, how, label.format("all"))])


TOTALS = {
    "subtotals": lambda table: with_subtotals(table, "sum", "{} 汇总"),
    "subtotals in another language": lambda table: with_subtotals(table, "sum", "Ergebnis {}"),
    "subtotals without a label": lambda table: with_subtotals(table, "sum", ""),
    "subtotals all called Total": lambda table: with_subtotals(table, "sum", "Total"),
    "group means": lambda table: with_subtotals(table, "mean", "{} Ø"),
    "a last row": lambda table: pd.concat([table, summary(table, "sum", "Company")]),
    "a first row": lambda table: pd.concat([summary(table, "sum", "China"), table]),
    "sum and mean": lambda table: pd.concat([table, summary(table, "sum", "Σ"), summary(table, "mean", "per shop")]),
}  # fmt: skip


@pytest.mark.parametrize("case", TOTALS)
@pytest.mark.parametrize("seed", range(3))
def test_totals_are_skipped_whatever_their_label(tmp_path, case, seed):
    table = sales(seed=seed)
    path = csv_file(tmp_path, TOTALS[case](table))
    assert typed(path).frame["a"].tolist() == table["a"].tolist()
    assert len(typed(path, totals="keep").frame) == len(TOTALS[case](table))


def test_subtotals_in_a_long_file(tmp_path):
    table = sales(45_000)
    assert len(typed(csv_file(tmp_path, with_subtotals(table, "sum", "{} Σ"))).frame) == 45_000


def test_a_group_of_one_has_a_subtotal_too():
    table = sales().assign(region=["east"] * 30 + ["north"] + ["west"] * 29)
    assert len(typed(with_subtotals(table, "sum", "{}:")).frame) == 60


def test_no_row_of_noise_is_taken_for_a_total():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        n, width = rng.integers(5, 120), rng.integers(1, 5)
        numbers = rng.poisson(rng.choice([0.3, 3, 40]), (n, width)) * rng.choice([1, 0.1])
        brands = rng.choice(["Esso", "Total", "BP"], n) if n > 30 else [f"s{at}" for at in range(n)]
        assert len(typed(pd.DataFrame(numbers).assign(brand=brands).iloc[:, ::-1]).frame) == n, seed


def test_a_brand_called_total_may_end_the_table(tmp_path):
    table = sales().assign(region=["Esso", "BP", "Total"] * 20)
    assert len(typed(csv_file(tmp_path, table)).frame) == 60


@pytest.mark.parametrize(
    ("units", "names"),
    [(",,yuan", ["region", "a", "y yuan"]), ("-,(kg),", ["region", "a (kg)", "y"])],
)
def test_a_sparse_row_of_units_is_part_of_the_header(tmp_path, units, names):
    text = sales().to_csv(index=False, lineterminator="\n").replace("y\n", f"y\n{units}\n", 1)
    frame = typed(text_file(tmp_path, text)).frame
    assert (list(frame), len(frame)) == (names, 60)


@pytest.mark.parametrize("first", ["west,ND,31", "south,51.2,n.d.", "west,,28"])
def test_a_first_row_with_an_odd_cell_is_no_header(tmp_path, first):
    with pytest.raises(InputError, match="--header"):
        typed(text_file(tmp_path, first + "\n" + sales().to_csv(index=False, header=False)))


@pytest.mark.parametrize(
    ("names", "gap", "length"),
    [(["region", "a", "y"], 1, 60), (["region", "a", "y"], 0, 60), (["k", "v", "w"], 1, 9)],
)
def test_tables_side_by_side_are_asked_about(tmp_path, names, gap, length):
    left, right = ([list(own), *own.to_numpy().tolist()] for own in (sales(), sales(length, 1)))
    right[0] = names
    rows = [own + [None] * gap + (right[at] if at <= length else []) for at, own in enumerate(left)]
    path = workbook(tmp_path, {"s": rows})
    with pytest.raises(InputError, match=r"side by side.*--range A:C"):
        typed(path)
    assert typed(path, range="A:C").frame.shape == (60, 3)


def test_an_empty_column_inside_one_table_stops_nothing(tmp_path):
    rows = [["a", "b", None, "c", "d"], *([at, at % 3, None, at % 5, at % 7] for at in range(20))]
    assert list(typed(workbook(tmp_path, {"s": rows})).frame) == [*"abcd"]


def test_hidden_and_stray_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, header in (("data", ["a", "income"]), ("old", ["a", "y"]), ("stray", [1, 7])):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([header, *([n % 4, n % 9] for n in range(30))]):
                sheet.write_row(at, 0, row)
        book.get_worksheet_by_name("old").hide()
    with pytest.raises(InputError, match="no column “y”"):
        typed(path, target="y")
    assert typed(path, target="y", sheet="old").target == "y"
    sheets = inspect(PredictQuestion(data=path)).sheets
    assert [(own.n_rows, own.hidden, bool(own.problem)) for own in sheets] == [
        (30, False, False),
        (0, True, False),
        (0, False, True),
    ]
    done = cli("inspect", path)
    assert done.returncode == 0 and all(name in done.stdout for name in ("data", "old", "stray"))


def test_big5_and_a_named_encoding(tmp_path):
    text = "年齡,體重,地區\n" + "51.3,3.67,臺北\n48,4,高雄\n" * 9
    assert list(typed(text_file(tmp_path, text, encoding="big5")).frame) == ["年齡", "體重", "地區"]
    path = text_file(tmp_path, "年齢,なまえ\n1,あ\n2,い\n", encoding="shift_jis")
    assert list(typed(path, encoding="shift_jis").frame) == ["年齢", "なまえ"]
    for wrong in ("utf-8", "nonsense"):
        with pytest.raises(InputError, match=f"encoding “{wrong}”"):
            typed(path, encoding=wrong)


def test_one_table_inside_an_archive(tmp_path, monkeypatch):
    book = workbook(tmp_path, {"s": [["a", "b"], [1, 2], [3, 5]]})
    (packed := tmp_path / "t.csv.gz").write_bytes(
        gzip.compress(b"a,b\n1,2\n3,5\n" + b"\n" * 3_000_000)
    )
    with zipfile.ZipFile(zipped := tmp_path / "t.zip", "w") as archive:
        archive.write(book, "附件/book.xlsx")
        archive.writestr("__MACOSX/附件/._book.xlsx", "x")
    assert typed(zipped).frame["b"].tolist() == [2, 5]
    with zipfile.ZipFile(zipped, "a") as archive:
        archive.writestr("more.csv", "a\n1\n")
    with pytest.raises(InputError, match="holds 2 files"):
        typed(zipped)
    monkeypatch.setattr(limits, "FILE_MEGABYTES", limits.FILE_MEGABYTES._replace(most=1))
    with pytest.raises(InputError, match="megabytes"):
        typed(packed)


@needs("soffice", "localc")
def test_an_ods_file_with_merged_cells(tmp_path):
    rows = [["site", "v"], ["A", 1], [None, 2], ["B", 5], [None, 4]]
    book = workbook(tmp_path, {"s": rows}, [(1, 0, 2, 0), (3, 0, 4, 0)])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "--outdir", tmp_path, book]
    subprocess.run(command, check=True, capture_output=True)
    assert typed(book.with_suffix(".ods")).frame["site"].tolist() == [*"AABB"]


@pytest.mark.parametrize(("start", "package"), [(b"PAR1", "pyarrow"), (b"$FL2", "pyreadstat")])
def test_a_statistical_file_names_its_package_or_its_damage(tmp_path, start, package):
    (path := tmp_path / "table.bin").write_bytes(start + bytes(300))
    message = "damaged" if importlib.util.find_spec(package) else f"pip install {package}"
    with pytest.raises(InputError, match=message):
        typed(path)


@pytest.mark.parametrize(
    "start", ["<meta charset=utf-8><table>", "\n<!DOCTYPE html>", "MIME-Version: 1.0"]
)
def test_a_web_page_called_xls_is_named(tmp_path, start):
    with pytest.raises(InputError, match=r"web page \(HTML\)"):
        typed(text_file(tmp_path, start + "\n<tr><td>1,2</td></tr>\n" * 5, "t.xls"))


def predicted(labelled, new):
    table = synthetic().assign(x=np.resize(labelled, 300))
    loaded = dataset(table, predict=table[: len(new)].drop(columns="y").assign(x=new))
    return loaded.unlabelled.frame["x"].tolist(), loaded


@pytest.mark.parametrize(
    ("labelled", "new", "expected"),
    [
        ([f"{n}cm" for n in range(40, 80)], ["70", "0.7m", "~70 cm"], [70, 70, 70]),
        (range(40, 80), ["70", "70cm", "~70", "-999"], [70, 70, 70, np.nan]),
        ([f"{n}%" for n in range(40, 80)], ["51.5", "48"], [0.515, 0.48]),
        (range(40, 80), ["51.5%", "48%"], [51.5, 48]),
        ([f"{n}万" for n in range(1, 30)], ["85000", "1.2亿"], [8.5, 12000]),
        (range(500, 30000, 700), ["1.2万", "3万"], [12000, 30000]),
        (["AA", "Aa", "aa", "Red"], ["aa", "RED"], ["aa", "Red"]),
    ],
)
def test_rows_to_predict_get_the_labelled_rows_units_and_spellings(labelled, new, expected):
    assert predicted(labelled, new)[0] == pytest.approx(expected, nan_ok=True)


def test_rows_to_predict_in_another_currency_are_asked_about():
    with pytest.raises(InputError, match="convert"):
        predicted([f"${n}" for n in range(40, 80)], ["¥300", "¥420"])


def test_inspect_shows_both_files_and_says_nothing_of_columns_left_out(tmp_path):
    table = synthetic().rename(columns={"noise": "noise level"}).astype({"noise level": "str"})
    table.loc[0, "noise level"] = "oops"
    new = table[:40].assign(size=table["size"] * 100, colour="mauve", age="about")
    files = csv_file(tmp_path, table), "--predict", csv_file(tmp_path, new, "new.csv")
    printed = cli("inspect", *files, "-t", "y", "--drop", "noise").stdout
    assert "“noise” is taken for the column “noise level”" in printed and "oops" not in printed
    assert "Is it in another unit?" in printed and "“mauve”" in printed and "“about”" in printed
    seen = json.loads(cli("inspect", *files, "-t", "y", "--json").stdout)
    kinds = {own["column"]: own["kind"] for own in seen["to_predict"]["mismatches"]}
    assert kinds == {"colour": "levels", "size": "scale", "age": "blank"}


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([], [["平均分", 70, 71, 69], ["最高分", 99, 98, 97], ["及格率", 0.9, 0.8, 0.7]]),
        ([], [["AVG", 70, 71, 69], ["STDEV", 9.1, 8.2, 7.3], ["CV%", 13, 12, 11]]),
        ([["全  国", 2100, 70, 68]], []),
        ([["甲", 1, 2, 3]], []),
        ([["(1)", "(2)", "(3)", "(4)"]], []),
    ],
)
def test_a_grade_sheet_or_a_yearbook_keeps_only_its_samples(tmp_path, above, below):
    scores = np.random.default_rng(0).integers(40, 100, (30, 3)).tolist()
    rows = [[f"name {at}", *own] for at, own in enumerate(scores)]
    path = workbook(tmp_path, {"s": [["who", "a", "b", "c"], *above, *rows, *below]})
    assert typed(path).frame[["a", "b", "c"]].to_numpy().tolist() == scores


def test_a_row_that_only_heads_others_is_no_sample(tmp_path):
    rows = [[f"city {at}", at * at, 7 * at % 11, at % 5] for at in range(20)]
    sheet = [["place", "a", "b", "c"], *rows[:9], ["东部地区"], *rows[9:]]
    prepared = typed(workbook(tmp_path, {"s": sheet}))
    assert len(prepared.frame) == 20 and prepared.record.source.note_rows == [11]


def test_a_guessed_encoding_is_named(tmp_path):
    path = text_file(tmp_path, "city,x\n東京都,1\n大阪府,2\n", encoding="shift_jis")
    assert "--encoding" in "".join(reading_notes(typed(path).record, []))
    assert typed(path, encoding="shift_jis").frame.city.iloc[0] == "東京都"
