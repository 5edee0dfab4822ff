"""Writes reproduce.py and rules.py from the results."""

import ast
import math
import operator
import re
import textwrap
from functools import partial
from importlib import resources
from typing import Any

from reportgen.errors import refusal
from reportgen.results.document import Analysis, Document
from reportgen.templating import Library
from reportgen.writing.sandbox import Sandbox, located
from reportgen.writing.time_limit import in_time, own_folder

LINE_LENGTH = 88
SCRIPT_TEMPLATES = ("reproduce", "table", "rules")
# Results may be a stranger's, so only these of their words are printed as code, not as text.
ESTIMATORS = re.compile(
    r"(Dummy|DecisionTree|RandomForest|HistGradientBoosting|LGBM|XGB)(Classifier|Regressor)"
    r"|LogisticRegression|Ridge|ID3|C45"
)


def script_names(analysis: Analysis, at: int) -> dict[str, str]:
    """A user's own model gets no reproduce.py: its code is the user's."""
    tag = f"_q{at + 1}" if at else ""
    names = {"reproduce": f"reproduce{tag}.py"} if analysis.split.scheme != "given" else {}
    names["rules"] = f"rules{tag}.py"
    return names | ({"predictions": f"predictions{tag}.csv"} if analysis.predictions else {})


def _environment(library: Library) -> Sandbox:
    environment = Sandbox(library)
    environment.filters.update(
        py=literal, arguments=arguments, position=lambda items, item: items.index(item) + 1
    )
    environment.tests.update(
        finite=lambda value: value is not None and math.isfinite(value), contains=operator.contains
    )
    environment.globals.update(
        multiway_source=partial(_source, "modeling/quinlan.py"), spelling_source=_spelling_source
    )
    return environment


def compile_scripts(library: Library) -> None:
    environment = _environment(library)
    for kind in SCRIPT_TEMPLATES:
        environment.get_template(f"code/{kind}.py.j2")


def write_scripts(results: Document, library: Library) -> dict[str, str]:
    for analysis in results.questions:
        if "reproduce" in script_names(analysis, 0):
            _check_code_words(analysis)
    return in_time(own_folder(library, "code"), _scripts, results, library)


def _check_code_words(analysis: Analysis) -> None:
    models = analysis.models.values()
    names = [analysis.metric, *(column.impute for column in analysis.data.columns)]
    names += [key for model in models for key in model.fixed_params | model.best_params]
    strange = [name for name in names if not name.isidentifier()]
    strange += [model.estimator for model in models if not ESTIMATORS.fullmatch(model.estimator)]
    if strange:
        raise refusal(
            f"These results were altered: reportgen never writes “{strange[0][:60]}” there. "
            "Run the analysis again.",
            f"结果文件被改动过：reportgen 不会在该处写入“{strange[0][:60]}”。请重新运行分析。",
        )


def _scripts(results: Document, library: Library) -> dict[str, str]:
    scripts = {}
    with located(environment := _environment(library)):
        for at, analysis in enumerate(results.questions):
            for kind, file in script_names(analysis, at).items():
                if kind != "predictions":
                    template = environment.get_template(f"code/{kind}.py.j2")
                    scripts[file] = _tidied(template.render(r=analysis, file=file))
    return scripts


def literal(value: Any, indent: int | None = None) -> str:
    """A value as Python source, so that users' text stays text. With `indent`, long ones wrap."""
    if isinstance(value, dict):
        items, ends = [f"{key!r}: {literal(own)}" for key, own in value.items()], "{}"
    elif isinstance(value, list):
        items, ends = list(map(literal, value)), "[]"
    else:
        return repr(value)
    return _enclosed(items, ends, indent)


def arguments(values: dict[str, Any], indent: int) -> str:
    return _enclosed([f"{key}={value!r}" for key, value in values.items()], "()", indent)


def _enclosed(items: list[str], ends: str, indent: int | None) -> str:
    if indent is None or len(", ".join(items)) + indent < LINE_LENGTH - 32:
        return ends[0] + ", ".join(items) + ends[1]
    lines = [""]
    for item in items:
        if lines[-1] and indent + len(lines[-1]) + len(item) > LINE_LENGTH - 6:
            lines.append("")
        lines[-1] += f"{item}, "
    body = textwrap.indent("\n".join(line.rstrip() for line in lines), " " * (indent + 4))
    return f"{ends[0]}\n{body}\n{' ' * indent}{ends[1]}"


def _source(module: str) -> str:
    """A module as the product runs it, read as text so that its libraries are not imported."""
    source = (resources.files("reportgen") / module).read_text(encoding="utf-8")
    return "\n".join(source.splitlines()[ast.parse(source).body[0].end_lineno :]).strip()


def _spelling_source(kind: str) -> str:
    return _source(
        {"numbers": "tables/spelling/numbers.py", "dates": "tables/spelling/dates.py"}[kind]
    )


def _tidied(source: str) -> str:
    return re.sub(r"\n{4,}", "\n\n\n", source).strip() + "\n"
