"""Reading in blocks must give just what reading every line as text gives."""

import random

import numpy as np
import pandas as pd
import pytest
from support import text_file, typed

from reportgen import InputError
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.preparing.inspection import inspect
from reportgen.reading.files import long_files
from reportgen.reading.files import opening as files

COLUMNS = {
    "whole": lambda draw: str(draw.randrange(50)),
    "decimal": lambda draw: f"{draw.gauss(0, 9):.2f}",
    "exact": lambda draw: repr(draw.gauss(0, 1) * 10 ** draw.randrange(-30, 30)),
    "gaps": lambda draw: draw.choice(["", "1.50", "2", "-3"]),
    "marked": lambda draw: draw.choice(["NA", "-", *map(str, range(20))]),
    "code": lambda draw: f"{draw.randrange(2000):04}",
    "long code": lambda draw: str(draw.randrange(10**17, 10**21)),
    "truth": lambda draw: draw.choice(["True", "FALSE", "true", ""]),
    "city": lambda draw: draw.choice(["北京", "上海 ", "None", "Ab", "aB", '"a, b;c"', '5" pipe']),
    "name": lambda draw: f"n{draw.randrange(10**6)}",
    "day": lambda draw: f"2024-{draw.randint(1, 12)}-{draw.randint(1, 28)}",
    "compact day": lambda draw: f"2024{draw.randint(1, 12):02}{draw.randint(1, 28):02}",
    "2020": lambda draw: str(draw.randrange(3000)),
    "": lambda draw: "",
}
ODD_CELLS = [
    "nan",
    "inf",
    "?",
    " ",
    "　",
    "1_0",
    "１２",
    "True",
    "1e999",
    "5 ",
    "0x1F",
    "1d2",
    "合计",
]
ODD_CELLS += ['"two\nlines"', '"', "9" * 30, "-999", "\0", "a\rb", "1.", "+.5", "\ufeff3"]


def slip(rows, draw):
    at, width = draw.choice([draw.randrange(1, len(rows)), len(rows)]), len(rows[0])
    row = list(rows[at - 1])
    odd = [draw.choice(ODD_CELLS) if draw.random() < 0.4 else cell for cell in row]
    kinds = [[], [""] * width, ["\t"] * width, rows[0], ["Total", *row[1:]], row[1:], [*row, "1"]]
    rows.insert(at, draw.choice([*kinds, ["注：完"], ["", *row[1:]], *[odd] * 9]))


def messy_text(draw):
    names = draw.sample(list(COLUMNS), draw.randint(2, 6))
    rows = [names, *([COLUMNS[name](draw) for name in names] for _ in range(250))]
    for _ in range(draw.randrange(3)):
        slip(rows, draw)
    separator, end = draw.choice(",,;\t "), draw.choice(["\n", "\r\n"])
    title = draw.choice(["", "", f"附件 1{end}{end}"])
    return title + end.join(map(separator.join, rows)) + draw.choice(["", end])


@pytest.fixture
def in_blocks(monkeypatch):
    """Small files go the way of long ones. The list says which of them stayed on it."""
    for name, value in {
        "HEAD_LINES": 60,
        "TAIL_LINES": 10,
        "LEAST_BYTES": 1,
        "BLOCK_BYTES": 900,
    }.items():
        monkeypatch.setattr(long_files, name, value)
    stayed = []

    def read(*arguments):
        table = long_files.read_in_blocks(*arguments)
        stayed.append(table is not None)
        return table

    monkeypatch.setattr(files, "read_in_blocks", read)
    return stayed


def outcome(path, **settings):
    try:
        prepared = typed(path, **settings)
    except InputError as error:
        return str(error)
    return prepared.frame.to_csv(), prepared.record.model_dump()


def both_ways(path, monkeypatch, **settings):
    with monkeypatch.context() as patch:
        patch.setattr(files, "read_in_blocks", lambda *_: None)
        expected = outcome(path, **settings)
    return outcome(path, **settings), expected


@pytest.mark.slow
def test_messy_files_read_the_same_in_blocks(tmp_path, monkeypatch, in_blocks):
    for seed in range(120):
        draw = random.Random(seed)
        encoding = draw.choice(["utf-8", "utf-8-sig", "gb18030"])
        path = text_file(tmp_path, messy_text(draw), encoding=encoding)
        found, expected = both_ways(path, monkeypatch, missing=["-999"])
        assert found == expected, seed
    assert np.mean(in_blocks) > 0.5


def lines(header, row, count=300):
    return [header, *(row.format(at=at, kind="abc"[at % 3]) for at in range(count))]


