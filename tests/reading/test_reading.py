import contextlib
import csv
import datetime
import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from support import column, text_file, typed, workbook

from reportgen import InputError, limits
from reportgen.reading.cells import values

ROWS = [
    ["城市", "收入", "比例"],
    *(
        [city, f"{1200 + at}.5", f"0.{at + 11}"]
        for at, city in enumerate(["北京", "上海", "无"] * 3)
    ),
]
CLEAN = "\n".join(map(",".join, ROWS)) + "\n"


def same(first, second):
    pd.testing.assert_frame_equal(*(own.frame.reset_index(drop=True) for own in (first, second)))


SAVINGS = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "Chinese commas": CLEAN.replace(",", "，"),
    "padding": CLEAN.replace(",", " , "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n,,\n" + CLEAN.replace("\n", "\n\n") + ",,\n",
    "title": "附件 1：各城市收入, 2024\n\n" + CLEAN,
    "padded title": "附件 1,,\n" + CLEAN,
    "note": CLEAN + "\n注：数据来自统计局, 未经审核\n",
    "total": CLEAN + "合计,10840.5,1.35\n",
    "statistics": CLEAN + "平均值,1204.5,0.15\n标准差,2.7,0.03\n制表人,张三,2024-01-01\n",
    "subtotal": CLEAN.replace("上海,1204", "小  计,1,2\n上海,1204"),
    "total without a label": CLEAN + ",10840.5,1.35\n",
    "dashes under the header": CLEAN.replace("比例\n", "比例\n,-,—\n"),
    "offset": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("上海,1204", "城市,收入,比例\n上海,1204"),
    "full-width digits": CLEAN.replace("12", "１２"),
    "thousands": CLEAN.replace(",12", ',"1,2').replace(".5,", '.5",'),
    "percentages": CLEAN.replace(",0.", ",").replace("\n", "%\n").replace("比例%", "比例"),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_other_savings_read_as_the_clean_file(tmp_path, saving):
    same(
        typed(text_file(tmp_path, SAVINGS[saving], "other.txt")), typed(text_file(tmp_path, CLEAN))
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_encodings(tmp_path, encoding):
    frame = typed(text_file(tmp_path, CLEAN, encoding=encoding)).frame
    assert frame.iloc[2].to_dict() == {"城市": "无", "收入": 1202.5, "比例": 0.13}


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("≥3", "utf-8"),
        ("≥3", "gbk"),
        ("结果—甲·乙", "gbk"),
        ("堃", "gbk"),
        ("Zürich", "cp1252"),
        ("café", "cp1252"),
    ],
)
def test_one_foreign_word_among_numbers_decides_the_encoding(tmp_path, word, encoding):
    text = f"n,{word} x\n" + "1,2.5\n" * 200
    assert list(typed(text_file(tmp_path, text, encoding=encoding)).frame) == ["n", f"{word} x"]


def test_workbook_and_dataframe_equal_the_text_file(tmp_path):
    rows = [ROWS[0], *([city, float(a), float(b)] for city, a, b in ROWS[1:])]
    clean = typed(text_file(tmp_path, CLEAN))
    same(typed(workbook(tmp_path, {"empty": [], "data": rows})), clean)
    same(typed(pd.DataFrame(rows[1:], columns=rows[0])), clean)


def test_two_header_rows_and_merged_cells(tmp_path):
    rows = [["Title"], ["site", "before", None, "after", None], [None, "pH", "salt", "pH", "iron"]]
    rows += [[site, 7.1, 2, 6.5, 3] for site in ("A", None, None, "B", None)]
    merged = [(0, 0, 0, 4), (1, 0, 2, 0), (1, 1, 1, 2), (1, 3, 1, 4), (3, 0, 5, 0), (6, 0, 7, 0)]
    frame = typed(workbook(tmp_path, {"s": rows}, merged)).frame
    assert list(frame) == ["site", "before pH", "salt", "after pH", "iron"]
    assert list(frame["site"]) == list("AAABB")


def test_repeated_blank_and_numeric_names(tmp_path):
    rows = [["a", "a", None, 2020], *([at, at * 2, at * 3, at % 2] for at in range(6))]
    assert list(typed(workbook(tmp_path, {"s": rows})).frame) == ["a", "a (2)", "(C)", "2020"]


