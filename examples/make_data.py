"""Makes the examples' tables. All of them are synthetic: none describes anything real.

python examples/make_data.py
"""

from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

HERE = Path(__file__).parent


def churn(rng, n=1200):
    contract = rng.choice(["按月", "一年", "两年"], n, p=[0.55, 0.25, 0.2])
    months = np.clip(rng.exponential(np.where(contract == "按月", 18, 36)), 1, 72).astype(int)
    access = rng.choice(["光纤", "宽带", "无"], n, p=[0.45, 0.35, 0.2])
    fee = pd.Series(access).map({"光纤": 128, "宽带": 88, "无": 42}) + rng.normal(0, 14, n)
    complaints, support = rng.poisson(0.7, n), rng.choice(["是", "否"], n, p=[0.35, 0.65])
    risk = -2.9 + 1.5 * (contract == "按月") + 2.2 * np.exp(-months / 10) + 0.6 * complaints
    risk += 0.016 * (fee - 90) - 0.7 * (support == "是")
    return pd.DataFrame(
        {
            "客户编号": [f"K{at:05d}" for at in range(1, n + 1)],
            "年龄": pd.Series(rng.integers(18, 75, n), dtype="Int64").mask(rng.random(n) < 0.04),
            "合同类型": contract,
            "在网月数": months,
            "上网方式": access,
            "月费": fee.round(1),
            "投诉次数": complaints,
            "技术支持": support,
            "是否流失": np.where(rng.random(n) < 1 / (1 + np.exp(-risk)), "是", "否"),
        }
    )


def tea(rng, n=600):
    table = pd.DataFrame(
        {
            "batch_id": np.arange(1, n + 1),
            "season": rng.choice(["spring", "summer", "autumn"], n, p=[0.45, 0.3, 0.25]),
            "altitude": rng.integers(200, 1500, n),
            "amino_acids": rng.normal(3.2, 0.7, n).round(2),
            "polyphenols": rng.normal(24, 4, n).round(1),
            "moisture": rng.normal(5.5, 1.0, n).round(1),
        }
    )
    merit = 1.3 * table.amino_acids + table.altitude / 700 + 0.9 * (table.season == "spring")
    merit += rng.normal(0, 0.45, n) - 0.5 * (table.moisture - 5.5) ** 2
    return table.assign(grade=pd.qcut(merit, [0, 0.35, 0.8, 1], ["standard", "fine", "premium"]))


def rent(rng, n=712):
    table = pd.DataFrame(
        {
            "flat_id": [f"F{at:04d}" for at in range(1, n + 1)],
            "district": rng.choice(["Centre", "Harbour", "North", "University"], n),
            "area": rng.gamma(7, 9, n).round(1),
            "metro_km": rng.exponential(1.1, n).round(2),
            "condition": rng.choice(["poor", "fair", "good"], n, p=[0.2, 0.5, 0.3]),
            "built": rng.integers(1975, 2024, n),
        }
    )
    rate = table.district.map({"Centre": 78, "Harbour": 62, "North": 45, "University": 56})
    rate *= table.condition.map({"poor": 0.85, "fair": 1.0, "good": 1.15})
    price = rate * table.area * (0.8 + 0.35 * np.exp(-table.metro_km)) * rng.lognormal(0, 0.09, n)
    table["metro_km"] = table.metro_km.mask(rng.random(n) < 0.05)
    # The last twelve flats have no rent yet: they are the rows to predict.
    return table.assign(rent=price.round(-1).astype("Int64").mask(np.arange(n) >= n - 12))


OXIDES = [
    "二氧化硅(SiO2)",
    "氧化铝(Al2O3)",
    "氧化铁(Fe2O3)",
    "氧化钙(CaO)",
    "氧化钾(K2O)",
    "二氧化钛(TiO2)",
]
KILNS = {"南窑": [70, 19, 1.6, 4.0, 3.6, 0.5], "北窑": [65, 25, 2.2, 3.2, 2.4, 1.0]}