def with_line(rows, line, at=150):
    return [*rows[:at], line, *rows[at:]]


NUMBERS = lines("a,b,c", "{at},1.50,2")
CASES = {
    "a short line": with_line(NUMBERS, "1,2"),
    "a short line beside a quoted comma": with_line(
        with_line(lines("a,b,c", "{at},{kind},2"), "1,x"), '1,"x,y",2'
    ),
    "two stray quotes": with_line(
        with_line(lines("a,b,c", "{at},{kind},2"), '1,x",2', 155), '1,"x,2'
    ),
    "spaces before quotes": lines("a,b,c", '{at}, "{kind}", 2'),
    "a blank between spaces": with_line(lines("a b c", "{at} 1 2"), "1  2"),
    "a blank before a space": with_line(lines("a b c", "{at} 1 2"), " 1 2"),
    "numbers only after the head": [
        "site,salt",
        "name,mg/L",
        *["a,ND"] * 70,
        *lines("a,1", "{kind},{at}"),
    ],
    "a subtotal": with_line(lines("a,b,c", "{kind},{at},2"), "小计,5,6"),
    "a header of numbers again": with_line(lines("1,2,3", "{at},7,2.5"), "1,2,3"),
    "a header of words again": with_line(lines("x,y", "{kind},{kind}"), "x,y"),
    "a value in an unnamed column": with_line(lines("a,b,", "{at},2,"), "1,2,3"),
    "a total without a label": [*lines("a,b,c", "{kind},{at},2"), ",44850,600"],
    "empty rows at the end": [*NUMBERS, *[",,"] * 200],
    "nothing but empty rows in the tail": [*NUMBERS, *[",,"] * 10],
    "a cell on the head's last line and the next": with_line(NUMBERS, '1,2,"x\ny"', 59),
    "a field too few all through the middle": [
        *lines("a,b,c,d", "{at},1,2,3", 59),
        *NUMBERS[1:],
        *["1,2,3,4"] * 10,
    ],
    "empty rows under the header": [NUMBERS[0], *[",,"] * 100, *NUMBERS[1:]],
    "a header on two lines": ['"a\n(kg)",b,c', *NUMBERS[1:], "", "注：完"],
}


@pytest.mark.parametrize("case", CASES)
def test_a_slip_in_the_middle_is_seen(tmp_path, monkeypatch, in_blocks, case):
    found, expected = both_ways(text_file(tmp_path, "\n".join(CASES[case])), monkeypatch)
    assert found == expected


def test_stacked_tables_are_refused_in_a_long_file_too(tmp_path):
    rows = lines("a,b,c", "{at},1.50,2", 30_000)
    for at in (700, 1_200, 1_700):
        rows[at] = "x,y,z"
    with pytest.raises(InputError, match="rows 701, 1201, 1701"):
        typed(text_file(tmp_path, "\n".join(rows)))


@pytest.mark.parametrize("n_rows", [2_900, 40_000])
def test_one_decimal_comma_among_whole_numbers_is_read(tmp_path, n_rows):
    rows = with_line(lines("a;dose", "{at};2", n_rows), "1;3,5", n_rows - 502)
    assert typed(text_file(tmp_path, "\n".join(rows))).frame["dose"].max() == 3.5


def test_numbers_taken_as_categories_keep_their_spelling(tmp_path, in_blocks):
    frame = typed(
        text_file(tmp_path, "\n".join(NUMBERS)), columns={"b": {"type": "category"}}
    ).frame
    assert set(frame["b"]) == {"1.50"}
    assert in_blocks == [True]


def test_a_long_file_is_described_as_pandas_describes_it(tmp_path):
    rng, n = np.random.default_rng(0), 60_000
    table = pd.DataFrame(
        {"x": rng.normal(size=n), "k": rng.poisson(3, n), "c": rng.choice([*"aabc"], n)}
    )
    table["x"] = table["x"].mask(rng.random(n) < 0.1)
    table.to_csv(tmp_path / "long.csv", index=False)
    *numbers, text = inspect(PredictQuestion(data=tmp_path / "long.csv")).columns
    for own in numbers:
        column = table[own.name]
        expected = column.agg(["mean", "std", "min", "median", "max"]).tolist()
        assert [*own.summary.model_dump(exclude={"skewness"}).values()] == pytest.approx(
            expected, rel=1e-12
        )
        assert (own.n_missing, own.n_distinct) == (column.isna().sum(), column.nunique())
    assert list(text.levels.items()) == list(table["c"].value_counts().items())
