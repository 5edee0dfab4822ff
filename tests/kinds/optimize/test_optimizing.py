"""Known optima, what is said of them, and the script."""

import io

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import clean_prose, csv_file, markdown, python

import reportgen
from reportgen.errors import InputError
from reportgen.kinds.optimize.findings import judge

HILL = {
    "name": "gain",
    "kind": "regress",
    "target": "y",
    "terms": ["a", "a ** 2", "b", "b ** 2", "mix", "batch_size"],
}
COST = {"name": "cost", "kind": "regress", "target": "c", "features": "a,b"}
BOTH = {"a": "observed", "b": "observed"}


def trials(n=200):
    """y peaks at a = 3 and b = 7, and with the mix q. c is a + b."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 10, (n, 2)).round(2), columns=["a", "b"])
    table["mix"] = rng.choice(list("pqr"), n)
    table["batch_size"] = rng.integers(1, 9, n)
    hill = 50 - (table.a - 3) ** 2 - (table.b - 7) ** 2 + 4 * (table.mix == "q") + table.batch_size
    noise = rng.normal(0, 0.01, (2, n))
    return table.assign(y=hill + noise[0], c=table.a + table.b + noise[1], junk=rng.normal(size=n))


def optimized(data=None, models=(HILL, COST), **settings):
    questions = [*models, {"kind": "optimize", **settings}]
    results = reportgen.analyze(trials() if data is None else data, questions=questions, jobs=1)
    clean_prose(results)
    return results, results.questions[-1]


def test_inside_the_range_with_a_category_and_a_whole_number():
    _, answer = optimized(maximize="gain", vary=BOTH | {"mix": "observed", "batch_size": [1, 5]})
    assert answer.optimum.settings == {
        "a": approx(3, abs=0.02),
        "b": approx(7, abs=0.02),
        "mix": "q",
        "batch_size": 5,
    }
    assert answer.optimum.objectives == approx([59], abs=0.05)
    assert answer.trust.at_limit == ["batch_size"] and answer.best_observed.objectives[0] < 59
    assert {"near_data", "steady_optimum"} <= set(answer.finding_codes)


def test_on_a_constraint_and_with_held_inputs():
    hold = {"mix": "p", "batch_size": 2}
    _, answer = optimized(maximize="gain", vary=BOTH, subject_to="cost <= 6", hold=hold)
    assert answer.optimum.settings == approx({"a": 1, "b": 5}, abs=0.03)
    assert answer.optimum.objectives == approx([44], abs=0.05)
    assert "constraints_at_risk" in answer.warnings
    assert "steady_optimum" not in answer.finding_codes


@pytest.mark.slow
def test_two_objectives_give_their_trade_off():
    whole_range = {"a": [0, 10], "b": [0, 10]}
    _, answer = optimized(
        maximize="gain", minimize="cost", vary=whole_range, hold={"mix": "p", "batch_size": 1}
    )
    assert len(answer.points) >= 12
    for point in answer.points:
        total = point.objectives[1]
        a = max(total / 2 - 2, 0)
        assert point.objectives[0] == approx(51 - (a - 3) ** 2 - (total - a - 7) ** 2, abs=0.4)


def test_each_row_keeps_its_own_other_inputs():
    _, answer = optimized(
        maximize="gain", vary={"a": [0, 10]}, rows="b < 5", subject_to="cost <= 4.5"
    )
    rows = trials().query("b < 4.5")
    assert answer.n_problems == (trials().b < 5).sum() and len(answer.points) == len(rows)
    assert [point.settings["a"] for point in answer.points] == approx(
        list((4.5 - rows.b).clip(upper=3)), abs=0.05
    )


@pytest.mark.slow
def test_rows_show_what_changes_and_keep_the_rest():
    table = trials(40).assign(u=np.arange(40) % 7 / 3)
    vary = dict.fromkeys(["a", "b", "mix", "batch_size", "u"], "observed")
    results, answer = optimized(
        table, minimize="cost", subject_to="gain > -99 and u < 9", vary=vary, rows="all"
    )
    assert {change.name: change.n_rows for change in answer.changes[2:]} == {
        "mix": 0,
        "batch_size": 0,
        "u": 0,
    }
    assert [change.after for change in answer.changes if change.name == "a"] == [table.a.min()]
    assert [point.settings["mix"] for point in answer.points] == list(table.mix)
    assert "Rows changed" in markdown(results)


def test_a_value_that_no_other_fit_reaches_is_not_praised():
    _, answer = optimized(models=[HILL], maximize="gain", vary=BOTH)
    value = answer.optimum.objectives[0]
    trust = answer.trust.model_copy(update={"low": value - 9, "high": value - 1})
    codes = [finding.code for finding in judge(answer.model_copy(update={"trust": trust}))]
    assert "hopeful_value" in codes and "steady_optimum" not in codes
    assert "hopeful_value" not in answer.finding_codes


def growth():
    """y grows by factors along a and b, which were never both large."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(-3, 3, (300, 2)).round(2), columns=["a", "b"])
    table = table.query("a + b < 3")
    return table.assign(y=np.exp(table.a + table.b + rng.normal(0, 0.05, len(table))))


