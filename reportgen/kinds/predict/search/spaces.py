"""Merges the user's search space with a model's own, and lists the candidates to try."""

from typing import Any

from sklearn.model_selection import ParameterGrid, ParameterSampler

from reportgen import limits
from reportgen.errors import choose, refusal
from reportgen.kinds.predict.models.fitting import estimator_class
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params, Space
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.settings import PredictQuestion

# These would change how the product runs or reports, not what the model learns.
RESERVED = {"random_state", "n_jobs", "verbose", "warm_start", "oob_score", "bootstrap"}
RESERVED |= {"class_weight", "early_stopping", "loss", "objective", "categorical_features"}
CRITERIA = ("gini", "entropy", "squared_error")


def search_space(name: str, problem: Problem, question: PredictQuestion) -> Space:
    spec, space = SPECS[name], SPECS[name].space(problem)
    own = question.space.get(name, {})
    known = sorted(set(estimator_class(spec, problem)().get_params()) - RESERVED) if own else []
    for key, values in own.items():
        choose(key, known, f"parameter of {name}:", f" {name} 参数")
        space[key] = [None if str(value).lower() == "none" else value for value in values]
        for value in space[key]:
            _check_value(estimator_class(spec, problem)(**{key: value}), name, key, value)
    size = len(ParameterGrid(space))
    limits.CANDIDATES.check(min(size, question.trials) if question.search == "random" else size)
    return space


def _check_value(estimator: Any, name: str, key: str, value: Any) -> None:
    if key == "criterion":
        choose(str(value), CRITERIA, "criterion", "划分准则")
    try:
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except ValueError as error:
        raise refusal(
            f"space.{name}.{key}: {error}", f"space.{name}.{key} 有误：{error}"
        ) from error


def list_candidates(space: Space, question: PredictQuestion) -> list[Params]:
    candidates = ParameterGrid(space)
    if question.search == "random" and len(candidates) > question.trials:
        candidates = ParameterSampler(space, question.trials, random_state=question.seed)
    return [{key: candidate[key] for key in space} for candidate in candidates]


def shareable(name: str, space: Space) -> tuple[str, ...]:
    """The parameters that one fit can answer for, given this space."""
    # A tree grown best-first, or pruned, is not the top of a deeper one.
    if {"max_leaf_nodes", "ccp_alpha"} & set(space) and SPECS[name].screening != "stages":
        return ()
    shared = SPECS[name].shared
    return shared if not any(isinstance(v, float) for key in shared for v in space[key]) else ()
