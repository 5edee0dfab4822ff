"""What reproduce.py's template needs to know of the models and the features."""

from dataclasses import dataclass
from typing import Any

from reportgen.errors import altered_results, refusal
from reportgen.kinds.predict.models.spec import LOG_TARGET, Params
from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.data import Column

# The names of the portable functions and classes.
RECODERS = {"means": "by_level_means", "levels": "by_level_numbers"}
WEIGHERS = {"rows": "WeightedRows", "probabilities": "WeightedProbabilities"}


@dataclass(frozen=True)
class ScriptModel:
    """One model's recipe. All that is printed as code comes from its spec, and not from results."""

    name: str
    module: str | None
    """None if the estimator is a portable one, whose source the script holds."""
    estimator: str
    settings: Params
    options: list[str]
    """The recipe's further arguments."""
    outer_settings: list[Params]
    thresholds: list[float | None]
    """The final model's, then that of each held-out part."""
    most_rows: int
    has_oob: bool


def script_variables(answer: PredictAnswer) -> dict[str, Any]:
    """The variables of code/predict/reproduce.py.j2."""
    return {"plan": script_plan(answer)}


def script_plan(answer: PredictAnswer) -> dict[str, Any]:
    """What the macros of code/predict/steps.py.j2 need besides the answer."""
    split, data = answer.split, answer.data
    treatments = {}
    for name in data.features:
        treatment = _treatment(data.column(name))
        if treatment:
            treatments[name] = treatment
    largest_fit = min(model.most_rows for model in answer.models.values())
    space = answer.best.search.space if answer.best.search else {}
    return {
        "models": [_model(name, answer) for name in answer.models],
        "treatments": treatments,
        "grades": {grade.label: grade.number for grade in data.grades},
        "logs_target": any(LOG_TARGET in model.best_params for model in answer.models.values()),
        "fills_by_group": any("impute_by" in treatment for treatment in treatments.values()),
        "is_sampled": split.n_search < split.n_train or largest_fit < data.n_rows,
        "space": {key: [value] for key, value in _unpruned(answer.best.best_params).items()}
        | space,
    }


def _model(name: str, answer: PredictAnswer) -> ScriptModel:
    spec, model = spec_of(name), answer.models[name]
    estimator = spec.class_name(bool(answer.classes))
    if estimator is None:
        raise refusal(
            f"These results hold a model “{name[:40]}” that this reportgen does not have, so it cannot "
            "write their reproduce.py. Render them where they were made, or run the analysis again.",
            f"结果中的模型“{name[:40]}”不在当前的 reportgen 中，无法生成 reproduce.py。"
            "请在生成该结果的环境中排版，或重新运行分析。",
        )
    if estimator != model.estimator:
        raise altered_results(model.estimator)

    options = []
    encoding = spec.encoding_for(answer.task)
    columns = map(answer.data.column, answer.data.features)
    has_categories = any(column.type == "category" and not column.order for column in columns)
    if encoding == "levels" or (encoding == "means" and has_categories):
        options.append(f"recode={RECODERS[encoding]}")
    if spec.standardised:
        options.append("standardised=True")
    if spec.standardises_target(bool(answer.classes)):
        options.append("standardised_target=True")
    if model.best_params.get(LOG_TARGET):
        options.append("log_target=True")
    if answer.data.grades:
        options.append("graded=True")
    row_counts = tuple(spec.row_counts_in(model.fixed_params | model.best_params))
    if row_counts:
        options.append(f"row_counts={row_counts!r}")
    if model.weighted_by:
        options.append(f"weigh={WEIGHERS[model.weighted_by]}")

    settings = model.fixed_params | model.best_params
    settings.pop(LOG_TARGET, None)
    no_thresholds: list[Any] = [None] * (1 + max(answer.split.outer_folds, 1))
    return ScriptModel(
        name=name,
        module=None if spec.module.startswith("reportgen.") else spec.module,
        estimator=model.estimator,
        settings=settings,
        options=options,
        outer_settings=[_unpruned(model.best_params) | params for params in model.outer_params],
        thresholds=[*model.thresholds] or no_thresholds,
        most_rows=model.most_rows,
        has_oob=model.oob is not None,
    )


def _unpruned(params: Params) -> Params:
    """Only a finalist has a pruning level, which other settings must not inherit from it."""
    return {"ccp_alpha": 0.0} if "ccp_alpha" in params else {}


def _treatment(column: Column) -> dict[str, Any]:
    """The arguments of `feature_of` that differ from the usual ones."""
    treatment = {}
    for key in ("order", "impute", "impute_by", "offset", "scale"):
        if getattr(column, key) != Column.model_fields[key].default:
            treatment[key] = getattr(column, key)
    return treatment
