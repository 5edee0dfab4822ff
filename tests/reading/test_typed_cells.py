"""Cells as people type them give the right number, or a question that names its setting."""

import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, column, csv_file, dataset, prose, synthetic, text_file, typed, workbook

import reportgen
from reportgen import InputError
from reportgen.language.numbers import clock_time
from reportgen.portable.numbers import scaled, take_apart
from reportgen.preparing.prepared import refuse_unsettled
from reportgen.reading.names import matches

SIZES = list(range(40, 64))


def each(form, numbers=SIZES):
    return [form.format(number) for number in numbers]


NUMBERS = {
    "万": (["1.2万", "8500", "3万", "920"], [12000, 8500, 30000, 920]),
    "亿 and 万元": (["1.5亿元", "8000万元", "2亿"], [1.5e8, 8e7, 2e8]),
    "千 with a noun": (each("{}千人") + each("{}0人"), [n * 1000 for n in SIZES] + [n * 10 for n in SIZES]),
    "K and M": ([*each("{}K"), "1.2M", "850"], [n * 1000 for n in SIZES] + [1.2e6, 850]),
    "w": (each("{}.5w") + each("9{}0"), [n * 1e4 + 5e3 for n in SIZES] + [9000 + n * 10 for n in SIZES]),
    "dollars": (["$1.2M", "$850K", "$900"], [1.2e6, 8.5e5, 900]),
    "one unit throughout": (["1.2万", "3万"], [1.2, 3]),
    "a forgotten %": (["51%", "48", "56%", "44%"], [0.51, 0.48, 0.56, 0.44]),
    "a stray %": (["51", "48", "56%", "44"], [51, 48, 56, 44]),
    "% beside fractions": (["51%", "0.48", "56%", "0.44"], [0.51, 0.48, 0.56, 0.44]),
    "kg and g": ([*each("{}kg"), "500 g", "750g"], [*SIZES, 0.5, 0.75]),
    "cm and m": ([*each("1{}cm"), "1.7m", "1.65m"], [100 + n for n in SIZES] + [170, 165]),
    "other minus signs": (["零下4", "12-", "△63", *each("{}")], [-4, -12, -63, *SIZES]),
    "latitudes": ([*each("{}.5N"), "5.2S", "7.1S"], [*(n + 0.5 for n in SIZES), -5.2, -7.1]),
    "bytes": ([*each("{}MB"), "1.5GB", "2GB"], [*SIZES, 1536, 2048]),
    "yuan": (["¥5", "6元", "7", "RMB 8"], [5, 6, 7, 8]),
    "brackets": (["(185)", "1,200", "($2,500.50)", "（7）"], [-185, 1200, -2500.5, -7]),
    "clock": ([*each("7:{}", range(10, 30)), "26:30"], [7 + n / 60 for n in range(10, 30)] + [26.5]),
    "am and pm": ([*each("{}:30 PM", range(1, 13)), "12:15 am"], [*np.arange(13.5, 24), 12.5, 0.25]),
    "race times": ([*each("1:{}:00", range(10, 22)), "58:30"], [1 + n / 60 for n in range(10, 22)] + [58.5 / 60]),
}  # fmt: skip


@pytest.mark.parametrize("case", NUMBERS)
def test_numbers(tmp_path, case):
    cells, expected = NUMBERS[case]
    assert column(tmp_path, cells)[0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "convert", "last"),
    [
        (["$5", "¥40", "$6", "¥42"], {"$": 7, "¥": 1}, 42),
        (each("{}万") + each("{}.5"), {"万": 1, "": 1}, 63.5),
        (each("{} boxes") + each("{} bags"), {"boxes": 1, "bags": 10}, 630),
        (each("1.{}m") + each("1{}"), {"m": 100, "": 1}, 163),
    ],
)
def test_units_that_cannot_be_compared_are_asked_about(tmp_path, cells, convert, last):
    with pytest.raises(InputError, match=r"convert = \{"):
        column(tmp_path, cells)
    assert column(tmp_path, cells, columns={"x": {"convert": convert}})[0].iloc[-1] == last


def test_a_question_about_a_column_that_is_left_out_stops_nothing():
    table = synthetic().assign(fee=["$5", "¥40"] * 150, day=["01/02/2024", "03/02/2024"] * 150)
    with pytest.raises(InputError, match=r"(?s)convert.*--date-order"):
        dataset(table)
    assert dataset(table, drop="fee,day").record.n_rows == 300


@pytest.mark.parametrize(
    "cells",
    [
        each("{}A") + each("{}B") + each("{}C"),
        ["(1)", "(2)"] * 3,
        ["2K", "4K"] * 3,
        ["1:10", "1:20"] * 3,
    ],
)
def test_labels_that_hold_digits_stay_labels(tmp_path, cells):
    assert column(tmp_path, cells)[0].tolist() == cells