def composition(rng, kiln):
    """Percentages that add up to about 100; a trace too small to detect is left blank."""
    parts = np.array(KILNS[kiln]) * rng.lognormal(0, [0.04, 0.12, 0.3, 0.35, 0.25, 0.5])
    total = rng.normal(98, 1.5) if rng.random() > 0.04 else rng.uniform(65, 80)
    return [round(part, 2) if part >= 0.45 else None for part in parts * total / parts.sum()]


def pottery(rng, n=60):
    """Labels on one sheet, measurements on a second, rows to predict on a third."""
    kilns = rng.choice(list(KILNS), n, p=[0.6, 0.4])
    objects = [
        [f"{at:02d}", rng.choice(["青", "白", "黑"]), kiln] for at, kiln in enumerate(kilns, 1)
    ]
    samples = [
        [key + spot, *composition(rng, kiln)]
        for key, _, kiln in objects
        for spot in (["部位1", "部位2"] if rng.random() < 0.25 else [""])
    ]
    unknown = [[f"X{at}", *composition(rng, rng.choice(list(KILNS)))] for at in range(1, 7)]
    return {
        "表单1": [["器物编号", "釉色", "窑口"], *objects],
        "表单2": [["附件：陶片的化学成分（合成数据）"], ["采样点", *OXIDES], *samples],
        "表单3": [["器物编号", *OXIDES], *unknown],
    }


def invoices(rng, prefix, n_firms):
    """A log of sales invoices, and whether each firm defaulted."""
    logs, defaults = [], {}
    for number in range(1, n_firms + 1):
        health = rng.normal()
        n = rng.integers(12, 45)
        days = np.sort(rng.integers(730, size=n))
        amounts = rng.lognormal(9 + 0.4 * health + 0.3 * health * days / 730, 0.6)
        is_void = rng.random(n) < 0.16 / (1 + np.exp(health))
        log = {
            "企业代号": f"{prefix}{number}",
            "开票日期": pd.Timestamp("2023-01-01") + pd.to_timedelta(days, unit="D"),
            "购方代号": [f"B{at:03d}" for at in rng.integers(3 + 6 * np.exp(health), size=n)],
            "金额": amounts.round(2),
            "发票状态": np.where(is_void, "作废", "有效"),
        }
        logs.append(pd.DataFrame(log))
        defaults[f"{prefix}{number}"] = "是" if health + rng.normal(0, 0.7) < -0.6 else "否"
    return pd.concat(logs), pd.DataFrame(defaults.items(), columns=["企业代号", "是否违约"])


def credit(rng):
    known, labels = invoices(rng, "E", 150)
    new, _ = invoices(rng, "N", 8)
    return {"invoices": known, "firms": labels, "new_invoices": new}


def plants(rng, n_plants=36, n_weeks=8):
    plant = np.repeat(np.arange(n_plants), n_weeks)
    week = np.tile(np.arange(1, n_weeks + 1), n_plants)
    soil = plant % 3
    light = rng.uniform(6, 14, n_plants).round(1)[plant]
    growth = np.array([2.6, 3.6, 2.2])[soil] * week - 0.12 * week**2
    height = 2 + growth + 0.4 * light + rng.normal(0, 1, n_plants)[plant]
    return pd.DataFrame(
        {
            "plant_id": [f"P{number + 1:02}" for number in plant],
            "soil": np.array(["clay", "loam", "sand"])[soil],
            "light": light,
            "week": week,
            "height": rng.normal(height, 0.8).round(1),
            "leaves": rng.poisson(np.exp(0.2 + 0.2 * week + 0.05 * light)),
        }
    )


def customers(rng, n=240):
    habit = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    return pd.DataFrame(
        {
            "customer_id": [f"C{number:03}" for number in range(1, n + 1)],
            "visits": rng.normal(np.array([14, 42, 16])[habit], 4).round().clip(1).astype(int),
            "basket": rng.normal(np.array([35, 28, 120])[habit], 9).round(1),
            "evening_share": rng.normal(np.array([0.25, 0.7, 0.4])[habit], 0.08).round(2),
            "age": rng.integers(18, 75, n),
        }
    )


