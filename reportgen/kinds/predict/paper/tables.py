"""The built-in tables by name. The paper and tables.xlsx share them."""

from collections.abc import Callable

from reportgen.kinds.predict.paper import (
    data_tables,
    equation_table,
    explanation_tables,
    model_tables,
)
from reportgen.language.definitions import definitions
from reportgen.language.tables import Table

# Each takes the words of an answer, and gives None if the answer holds nothing for it.
TABLES: dict[str, Callable[..., Table | None]] = {
    "definitions": definitions,
    "fields": data_tables.fields,
    "statistics": data_tables.statistics,
    "criteria": data_tables.criteria,
    "coefficients": equation_table.coefficients,
    "search": model_tables.search,
    "effects": model_tables.effects,
    "models": model_tables.models,
    "folds": model_tables.folds,
    "scores": model_tables.scores,
    "classes": model_tables.classes,
    "costs": model_tables.costs,
    "importance": explanation_tables.importance,
    "groups": explanation_tables.groups,
    "rules": explanation_tables.rules,
    "predictions": explanation_tables.predictions,
    "sensitivity": explanation_tables.sensitivity,
    "settings": model_tables.settings,
}