@pytest.mark.slow
def test_a_limit_is_no_prediction_and_displaces_no_measurement(tmp_path):
    path = csv_file(tmp_path, growth())
    model = {"name": "gain", "target": "y", "models": "linear"}
    results, answer = optimized(path, [model], maximize="gain", vary=BOTH)
    best = growth().nlargest(1, "y").iloc[0]
    assert answer.optimum.settings == {"a": best.a, "b": best.b} == answer.measured.settings
    assert "only_predicted" not in answer.finding_codes
    reportgen.render(results, tmp_path / "out", formats="md")
    done = python(tmp_path / "out" / "reproduce_q2.py", path)
    assert f"\n{best.a},{best.b}," in done.stdout, done.stderr

    results, answer = optimized(path, [model], maximize="gain", vary={"a": [4, 5], "b": [2, 3]})
    assert answer.optimum.uncut["gain"] > 10 * best.y and "cut_off" in answer.warnings
    assert "where a model's limit puts" in clean_prose(results)[0].replace("’", "'")


@pytest.mark.slow
def test_on_a_plateau_the_best_measured_setting_wins():
    table = trials().assign(z=lambda table: 20 * (table.a > 5) + table.junk)
    model = {"name": "gain", "target": "z", "features": "a", "models": "tree"}
    _, answer = optimized(table, [model], maximize="gain", vary={"a": "observed"})
    assert answer.optimum.settings == {"a": table.a[table.z.idxmax()]}
    assert "plateau" in answer.finding_codes
    _, answer = optimized(table, [model, COST], maximize="cost", subject_to="gain > 5", vary=BOTH)
    assert "plateau" not in answer.finding_codes


def test_derived_columns_follow():
    model = {
        "name": "gain",
        "kind": "regress",
        "target": "y",
        "derive": {"away": "abs(a - 3) ** 2"},
        "features": "away",
    }
    _, answer = optimized(models=[model], maximize="gain", vary={"a": "observed"})
    assert answer.optimum.settings["a"] == approx(3, abs=0.01) and list(answer.following) == [
        "away"
    ]


def test_no_recommendation_without_a_feasible_point_or_a_sound_model():
    results, answer = optimized(maximize="gain", vary=BOTH, subject_to="cost < -3")
    assert (
        answer.finding_codes == ["nothing_feasible"] and "recommend none" in clean_prose(results)[0]
    )
    noise = {"name": "luck", "target": "junk", "features": "a,b", "models": "linear"}
    _, answer = optimized(models=[noise], maximize="luck", vary=BOTH)
    assert answer.finding_codes == ["unsound_model"] and not answer.points


def test_an_equation_with_a_margin_is_met_at_its_best_point():
    _, answer = optimized(maximize="gain", vary=BOTH, subject_to="abs(a + b - 13) <= 0.01")
    assert answer.optimum.settings == approx({"a": 4.5, "b": 8.5}, abs=0.03)