def test_the_sheet_with_the_target_is_taken_and_several_are_listed(tmp_path):
    path = workbook(
        tmp_path,
        {"one": [["a", "b"], [1, 2], [3, 4]], "two": [["b", "Price (yuan)"], [1, 2], [3, 5]]},
    )
    assert typed(path, target="price").record.source.sheet == "two"
    with pytest.raises(InputError, match=r"“one”, “two”.*--sheet"):
        typed(path, target="b")


def test_missing_marks_depend_on_the_type(tmp_path):
    numbers, reading = column(tmp_path, ["1", "NA", "无", "?", " ", "2", "inf", "3"])
    assert numbers.dropna().tolist() == [1, 2, 3]
    assert reading.marks == {"NA": 1, "无": 1, "?": 1, "inf": 1}
    words, _ = column(tmp_path, ["NA", "None", "无", "brick", "?"])
    assert words.dropna().tolist() == ["NA", "None", "无", "brick"]


def test_odd_cells_stay_in_a_number_column_and_are_reported(tmp_path):
    numbers, reading = column(tmp_path, [*"1212121212", "≥3", "about two"])
    assert numbers.iloc[10] == 3
    assert [(cell.row, cell.text, cell.read_as) for cell in reading.odd] == [
        (12, "≥3", 3),
        (13, "about two", None),
    ]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["<30", "30+"] * 3, ["<30", "30+"] * 3),
        (["1 2", "2 3", "5'10"], ["1 2", "2 3", "5'10"]),
        (["1,2", "1,3", "2,3"], ["1,2", "1,3", "2,3"]),
        (["1 200", "3'400", "¥ 5"], [1200, 3400, 5]),
        (
            ["110101199001011234", "110101199001011235"],
            ["110101199001011234", "110101199001011235"],
        ),
        (["51.2", "49.9", "05"], [51.2, 49.9, 5]),
        ([f"{at}.5 kg" for at in range(12)], [at + 0.5 for at in range(12)]),
        (["4G", "5G"] * 3, ["4G", "5G"] * 3),
        ([*range(12), *["ND"] * 5], list(range(12))),
        (["20230501", "2023/5/2"], [datetime.datetime(2023, 5, 1), datetime.datetime(2023, 5, 2)]),
        (
            ["31/07/44", "30/07/04"],
            [datetime.datetime(1944, 7, 31), datetime.datetime(2004, 7, 30)],
        ),
    ],
)
def test_no_number_is_invented_and_no_measurement_lost(tmp_path, cells, expected):
    assert column(tmp_path, cells)[0].dropna().tolist() == expected


@pytest.mark.parametrize("grades", [["-", "1+", "2+"], ["1", "2", "3"] * 3 + ["X"]])
def test_every_grade_of_a_target_stays_a_class(tmp_path, grades):
    assert column(tmp_path, grades * 3, target="x")[0].tolist() == grades * 3


@pytest.mark.parametrize(
    "text",
    [
        "id,x,y\n" + "".join(f"#{at},{at}.5,{'a' * (at < 5)}\n" for at in range(8)),
        "rating,x,y\n" + "Good,1,a\n" * 7 + "Average,2,b\n",
        "sex,age,y\nm,不详,yes\n" + "f,31,no\nm,40,yes\n" * 3 + "f,22,no\n",
        "k,a,b,c\n" + "x,1,2,3\n" * 5 + "x,未检测,未检测,未检测\n" * 3,
        "y,400.1,402.3,404.4,406.6,408.7,410.9,413.0,415.2\n" + "a,1,2,3,4,5,6,7,9\n" * 8,
    ],
)
def test_rows_that_only_look_like_notes_or_headers_are_kept(tmp_path, text):
    assert len(typed(text_file(tmp_path, text)).frame) == 8


def test_a_row_of_units_joins_the_header(tmp_path):
    frame = typed(text_file(tmp_path, CLEAN.replace("比例\n", "比例\n,元,-\n"))).frame
    assert (list(frame), len(frame)) == (["城市", "收入 元", "比例"], 9)


def test_codes_keep_their_zeros_and_spellings_merge(tmp_path):
    assert column(tmp_path, ["01", "02", "10"])[0].tolist() == ["01", "02", "10"]
    assert column(tmp_path, ["Yes", "yes ", "Yes", "ＹＥＳ", "No"])[0].tolist() == ["Yes"] * 4 + [
        "No"
    ]


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d 00:00",
        "%Y年%m月%d日",
        "%d.%m.%Y",
        "%m/%d/%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%Y%m%d",
    ],
)
def test_date_spellings(tmp_path, spelling):
    days = [datetime.datetime(2024, 3, day) for day in (4, 12, 25)]
    assert column(tmp_path, [day.strftime(spelling) for day in days])[0].tolist() == days


