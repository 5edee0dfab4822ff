"""Each verdict, reached by changing the numbers in stored results, and read in both languages."""

import re

import pytest
from support import PROJECT, changed, markdown, prose, stored

from reportgen.document.library import Library
from reportgen.kinds.predict.findings import judge
from reportgen.kinds.predict.records.answer import PredictAnswer

FORWARD = {"baseline": 0.5, "n_train": 9, "n_test": 3}
CASES = {
    "describes_answer": {"data.formed_from": ["x1"]},
    "beats_baseline": {"evaluation.baseline_p": 0.009},
    "no_better_than_baseline": {"evaluation.baseline_p": 0.011},
    "clear_winner": {"evaluation.comparison.interval": {"low": 0.01, "high": 0.03}},
    "models_tied": {"evaluation.comparison.interval": {"low": -0.01, "high": 0.03}},
    "runner_up_ahead": {"evaluation.comparison.interval": {"low": -0.03, "high": -0.01}},
    "another_ahead": {"models.tree.test.roc_auc": 0.99},
    "generalises": {"best.train.roc_auc": 0.89, "best.test.roc_auc": 0.8},
    "overfit": {"best.train.roc_auc": 0.91, "best.test.roc_auc": 0.8},
    "underfit": {"best.train.roc_auc": 0.69, "best.test.roc_auc": 0.66},
    "weak_fit": {"best.test.roc_auc": 0.69},
    "perfect_fit": {"best.test.roc_auc": 1.0},
    "unstable_folds": {"best.cv_sd": 0.06},
    "edge_of_range": {
        "best.best_params.max_depth": 6,
        "best.search.effects": [
            {"parameter": "max_depth", "values": [2, 4, 6], "scores": [0.7, 0.8, 0.81]}
        ],
    },
    "well_calibrated": {"evaluation.calibration.error": 0.04},
    "poor_calibration": {
        "evaluation.calibration.error": 0.09,
        "evaluation.calibration.chance_error": 0.06,
    },
    "calibration_unclear": {
        "evaluation.calibration.error": 0.09,
        "evaluation.calibration.chance_error": 0.1,
    },
    "weak_minority": {"evaluation.per_class.1.recall": 0.59},
    "weak_segment": {"evaluation.worst_segment.error": 0.9},
    "more_data_helps": {"learning_curve.validation": [0.6, 0.7, 0.8, 0.82]},
    "learning_levelled": {"learning_curve.validation": [0.6, 0.7, 0.8, 0.805]},
    "single_feature_separates": {
        "separation": {"alone": {"月费": 0.98, "年龄": 0.97}, "score_without": 0.7}
    },
    "features_separate": {
        "separation": {"alone": {}, "together": ["月费", "年龄"], "score_without": 0.7}
    },
    "test_rows_seen": {"evaluation.unseen": {"n_rows": 20, "score": 0.6, "baseline": 0.5}},
    "few_subjects": {"split.too_few": "units", "split.unit": "subject", "data.group": "客户编号"},
    "ranking_unstable": {"variations.rank_agreement": -0.09},
    "forward_drop": {"data.time": "客户编号", "forward": {"score": 0.55, **FORWARD}},
    "forward_holds": {"data.time": "客户编号", "forward": {"score": 0.9, **FORWARD}},
    "small_sample": {"split.too_few": "units", "split.scheme": "nested"},
    "class_imbalance": {"data.class_counts": {"否": 900, "是": 300}},
    "target_is_sum": {"data.target_parts": {"客户编号": 1}},
    "target_sum_kept": {"data.target_parts": {"月费": 1, "年龄": -1}},
    "oob_optimistic": {"data.n_duplicates": 4},
    "unusual_predictions": {
        "predictions.n_unusual": 2,
        "predictions.outside": {"月费": 1},
        "predictions.unseen": {"合同类型": 1},
    },
    "other_scale": {
        "data.mismatches": [
            {"column": "月费", "kind": "scale", "n_rows": 9, "known": [1, 2], "new": [100, 200]}
        ]
    },
    "importance_agrees": {"importance_checks.agreement": {"impurity": 0.9, "rfe": 0.6}},
    "importance_disagrees": {"importance_checks.agreement": {"impurity": 0.9, "rfe": 0.59}},
    "correlated_features": {"importance_checks.correlated": [["月费", "年龄", 0.9]]},
    "tree_without_split": {"trees.0.root.children": [], "rules": []},
    "noise_robust": {"sensitivity.score": 0.8, "variations.score": 0.78},
    "noise_sensitive": {"sensitivity.score": 0.8, "variations.score": 0.76},
    "parameter_robust": {"sensitivity.score": 0.8, "variations.score": 0.82},
    "parameter_sensitive": {"sensitivity.score": 0.8, "variations.score": 0.84},
    "seed_robust": {"sensitivity.score": 0.8, "variations.score": 0.78},
    "seed_sensitive": {"sensitivity.score": 0.8, "variations.score": 0.76},
    "predictions_stable": {"variations.flipped": []},
    "predictions_flip": {"variations.flipped": [0, 2]},
}