def test_thousands_points(tmp_path):
    rows = ["850", "1.370", "8.613", "316"]
    semicolons = text_file(tmp_path, "a;b\n" + "".join(f"{own};x\n" for own in rows))
    assert typed(semicolons).frame["a"].tolist() == [850, 1370, 8613, 316]
    with pytest.raises(InputError, match="--decimal"):
        column(tmp_path, rows)
    assert column(tmp_path, rows, decimal=",")[0].max() == 8613
    assert column(tmp_path, ["1.370", "8.613", "2.000"])[0].max() == 8.613


@given(st.integers(1, 10**7), st.sampled_from([("万", 4), ("亿", 8), ("K", 3), ("%", -2)]))
def test_a_scaled_number_equals_the_number_written_out(digits, unit):
    found = scaled(take_apart(f"{digits / 100:.2f}{unit[0]}"), {unit[0]: 10.0 ** unit[1]})
    assert found == float(f"{digits}e{unit[1] - 2}")


@given(st.integers(0, 400_000))
def test_a_printed_time_reads_back(seconds):
    assert float(take_apart(clock_time(seconds / 3600, "h:mm:ss")).value) == seconds / 3600


def test_durations_are_numbers_and_are_printed_as_times():
    table = synthetic("regression")
    runtime = pd.to_timedelta((table.pop("size") * 30).round(), "min")
    results = reportgen.analyze(table.assign(runtime=runtime), "y", **QUICK)
    longest = runtime.max() / pd.Timedelta("1h")
    assert results.data.column("runtime").summary.max == pytest.approx(longest) and longest > 24
    text = prose(results, length="full")
    assert f"to {int(longest)}:{runtime.max().components.minutes:02} with a median" in text
    bounds = [c.high for rule in results.rules for c in rule.conditions if c.feature == "runtime"]
    assert any(bounds) and all(clock_time(own, exact=True) in text for own in bounds if own)


def test_excels_times_and_day_numbers(tmp_path):
    rows = [["start", "date", "salary"]]
    rows += [[f"{at}:30", 44927 + 3 * at, 44927 + 37 * at] for at in range(12)]
    frame = typed(workbook(tmp_path, {"s": rows})).frame
    assert frame.iloc[1].tolist() == [1.5, datetime.datetime(2023, 1, 4), 44964]
    weekly = pd.DataFrame({"w": range(44927, 45100, 7), "v": 1})
    assert typed(weekly).frame["w"].iloc[-1] == datetime.datetime(2023, 6, 18)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("2024-03-04T08:00:00+08:00", "2024-03-04 08:00"),
        ("2024-03-04 23:30:00Z", "2024-03-04 23:30"),
        ("2024-03-04 08:00 -0500", "2024-03-04 08:00"),
        ("Mar 2024", "2024-03-01"),
        ("Mar-24", "2024-03-01"),
        ("03/2024", "2024-03-01"),
        ("2024Q2", "2024-04-01"),
        ("2024年3月", "2024-03-01"),
        ("4-Mar-44", "1944-03-04"),
        ("45355", "2024-03-04"),
    ],
)
def test_dates_are_taken_as_written(tmp_path, cell, expected):
    assert column(tmp_path, ["2024-02-11", cell])[0].iloc[1] == pd.Timestamp(expected)


def test_a_short_year_in_front_is_asked_about(tmp_path):
    cells = each("24/03/{}", range(10, 29))
    with pytest.raises(InputError, match="--date-order ymd"):
        column(tmp_path, cells)
    assert column(tmp_path, cells, date_order="ymd")[0].iloc[0] == pd.Timestamp("2024-03-10")


@pytest.mark.parametrize("damage", ["20{m:02}/{d}/16", "2016/{d}/{m}"])
def test_dates_that_a_spreadsheet_half_converted_are_asked_about(tmp_path, damage):
    days = pd.date_range("2016-01-01", periods=200)
    cells = [
        (damage if day.day <= 12 else "{m}/{d}/16").format(m=day.month, d=day.day) for day in days
    ]
    with pytest.raises(InputError, match="converted some of them"):
        column(tmp_path, cells)
    sound = [day.strftime("%Y-%m-%d" if at % 2 else "%m/%d/%Y") for at, day in enumerate(days)]
    assert column(tmp_path, sound)[0].tolist() == list(days)


