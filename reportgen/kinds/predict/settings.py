"""The settings of a prediction."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from reportgen.errors import refusal
from reportgen.settings.base import (
    About,
    Flag,
    Labels,
    Names,
    Settings,
    Values,
    as_list,
    comma_separated,
)
from reportgen.settings.table import GroupedQuestion, Positive, Seed

DEFAULT_MODELS = ("baseline", "linear", "tree", "forest", "boosting")


class Costs(Settings):
    """What each of the two kinds of mistake costs, in any one unit."""

    miss: Annotated[float, About("Missing a positive row.", "漏判一个正类样本的代价。")] = Field(
        gt=0
    )
    false_alarm: Annotated[
        float, About("Taking a negative row for positive.", "把负类误判为正类的代价。")
    ] = Field(default=1, gt=0)


class PredictQuestion(GroupedQuestion):
    """One table, its target or targets, and how to model them."""

    ASKS = About("Can we predict a column?", "能否预测某一列？")
    MAIN = ("target", "predict", "group", "features")

    targets: Annotated[
        Labels,
        About(
            "Several columns to predict, as one question.",
            "在同一个问题中预测的多个列。",
            Flag("COLS", type=list[str]),
        ),
    ] = []
    task: Annotated[
        Literal["binary", "multiclass", "classification", "regression", "ordinal"] | None,
        About(
            "binary, multiclass, classification, regression, or ordinal for grades.",
            "binary、multiclass、classification、regression，或用于等级的 ordinal。",
            Flag("TASK"),
        ),
    ] = None
    positive: Positive = None
    models: Annotated[
        Names,
        About(
            "From linear,tree,forest,boosting (the default), lasso,svm,knn,bayes,mlp, id3,c45,lightgbm,xgboost.",
            "可选 linear,tree,forest,boosting（默认）、lasso,svm,knn,bayes,mlp、id3,c45,lightgbm,xgboost。",
            Flag("A,B"),
        ),
    ] = list(DEFAULT_MODELS)
    metric: Annotated[
        str | None,
        About(
            "What to tune for. [default: roc_auc, f1_macro, r2 or kappa]",
            "调参指标。[默认：roc_auc、f1_macro、r2 或 kappa]",
            Flag("NAME"),
        ),
    ] = None
    folds: Annotated[
        int,
        About(
            "Cross-validation folds. [default: 5]", "交叉验证折数。[默认：5]", Flag("N", type=int)
        ),
    ] = Field(default=5, ge=2, le=20)
    test_size: Annotated[
        float,
        About(
            "Share of rows in the test set. [default: 0.2]",
            "测试集比例。[默认：0.2]",
            Flag("SHARE", type=float),
        ),
    ] = Field(default=0.2, ge=0.05, le=0.5)
    seed: Seed = 42
    search: Annotated[
        Literal["grid", "random"],
        About("How to search. [default: grid]", "搜索方式。[默认：grid]", Flag("grid|random")),
    ] = "grid"
    trials: Annotated[
        int, About("Settings per model in a random search.", "随机搜索时每个模型尝试的参数组数。")
    ] = Field(default=30, ge=1)
    space: Annotated[
        dict[str, dict[str, Values]],
        About("Per model, the values to try for each parameter.", "各模型每个参数的候选取值。"),
    ] = {}
    class_weight: Annotated[
        Literal["auto", "balanced", "none"],
        About(
            "Class weights. [default: auto]", "类别权重。[默认：auto]", Flag("auto|balanced|none")
        ),
    ] = "auto"
    tune_threshold: Annotated[
        bool | None,
        About(
            "Tune the decision threshold on training folds. [default: from classes of 2:1]",
            "在训练折上调整判定阈值。[默认：两类之比达到 2:1 时]",
            Flag(type=bool, names=("--tune-threshold/--no-tune-threshold",)),
        ),
    ] = None
    costs: Annotated[
        Costs | None,
        About(
            "The costs of mistakes, which then choose the threshold.",
            "两类错误的代价，据以确定判定阈值。",
        ),
    ] = None
    log_target: Annotated[
        bool | None,
        About(
            "Fit the target's logarithm. [default: tried if it is skewed]",
            "对目标取对数后建模。[默认：右偏时由交叉验证决定]",
            Flag(type=bool, names=("--log-target/--no-log-target",)),
        ),
    ] = None
    screen: Annotated[
        float | None,
        About(
            "Keep the best N features or, below 1, those this important; 0 keeps all.",
            "保留最重要的 N 个特征；小于 1 时为重要性阈值；0 表示全部保留。",
            Flag("N", type=float),
        ),
    ] = Field(default=None, ge=0)
    rule_depth: Annotated[
        int, About("Levels of the tree that become rules.", "提取为规则的树的层数。")
    ] = Field(default=3, ge=1, le=6)
    shap: Annotated[
        bool,
        About(
            "Add TreeSHAP (needs the shap package).",
            "加入 TreeSHAP 分析（需安装 shap）。",
            Flag(type=bool, names=("--shap",)),
        ),
    ] = False

    @model_validator(mode="before")
    @classmethod
    def _settle_kind(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Several targets or groups need a model each, and are written up side by side."""
        targets = as_list(values.get("targets") or [])
        if targets and values.get("target"):
            raise refusal(
                "Give `target` or `targets`, not both.", "target 与 targets 只能设置其一。"
            )
        if len(targets) == 1:
            targets = comma_separated(targets[0])
        settled: dict[str, Any] = {"targets": targets}
        if len(targets) == 1:
            settled = {"target": targets[0], "targets": []}
        has_parts = len(targets) > 1 or values.get("by") is not None
        return values | settled | {"kind": "predict_each" if has_parts else "predict"}

    def all_targets(self) -> list[str]:
        """Its `targets`, or its one `target`."""
        return self.targets or super().all_targets()


SETTINGS = PredictQuestion