def shop(rng, n=400):
    days = pd.date_range("2025-01-01", periods=n)
    weekend = np.array([0.9, 0.88, 0.92, 0.95, 1.05, 1.35, 1.25])[days.day_of_week]
    parts = []
    for name, size, growth in (("蔬菜", 180, 0.3), ("水果", 90, -0.1), ("菌菇", 35, 0.5)):
        level = size * np.exp(growth * np.arange(n) / n + rng.normal(0, 0.012, n).cumsum())
        sales = level * weekend * rng.lognormal(0, 0.09, n)
        parts.append(pd.DataFrame({"日期": days, "品类": name, "销量": sales.round(1)}))
    table = pd.concat(parts).sort_values("日期", kind="stable")
    return table[~table["日期"].between("2025-01-29", "2025-01-31")]


def suppliers(rng, n=16):
    care = rng.normal(0, 1, n)
    return pd.DataFrame(
        {
            "supplier": [f"S{number:02}" for number in range(1, n + 1)],
            "capacity": rng.normal(600 + 60 * care, 120).round().astype(int),
            "defect_rate": rng.normal(3 - 0.6 * care, 0.5).round(1),
            "price": rng.normal(50 + care, 4).round(1),
            "moisture": rng.normal(11, 2, n).round(1),
        }
    )


def factory(rng, n_farms=20, n_weeks=26, n_batches=360, n_new=8):
    """A tea factory's three attachments. A farm's care shows in its deliveries and in the tea."""
    farms = np.array([f"S{number:02}" for number in range(1, n_farms + 1)])
    care = rng.normal(0, 1, n_farms)
    farm = np.repeat(np.arange(n_farms), n_weeks)
    ordered = rng.normal(rng.uniform(150, 450, n_farms)[farm], 30).round(-1)
    deliveries = {
        "茶园": farms[farm],
        "周次": np.tile(np.arange(1, n_weeks + 1), n_farms),
        "订货量": ordered,
        "到货量": (ordered * rng.normal(0.9 + 0.035 * care[farm], 0.05).clip(0, 1)).round(),
        "杂质率": rng.normal(3 - 0.6 * care[farm], 0.6).clip(0.1).round(1),
    }
    n = n_batches + n_new
    farm = rng.integers(n_farms, size=n)
    season = rng.choice(["春", "夏", "秋"], n, p=[0.45, 0.25, 0.3])
    heat, rolling = rng.integers(36, 57, n) * 5, rng.integers(20, 51, n)
    moisture = rng.normal(75, 2, n).round(1)
    score = 84 - 0.0035 * (heat - 235) ** 2 - 0.018 * (rolling - 36) ** 2 + 1.8 * care[farm]
    score += 3 * (season == "春") - 2 * (season == "夏") + rng.normal(0, 2, n)
    batches = pd.DataFrame(
        {
            "批次": [f"B{number:03}" for number in range(1, n + 1)],
            "茶园": farms[farm],
            "季节": season,
            "含水率": moisture,
            "杀青温度": heat,
            "揉捻时间": rolling,
            "评分": score.round(1),
            "是否特级": np.where(score + rng.normal(0, 1.5, n) > 82, "是", "否"),
        }
    )
    return {
        "供货记录": pd.DataFrame(deliveries),
        "生产批次": batches[:n_batches],
        "待检批次": batches[n_batches:].drop(columns=["评分", "是否特级"]),
    }


def main():
    with pd.ExcelWriter(HERE / "factory" / "factory.xlsx", engine="xlsxwriter") as book:
        for name, table in factory(np.random.default_rng(0)).items():
            table.to_excel(book, sheet_name=name, index=False)
    for name, table in credit(np.random.default_rng(0)).items():
        table.to_csv(HERE / "credit" / f"{name}.csv", index=False, encoding="utf-8-sig")
    for make in (churn, tea, rent, plants, customers, suppliers, shop):
        path = HERE / make.__name__ / f"{make.__name__}.csv"
        make(np.random.default_rng(0)).to_csv(path, index=False, encoding="utf-8-sig")
    with xlsxwriter.Workbook(HERE / "pottery" / "pottery.xlsx") as book:
        for name, rows in pottery(np.random.default_rng(0)).items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)


if __name__ == "__main__":
    main()