@pytest.mark.parametrize(
    ("others", "codes"),
    [
        (SIZES, [-999]),
        (SIZES, [9999, 9999]),
        (SIZES, [999.9, -9999]),
        ([n - 50 for n in SIZES], [-3.4e38]),
        ([1, 2, 3, 4, 5] * 4, [98, 99, 99]),
        (SIZES, [-1, -1]),
        ([n * 900 for n in SIZES], [-99]),
    ],
)
def test_gap_codes_are_missing_and_said(tmp_path, others, codes):
    numbers, reading = column(tmp_path, [*others, *codes])
    assert numbers.dropna().tolist() == others and set(reading.gap_codes) == set(codes)
    assert column(tmp_path, [*others, *codes], columns={"x": {"type": "number"}})[0].notna().all()


@pytest.mark.parametrize(
    "cells",
    [
        [*range(60, 100)],
        [-1, 0, 1, 2, 3] * 4,
        [9, 19, 29, 49, 99, 199] * 3 + [999],
        [*range(0, 990, 30), 999],
    ],
)
def test_real_nines_stay(tmp_path, cells):
    assert column(tmp_path, cells)[0].tolist() == cells


def test_a_gap_code_in_the_target_is_no_value():
    table = synthetic("regression")
    assert dataset(table.assign(y=table.y.mask(table.index < 9, 9999))).y.max() < 200


@pytest.mark.parametrize(
    "ids",
    [
        [str(9558801001100001 + 2 * at) for at in range(300)],
        [f"{at // 12 + 1}.{at % 12 + 1}" for at in range(300)],
        [f"{at:02}" for at in range(300)],
        [f"{'kK'[at % 2]}{at // 2}" for at in range(300)],
    ],
)
def test_identifiers_come_out_as_typed(tmp_path, ids):
    table = synthetic().assign(sample_id=ids)
    path = csv_file(tmp_path, table.assign(y=table.y.mask(table.index < 24)))
    results = reportgen.analyze(path, "y", models="linear", jobs=1)
    assert results.predictions.identifiers == {"sample_id": ids[:24]}
    assert "sample_id" not in results.data.features


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["AA", "Aa", "aa", "AB"] * 9, {"AA", "Aa", "aa", "AB"}),
        (["RRYY"] * 40 + ["RrYy"] * 30 + ["rryy"], {"RRYY", "RrYy", "rryy"}),
        (["Co", "CO", "Fe"] * 9, {"Co", "CO", "Fe"}),
        (["yes"] * 30 + ["YES", "no"], {"yes", "no"}),
        (["Male", "Male", "male", "F", "F", "f"] * 9, {"Male", "F"}),
        ([*"AAAaBBBbOOOo"] * 9, {*"ABO"}),
    ],
)
def test_letter_case_counts_only_where_it_means_something(tmp_path, cells, levels):
    assert set(column(tmp_path, cells)[0]) == levels


def test_letter_case_that_could_go_either_way_is_asked_about(tmp_path):
    with pytest.raises(InputError, match='case = "merge"'):
        column(tmp_path, [*"AaBb"] * 9)
    for case, count in (("merge", 2), ("keep", 4)):
        assert column(tmp_path, [*"AaBb"] * 9, columns={"x": {"case": case}})[0].nunique() == count


@pytest.mark.parametrize(
    ("name", "codes", "kind"),
    [
        ("province", [11, 13, 22, 51], "category"),
        ("行业代码", [301, 402, 517], "category"),
        ("region", [1, 2, 3, 4], "category"),
        ("city", list(range(14, 34)), "number"),
        ("age", [11, 13, 22, 51], "number"),
    ],
)
def test_codes_of_regions_and_kinds_are_categories(name, codes, kind):
    table = synthetic().assign(**{name: np.resize(codes, 300)})
    assert dataset(table).record.column(name).type == kind
    assert dataset(table, columns={name: {"type": "number"}}).record.column(name).type == "number"


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        ([*each("{}w+6"), "12w"], {"number": 40 + 6 / 7}),
        (each("孕{}周+3天"), {"number": 40 + 3 / 7}),
        ([f"{5 + n % 2}'{n % 11}\"" for n in SIZES], {"number": 5 + 7 / 12}),
        ([f"{n}.50-{n + 3}.00" for n in SIZES], {"low": 40.5, "high": 43}),
        ([f"{n + 80}/{n + 30}" for n in SIZES], {"1": 120, "2": 70}),
        (["|".join(own for at, own in enumerate("ABCD") if n >> at & 1) for n in range(5, 16)] + ["B"],
         {"A": 1, "B": 0, "C": 1, "D": 0}),
    ],
)  # fmt: skip
def test_packed_text_is_taken_apart(tmp_path, cells, first):
    frame = typed(csv_file(tmp_path, pd.DataFrame({"x": cells, "other": 1}))).frame
    expected = {f"x ({part})": value for part, value in first.items()}
    assert frame.iloc[0, 2:].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    "cells",
    [
        [f"{n}-{n + 4}" for n in range(0, 75, 5)] * 9,
        each("2023-0{}"),
        [f"Town {n}, Land" for n in SIZES],
    ],
)
def test_bands_and_codes_are_not_packed_text(cells):
    assert list(typed(pd.DataFrame({"x": cells})).frame) == ["x"]