# Where a verdict has a path of its own for another task: the task, the code and the changes.
OTHER_TASKS = [
    ("regression", "beats_baseline", {"evaluation.baseline_p": 0.009}),
    ("regression", "no_better_than_baseline", {"evaluation.baseline_p": 0.011}),
    ("regression", "generalises", {"best.train.r2": 0.84, "best.test.r2": 0.8}),
    ("regression", "overfit", {"best.train.r2": 0.91, "best.test.r2": 0.8}),
    ("regression", "underfit", {"best.train.r2": 0.29, "best.test.r2": 0.26}),
    ("regression", "weak_fit", {"best.test.r2": 0.29}),
    ("regression", "perfect_fit", {"best.test.r2": 1.0}),
    ("regression", "weak_segment", {"evaluation.worst_segment.error": 1e6}),
    ("multiclass", "beats_baseline", {"evaluation.baseline_p": 0.009}),
    ("multiclass", "no_better_than_baseline", {"evaluation.baseline_p": 0.011}),
    ("multiclass", "generalises", {"best.train.f1_macro": 0.89, "best.test.f1_macro": 0.8}),
    ("multiclass", "overfit", {"best.train.f1_macro": 0.91, "best.test.f1_macro": 0.8}),
    ("multiclass", "weak_fit", {"best.test.f1_macro": 0.49}),
    ("multiclass", "perfect_fit", {"best.test.f1_macro": 1.0}),
    (
        "multiclass",
        "weak_minority",
        {"evaluation.per_class.0.recall": 0.3, "evaluation.per_class.2.recall": 0.3},
    ),
    ("multiclass", "poor_calibration", CASES["poor_calibration"]),
    ("multiclass", "well_calibrated", CASES["well_calibrated"]),
]
# These cases name no column, class or metric, so they serve for every task.
FOR_ANY_TASK = (
    "clear_winner",
    "models_tied",
    "runner_up_ahead",
    "unstable_folds",
    "more_data_helps",
    "learning_levelled",
    "test_rows_seen",
    "ranking_unstable",
    "small_sample",
    "importance_agrees",
    "importance_disagrees",
    "tree_without_split",
    "noise_robust",
    "noise_sensitive",
    "parameter_robust",
    "parameter_sensitive",
    "seed_robust",
    "seed_sensitive",
)
ALL_CASES = [
    *(("binary", code, changes) for code, changes in CASES.items()),
    *((task, code, CASES[code]) for task in ("regression", "multiclass") for code in FOR_ANY_TASK),
    *OTHER_TASKS,
]


each_case = pytest.mark.parametrize(
    ("task", "code", "changes"), ALL_CASES, ids=[f"{task}-{code}" for task, code, _ in ALL_CASES]
)


def set_value(values, path, value):
    """In a dotted path, `best` is the chosen model, and `variations` is each of them."""
    *steps, key = path.replace("best.", f"models.{values['best_model']}.", 1).split(".")
    if steps == ["variations"]:
        for variation in values["sensitivity"]["variations"]:
            variation[key] = value
        return
    place = values
    for step in steps:
        place = place[int(step) if step.isdigit() else step]
    place[key] = value


def judged(task, changes):
    """The task's stored results with these changes, and with the findings that then follow."""
    values = stored(task).questions[0].model_dump()
    for path, value in changes.items():
        set_value(values, path, value)
    answer = PredictAnswer.model_validate(values)
    return changed(stored(task), **dict(answer) | {"findings": judge(answer)})


def documented_evidence():
    """Each finding's keys in docs/methods.md. A row that names no finding continues the last."""
    page = (PROJECT / "docs" / "methods.md").read_text(encoding="utf-8")
    section = page.partition("### Evidence")[2].partition("\n#")[0]
    keys = {}
    codes = []
    for code_cell, key_cell in re.findall(r"(?m)^\|(.*?)\|(.*?)\|", section):
        codes = re.findall(r"`(\w+)`", code_cell) or codes
        for code in codes:
            keys.setdefault(code, set()).update(re.findall(r"`(\w+)`", key_cell))
    return keys


def test_every_finding_has_a_case_and_a_title_in_both_languages():
    for lang in ("zh", "en"):
        assert set(CASES) == set(Library().terms(lang)["findings"])


def test_a_curve_that_only_recovers_from_a_dip_is_not_called_improving():
    results = judged("binary", {"learning_curve.validation": [0.696, 0.818, 0.621, 0.692]})
    assert not results.finding("more_data_helps", "learning_levelled")
    assert "still improving" not in prose(results, "en", length="full")


@pytest.mark.parametrize("doubt", ["unusual_predictions", "other_scale"])
def test_stable_predictions_are_no_strength_outside_the_known_data(doubt):
    results = judged("binary", CASES["predictions_stable"] | CASES[doubt])
    assert results.finding("predictions_stable").kind == "note"


@pytest.mark.parametrize(("score", "is_advised"), [(0.7, True), (0.45, False)])
def test_a_simpler_model_is_advised_only_above_the_baseline(score, is_advised):
    changes = {
        "best_model": "forest",
        "equation": None,
        "evaluation.comparison.other": "tree",
        "models.tree.test.roc_auc": score,
    }
    results = judged("binary", CASES["models_tied"] | changes)
    kept = [results.finding("beats_baseline"), results.finding("models_tied")]
    assert ("ease of explanation" in prose(changed(results, findings=kept))) == is_advised


def test_the_docs_list_the_evidence_of_every_finding_and_no_other():
    assert set(documented_evidence()) == set(CASES)


@each_case
def test_a_finding_has_exactly_the_evidence_that_the_docs_list(task, code, changes):
    finding = judged(task, changes).finding(code)
    assert set(finding.evidence) == documented_evidence()[code]


@each_case
def test_a_verdict_is_reached_and_told_in_both_languages(task, code, changes):
    results = judged(task, changes)
    assert results.finding(code)
    silent = changed(results, findings=[other for other in results.findings if other.code != code])
    alone = changed(results, findings=[results.finding(code)])
    for lang in ("zh", "en"):
        text = markdown(results, lang, length="full")
        assert text != markdown(silent, lang, length="full")
        text = prose(results, lang, length="full") + prose(alone, lang, sections="discussion")
        assert not re.search(r"\b(nan|None|Undefined)\b|\{\{|\*\*|::: ", text)