def test_the_best_observed_row_has_the_held_inputs():
    hold = {"mix": "p", "batch_size": 2}
    _, answer = optimized(maximize="gain", vary=BOTH, hold=hold)
    best = trials().query("mix == 'p' and batch_size == 2").y.max()
    assert answer.best_observed.objectives == approx([best])


def test_rows_are_compared_with_themselves_and_gaps_are_not_infeasible():
    table = trials()
    table.loc[:9, "b"] = None
    _, answer = optimized(
        table, maximize="gain", vary={"a": [0, 10]}, rows="all", hold={"batch_size": 1}
    )
    assert (answer.n_problems, answer.n_incomplete, len(answer.points)) == (190, 10, 190)
    assert answer.mean_before == approx(table.y[10:].mean(), abs=0.01)


def test_a_probability_is_named_by_its_class_and_must_be_a_real_one():
    table = trials()
    table = table.assign(state=np.where(table.a + 3 * table.junk > 5, "left", "stayed"))
    model = {"name": "p", "target": "state", "features": "a", "models": "linear"}
    search = {"maximize": "p", "vary": {"a": "observed"}}
    results, answer = optimized(table, [model | {"positive": "stayed"}], **search)
    assert answer.optimum.settings["a"] < 1 and "P(state = stayed)" in clean_prose(results)[0]
    with pytest.raises(InputError, match="not real ones"):
        optimized(table, [model | {"class_weight": "balanced"}], **search)


def test_a_derived_column_cannot_part_from_its_sources():
    model = COST | {"derive": {"ab": "a * b"}, "features": "a,b,ab"}
    with pytest.raises(InputError, match="Set those"):
        optimized(models=[model], maximize="cost", vary={"ab": "observed"})


def test_a_weak_model_is_named():
    table = trials(400)
    model = {"name": "faint", "kind": "regress", "target": "z", "features": "a"}
    data = table.assign(z=table.a + 12 * table.junk)
    _, answer = optimized(data, [model], maximize="faint", vary={"a": "observed"})
    assert "weak_model" in answer.warnings


def test_settings_beyond_the_data_are_said_to_be():
    _, answer = optimized(maximize="cost", vary={"a": [0, 30]})
    assert answer.trust.outside == ["a"] and "far_from_data" in answer.warnings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"maximize": "a", "vary": BOTH}, "names an earlier question"),
        ({"maximize": "cost", "vary": {"junk": "observed"}}, "No model uses"),
        ({"maximize": "gain", "vary": {"mix": ["z"]}}, "has no value"),
        ({"maximize": "gain", "vary": BOTH, "hold": {"a": 1}}, "both varied and held"),
        ({"maximize": "gain", "vary": BOTH, "subject_to": "a + b == 6"}, "allow a margin"),
        ({"vary": BOTH, "subject_to": "cost < 1"}, "one objective"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        optimized(**settings)


@pytest.mark.parametrize(
    "more", [{}, {"minimize": "cost"}, {"rows": "b < 2"}], ids=["one", "two", "rows"]
)
@pytest.mark.slow
def test_the_script_finds_the_same_settings(tmp_path, more):
    path = csv_file(tmp_path, trials())
    tree = {"name": "gain", "target": "y", "features": "a,b,mix", "models": "tree"}
    settings = {
        "maximize": "gain",
        "vary": {"a": [1, 9], "mix": "observed"},
        "subject_to": "cost <= 9",
    }
    results, answer = optimized(path, [tree, COST], **settings, **more)
    reportgen.render(results, tmp_path / "out", formats="md")
    done = python(tmp_path / "out" / "reproduce_q3.py", path)
    assert done.returncode == 0, done.stderr
    printed = pd.read_csv(io.StringIO(done.stdout.partition("best settings:\n")[2]))
    assert list(printed.objective) == approx([point.objectives[0] for point in answer.points])
    if "rows" in more:
        assert list(printed.row.astype(str)) == [point.label for point in answer.points]
    assert list(printed.a) == approx([point.settings["a"] for point in answer.points])