def test_relabel_turns_an_odd_cell_into_a_number(tmp_path):
    cells = ["0", "15", "30", "40"] * 9 + ["AD"]
    numbers, reading = column(tmp_path, cells, columns={"x": {"relabel": {"ad": 50}}})
    assert numbers.iloc[-2:].tolist() == [40, 50] and reading.n_odd == 0


@pytest.mark.parametrize(
    ("typed_name", "expected"),
    [
        ("id", ["user_id"]),
        ("grade", []),
        ("price", ["SalePrice (USD)"]),
        ("saleprice", ["SalePrice (USD)"]),
        ("x1", []),
        ("化硅", ["二氧化硅(SiO2)"]),
        ("sio2", ["二氧化硅(SiO2)"]),
    ],
)
def test_part_of_a_name_matches_whole_words(typed_name, expected):
    names = ["humidity", "user_id", "upgrade_cost", "SalePrice (USD)", "x10", "二氧化硅(SiO2)"]
    assert matches(typed_name, names) == expected


def first_column(name, cells, **settings):
    prepared = typed(pd.DataFrame({name: cells, "other": 1.5}), **settings)
    refuse_unsettled(prepared.unsettled_points([name]))
    return prepared.frame[name]


@pytest.mark.parametrize(
    ("name", "cell", "expected"),
    [
        ("金额(万元)", "1.12亿", 11_200),
        ("金额(万元)", "50万", 50),
        ("体重(kg)", "175斤", 87.5),
        ("weight_kg", "100 lbs", 45.359237),
        ("身高/cm", "0.5m", 50),
        ("年龄", "6个月", 0.5),
    ],
)
def test_bare_numbers_are_in_the_unit_that_the_name_gives(name, cell, expected):
    assert first_column(name, [cell, *each("{}")]).tolist() == pytest.approx([expected, *SIZES])
    table = pd.DataFrame({name: SIZES, "y": np.sin(SIZES)})
    new = dataset(table, predict=pd.DataFrame({name: [cell]}), keep=[name]).unlabelled.frame
    assert new[name].tolist() == pytest.approx([expected])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("价格(元)", each("{}") + each("${}")),
        ("price", [*each("${}"), "HK$50"]),
        ("size", each("{}0M") + each("1.{}G")),
    ],
)
def test_unlike_units_are_never_merged(name, cells):
    with pytest.raises(InputError, match=r"convert = \{ \S+ = …"):
        first_column(name, cells)


@pytest.mark.parametrize("name", ["Time (s)", "time_ms", "response_time", "sales to date"])
def test_an_amount_under_a_name_like_a_dates_stays_a_number(name):
    assert first_column(name, [30_000 + n**2 for n in SIZES]).dtype == float


@pytest.mark.parametrize(
    "cells",
    [
        [f"{year}-{(year + 1) % 100:02}" for year in range(2001, 2020)],
        [f"{n}{letter}" for n in range(1, 15) for letter in "BM"],
    ],
)
def test_seasons_and_flats_are_categories(cells):
    assert first_column("x", cells).astype(str).tolist() == cells


def test_a_day_may_end_at_24():
    found = first_column("x", ["2024-03-01 23:00", "2024-03-01 24:00"])
    assert found.diff().iloc[1] == pd.Timedelta(hours=1)


@pytest.mark.parametrize(("smalls", "size"), [(range(12), 12), (range(0, 60, 5), 60)])
def test_a_prime_is_feet_or_minutes(smalls, size):
    cells = [f"4'{small:02}" for small in smalls]
    found = typed(pd.DataFrame({"x": cells, "other": 1.5})).frame["x (number)"]
    assert found.tolist() == pytest.approx([4 + small / size for small in smalls])


@pytest.mark.parametrize("space", [" ", "\u00a0", "\u202f"])
def test_any_space_between_thousands_goes_with_a_decimal_comma(tmp_path, space):
    rows = [f"a;{at}{space}147,42" for at in range(1, 15)]
    frame = typed(text_file(tmp_path, "\n".join(["firm;amount", *rows]))).frame
    assert frame["amount"].tolist() == pytest.approx([at * 1000 + 147.42 for at in range(1, 15)])
