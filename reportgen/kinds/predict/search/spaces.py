"""Merges the user's search space with a model's own, and lists the candidates to try."""

from typing import Any, cast

from sklearn.model_selection import ParameterGrid, ParameterSampler

from reportgen import limits
from reportgen.errors import choose, refusal
from reportgen.kinds.predict.models.fitting import estimator_class
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import LOG_TARGET, Params, Space
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.results.record import Value

# These would change how the product runs or reports, not what the model learns.
RESERVED = {"random_state", "n_jobs", "verbose", "warm_start", "oob_score", "bootstrap"}
RESERVED |= {"class_weight", "early_stopping", "loss", "objective", "categorical_features"}
CRITERIA = ("gini", "entropy", "squared_error")


def search_space(name: str, problem: Problem, question: PredictQuestion) -> Space:
    """The spec's own space, with the study's values in their place. Refuses a wrong one."""
    spec = SPECS[name]
    space = spec.space(problem)
    _check_plain(name, space)
    _check_plain(name, {key: [value] for key, value in spec.fixed(problem).items()})
    estimator = estimator_class(spec, problem)
    for key, values in question.space.get(name, {}).items():
        known = sorted(set(estimator().get_params()) - RESERVED)
        choose(key, known, f"parameter of {name}:", f" {name} 参数")
        space[key] = [None if str(value).lower() == "none" else value for value in values]
        for value in space[key]:
            _check_value(estimator(**{key: value}), name, key, value)
    if "C" in space and "alpha" in space:
        # Textbooks give logistic regression's penalty as C, and scikit-learn takes its inverse.
        space["alpha"] = [1 / value for value in cast(list[float], space.pop("C"))]
    # A forest gains too little from a logarithm to repay a second search.
    is_worth_it = spec.family != "forest" or problem.log_choices == (True,)
    if problem.log_choices and spec.takes_log_target and is_worth_it:
        space[LOG_TARGET] = list(problem.log_choices)
    size = len(ParameterGrid(space))
    if question.search == "random":
        size = min(size, question.trials)
    limits.CANDIDATES.check(size)
    return space


def _check_plain(name: str, space: Space) -> None:
    """Refuse a spec's value that results.json, the paper and reproduce.py cannot hold."""
    for key, values in space.items():
        for value in values:
            if not isinstance(value, Value):
                raise refusal(
                    f"The spec of {name} gives {key} the value {value!r}. A value must be one "
                    "Python number or word, True, False or None; see “Add a model” in docs/source.md.",
                    f"{name} 的 spec 把 {key} 设为 {value!r}。取值只能是单个 Python 数值、字符串、"
                    "True、False 或 None，见 docs/source.md 的“Add a model”。",
                )


def _check_value(estimator: Any, name: str, key: str, value: Any) -> None:
    if key == "criterion":
        choose(str(value), CRITERIA, "criterion", "划分准则")
    # scikit-learn checks the parameters before it looks at the rows, of which there are none here.
    try:
        estimator.fit(None, None)
    except Exception as error:
        if f"The '{key}' parameter" in str(error):
            raise refusal(
                f"space.{name}.{key}: {error}", f"space.{name}.{key} 有误：{error}"
            ) from error


def list_candidates(space: Space, question: PredictQuestion) -> list[Params]:
    """Every combination, or the draws of a random search, with their keys in the space's order."""
    combinations = ParameterGrid(space)
    if question.search == "random" and len(combinations) > question.trials:
        combinations = ParameterSampler(space, question.trials, random_state=question.seed)
    candidates = []
    for combination in combinations:
        candidates.append({key: combination[key] for key in space})
    return candidates


def shareable(name: str, space: Space) -> tuple[str, ...]:
    """The parameters that one fit can answer for, given this space."""
    spec = SPECS[name]
    # A tree grown best-first, or pruned, is not the top of a deeper one.
    if {"max_leaf_nodes", "ccp_alpha"} & set(space) and spec.screening != "stages":
        return ()
    for key in spec.shared:
        # A fraction stands for another count in each fit.
        if any(isinstance(value, float) for value in space[key]):
            return ()
    return spec.shared