def test_ambiguous_dates_and_commas_are_asked_about(tmp_path):
    with pytest.raises(InputError, match="--date-order"):
        column(tmp_path, ["01/02/2024", "03/02/2024"])
    assert column(tmp_path, ["01/02/2024", "03/02/2024"], date_order="dmy")[
        0
    ].dt.month.tolist() == [2, 2]
    path = text_file(tmp_path, "a;b\n1,200;x\n2,350;y\n")
    with pytest.raises(InputError, match="--decimal"):
        typed(path)
    assert typed(path, decimal=",").frame["a"].tolist() == [1.2, 2.35]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1203.5,", ""), "line 5: 2 fields where 3"),
        (CLEAN.replace("1203.5,", "1,203.5,"), "line 5: 4 fields where 3"),
        (CLEAN.partition("\n")[2], "no header.*--header"),
        (CLEAN.replace("0.13", '"0.13'), "line 4 runs on"),
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("<html><table>", "web page"),
        ("k,a,b,c\n" + "x,1,2,3\nx,4,5,6\nx,7,8,9\nx,1,2,3\nnext,p,q,r\n" * 4, "not one table"),
    ],
)
def test_refusals_name_the_place_and_the_cure(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        typed(text_file(tmp_path, text))


def test_header_zero_reads_a_table_without_names(tmp_path):
    assert typed(text_file(tmp_path, CLEAN.partition("\n")[2]), header=0).frame.shape == (9, 3)


def test_damaged_and_mislabelled_workbooks(tmp_path):
    path = workbook(tmp_path, {"s": ROWS})
    content = path.read_bytes()
    (tmp_path / "renamed.csv").write_bytes(content)
    assert (
        len(typed(tmp_path / "renamed.csv").frame)
        == len(typed(text_file(tmp_path, CLEAN, "text.xlsx")).frame)
        == 9
    )
    for damaged in (content[: len(content) // 2], b"\xd0\xcf\x11\xe0" + bytes(2000)):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="damaged, protected by a password"):
            typed(path)


def test_limits_refuse_before_the_cells_are_read(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Too many columns"):
        typed(text_file(tmp_path, ("x," * 5001 + "x\n") * 3))
    with pytest.raises(InputError, match="Too many rows"):
        typed(text_file(tmp_path, "1,2\n" * 2_000_100))
    with xlsxwriter.Workbook(tmp_path / "stray.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="Too many columns"):
        typed(tmp_path / "stray.xlsx")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(3_000_000))
    monkeypatch.setattr(limits, "UNPACKED_MEGABYTES", limits.UNPACKED_MEGABYTES._replace(most=2))
    with pytest.raises(InputError, match="unpacked"):
        typed(tmp_path / "packed.xlsx")


CELLS = st.sampled_from(
    [
        "",
        " ",
        "1",
        "2.5",
        "1,5",
        "-3",
        "x",
        "名",
        "NA",
        "2024-01-05",
        "1/2/2024",
        "5%",
        "合计",
        '"',
        "\n",
        "01",
        "1e999",
    ]
)


@given(st.lists(st.lists(CELLS, max_size=5), max_size=9), st.sampled_from(",;\t"))
def test_any_grid_is_read_or_refused_and_no_row_vanishes(tmp_path, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    with contextlib.suppress(InputError):
        prepared = typed(text_file(tmp_path, text.getvalue()))
        source = prepared.record.source
        if source.separator == separator:
            filled = {at for at, row in enumerate(rows, 1) if "".join(row).strip()}
            assert {*source.header_rows, *source.note_rows, *prepared.frame.index} == filled


@given(st.text(max_size=12))
def test_any_text_is_a_finite_number_or_none(text):
    parsed = values.parse_number(text)
    assert parsed is None or abs(parsed) < float("inf")


@given(st.integers(-(10**12), 10**12))
def test_numbers_survive_their_spellings(cents):
    value = cents / 100
    assert values.parse_number(f"{value:,.2f}") == value
    assert values.parse_number(f"{value:,.2f}".translate(str.maketrans(",.", ".,")), ",") == value
    assert values.parse_number(f"{cents}%") == value
