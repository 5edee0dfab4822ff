import pytest
from support import dataset, shared, typed

from reportgen import InputError
from reportgen.kinds.predict.explain.criteria import impurity, split_criteria

SHAPES = {
    "titanic_train.csv": (891, 12),
    "titanic_test.csv": (418, 11),
    "telco_churn.csv": (7043, 21),
    "ames_train.csv": (1460, 81),
    "adult.data": (32561, 15),
    "winequality_red.csv": (1599, 12),
    "beijing_air.xlsx": (2155, 9),
    "cumcm2022c_glass.xlsx 表单1": (58, 5),
    "cumcm2022c_glass.xlsx 表单2": (69, 15),
    "cumcm2022c_glass.xlsx 表单3": (8, 16),
    "cumcm2021b_ethanol.xlsx": (114, 10),
    "cumcm2017b_tasks.xls": (835, 5),
    "cumcm2017b_new_tasks.xls": (2066, 3),
    "cumcm2020c_firms_bom.csv": (123, 28),
    "mcm2023c_wordle.xlsx": (359, 12),
    "huawei2020b_octane.xlsx": (325, 370),
    "watermelon2.csv": (17, 7),
    "watermelon3_utf8.csv": (17, 10),
    "playtennis.csv": (14, 6),
    "cumcm2020c_sales_invoices.csv.gz": (162484, 8),
    "mcm2025c_medal_counts.csv": (1435, 7),
    "mcm2025c_programs.csv": (71, 35),
    "mcm2022c_gold.csv": (1265, 2),
}


@pytest.mark.parametrize("table", SHAPES)
def test_shapes(table):
    file, _, sheet = table.partition(" ")
    prepared = typed(shared(file), sheet=sheet or None)
    assert prepared.frame.shape == SHAPES[table] and prepared.unsettled_points(prepared.frame) == []


@pytest.mark.parametrize(
    ("file", "message"),
    [("bank_additional_damaged.csv", "line 782"), ("cumcm2012a_wine_scores.xls", "not one table")],
)
def test_refusals(file, message):
    with pytest.raises(InputError, match=message):
        typed(shared(file))


def test_roles():
    titanic = dataset(shared("titanic_train.csv"), "Survived").record
    assert (
        set(titanic.dropped) == {"PassengerId", "Name", "Ticket", "Cabin"} and titanic.group is None
    )
    assert dataset(shared("cumcm2021b_ethanol.xlsx"), "乙醇转化率").units.max() + 1 == 21
    assert dataset(shared("winequality_red.csv"), "quality").record.n_duplicates == 240
    assert len(dataset(shared("huawei2020b_octane.xlsx"), "RON损失").record.target_parts) == 2


@pytest.mark.parametrize(
    ("file", "target", "entropy", "answers"),
    [
        (
            "watermelon2.csv",
            "好瓜",
            0.9975,
            {
                "纹理": (0.3806, 0.2631, 0.2771),
                "脐部": (0.2892, 0.1867, 0.3445),
                "根蒂": (0.1427, 0.1018, 0.4223),
                "敲声": (0.1408, 0.1056, 0.4235),
                "色泽": (0.1081, 0.0684, 0.4275),
                "触感": (0.0060, 0.0069, 0.4941),
            },
        ),
        (
            "playtennis.csv",
            "PlayTennis",
            0.9403,
            {
                "Outlook": (0.2467, 0.1564, 0.3429),
                "Humidity": (0.1518, 0.1518, 0.3673),
                "Wind": (0.0481, 0.0488, 0.4286),
                "Temperature": (0.0292, 0.0188, 0.4405),
            },
        ),
        ("titanic_train.csv", "Survived", 0.9607, {"Sex": (0.2177, 0.2325, 0.3334)}),
    ],
)
def test_textbook_gains(file, target, entropy, answers):
    loaded = dataset(shared(file), target)
    found = {
        own.feature: (own.information_gain, own.gain_ratio, own.gini)
        for own in split_criteria(loaded.features, loaded.X, loaded.y, True)
    }
    assert impurity("entropy", loaded.y) == pytest.approx(entropy, abs=5e-5)
    for feature, expected in answers.items():
        assert found[feature] == pytest.approx(expected, abs=6e-5)


def test_textbook_thresholds():
    loaded = dataset(shared("watermelon3_utf8.csv"), "好瓜")
    found = {
        own.feature: (own.information_gain, own.threshold)
        for own in split_criteria(loaded.features, loaded.X, loaded.y, True)
    }
    assert found["密度"] == pytest.approx((0.2624, 0.3815), abs=6e-5)
    assert found["含糖率"] == pytest.approx((0.3493, 0.126), abs=6e-5)
