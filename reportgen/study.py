"""A study: its questions and the settings of its paper, from flags, a file or keyword arguments."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reportgen.errors import InputError, about_question, nearest, refusal, say
from reportgen.file_names import checked_name, is_toml, is_within
from reportgen.kinds import DEFAULT_KIND, all_settings, kind_named
from reportgen.settings.base import Question, Settings, as_list, overlay
from reportgen.settings.columns import ColumnRule
from reportgen.settings.rendering import Rendering
from reportgen.settings.steps import Join, Melt, Pivot, Place, Steps, Summarize
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace
from reportgen.study_names import check_names
from reportgen.text_files import parse_toml

ADDITIVE_KEYS = ("drop", "keep", "filter", "missing")
TARGET_KEYS = ("target", "targets")
PATH_KEYS = ("data", "predict", "templates")
# The keys inside these tables are the user's own names.
NAMED_BY_USER = ("columns", "derive")
# A named table takes these from the top of the study, unless it has its own.
READING_KEYS = ("encoding", "decimal", "date_order", "totals", "missing", "blank")
# An earlier question's rows have been through these already, and hold its rows to predict.
DONE_BY_EARLIER = (*Steps.model_fields, "predict", "predict_sheet", "predict_from")
INNER_SETTINGS: dict[str, type[Settings]] = {
    "columns": ColumnRule,
    "join": Join,
    "melt": Melt,
    "summarize": Summarize,
    "pivot": Pivot,
    "predict_from": Place,
}


@dataclass(frozen=True)
class Study:
    """Everything that a run is asked to do."""

    questions: list[Question]
    rendering: Rendering
    tables: dict[str, Steps] = field(default_factory=dict)
    shared_rules: dict[str, ColumnRule] = field(default_factory=dict)

    def workspace(self) -> Workspace:
        """A fresh one, in which nothing has been read."""
        return Workspace(self.questions, self.tables, self.shared_rules)

    def rendered_with(self, **changes: Any) -> Study:
        """The same study with other settings of the paper."""
        return replace(self, rendering=self.rendering.model_copy(update=changes))

    def table_questions(self) -> list[TableQuestion]:
        """The questions that read a table. Refuses if there is none."""
        questions = [question for question in self.questions if isinstance(question, TableQuestion)]
        if not questions:
            raise refusal(
                "No question of this study reads a table.", "该研究中没有读取数据表的问题。"
            )
        return questions

    @property
    def inputs(self) -> list[Path]:
        """The files that the questions and the named tables read."""
        readers: list[Question | Steps] = [*self.questions, *self.tables.values()]
        return [path for reader in readers for path in reader.inputs()]


def make_study(data: Any, options: Mapping[str, Any]) -> Study:
    """A study from a table or a study file; `options` override the file."""
    if is_toml(data):
        return study_from(read_toml(Path(data)), options)
    return study_from({"data": data}, options)


def study_from(values: Mapping[str, Any], flags: Mapping[str, Any] | None = None) -> Study:
    """A question's own settings override the shared ones, and flags override both."""
    paper_values, shared = _paper_apart(values)
    paper_flags, question_flags = _paper_apart(flags or {})
    named_tables = _named_tables(layered(shared, question_flags))
    shared.pop("tables", None)
    question_flags.pop("tables", None)
    rendering = validated(Rendering, overlay(paper_values, paper_flags))
    if named_tables and {*shared, *question_flags} <= {"data", *READING_KEYS}:
        check_names([], named_tables)
        return Study([], rendering, named_tables)

    listed = shared.pop("questions", None) or [{}]
    tables = tables_in(question_flags.pop("questions", None) or listed, "questions")

    models = []
    for table in tables:
        name = layered(shared, table, question_flags).get("kind", DEFAULT_KIND)
        models.append(kind_named(str(name)).settings)
    taken = _keys_of(models)

    questions: list[Question] = []
    for table, model in zip(tables, models, strict=True):
        # A shared setting is for the questions whose kind has it. One that none has is an error.
        for_others = taken - set(model.model_fields)
        inherited = _without(shared, for_others)
        if "data" in table:
            inherited.pop("table", None)
        own_flags = _without(question_flags, for_others)
        if _takes_earlier_rows(table, questions, named_tables):
            inherited = _without(inherited, DONE_BY_EARLIER)
            own_flags = _without(own_flags, DONE_BY_EARLIER)
        merged = layered(*_with_latest_target([inherited, table, own_flags]))
        with about_question(len(questions)):
            questions.append(validated(model, merged))
    check_names(questions, named_tables)
    shared_rules = {}
    if len(questions) > 1 or named_tables:
        given = layered(shared, question_flags).get("columns", {})
        shared_rules = validated(Steps, {"columns": given}).columns
    return Study(questions, rendering, named_tables, shared_rules)


def _with_latest_target(layers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A later `target` replaces earlier `targets`, and the other way round."""
    for position in reversed(range(len(layers))):
        if any(layers[position].get(key) for key in TARGET_KEYS):
            return [_without(layer, TARGET_KEYS) for layer in layers[:position]] + layers[position:]
    return layers


def _takes_earlier_rows(
    values: Mapping[str, Any], earlier: list[Question], tables: dict[str, Steps]
) -> bool:
    name = values.get("table")
    for _ in tables:
        if isinstance(name, str) and name in tables:
            name = tables[name].table
    return name is not None and any(question.name == name for question in earlier)


def _named_tables(shared: Mapping[str, Any]) -> dict[str, Steps]:
    """The [tables.NAME] of a study. One without a source of its own is in the study's file."""
    given = shared.get("tables", {})
    if not isinstance(given, dict) or not all(isinstance(item, dict) for item in given.values()):
        raise refusal("Start each table with [tables.NAME].", "每张表请以 [tables.名称] 开头。")
    inherited = {key: shared[key] for key in ("data", *READING_KEYS) if key in shared}
    tables = {}
    for name, values in given.items():
        try:
            tables[checked_name(name)] = validated(Steps, layered(inherited, values))
        except InputError as error:
            raise InputError(f"[tables.{name}] {error}") from error
    return tables


def rendering_from(values: Mapping[str, Any]) -> Rendering:
    """The settings of the paper that are among these."""
    return validated(Rendering, _paper_apart(values)[0])


def _paper_apart(values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings of the paper, and the rest."""
    given = overlay({}, values)
    rest = _without(given, Rendering.model_fields)
    return _without(given, rest), rest


def _without(values: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    unwanted = set(keys)
    return {key: value for key, value in values.items() if key not in unwanted}


def _keys_of(models: Iterable[type[Settings]]) -> set[str]:
    return {key for model in models for key in model.model_fields}


def tables_in(value: Any, key: str) -> list[dict[str, Any]]:
    """The tables of a TOML array such as [[questions]]."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise refusal(f"Start each of the {key} with [[{key}]].", f"每一项请以 [[{key}]] 开头。")
    return value


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later settings override earlier ones, but a later list must not bring a dropped column back."""
    merged: dict[str, Any] = {}
    for layer in layers:
        changes = dict(layer)
        for key in ADDITIVE_KEYS:
            if merged.get(key) and layer.get(key):
                changes[key] = as_list(merged[key]) + as_list(layer[key])
        merged = overlay(merged, changes)
    return merged


def read_toml(path: Path) -> dict[str, Any]:
    """A study or batch file, with its paths made relative to its own folder."""
    return _anchored(parse_toml(path), path.parent)


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    if any(key in settings.OWN_FILES for settings in all_settings().values()):
        return _own_files(value, folder)
    if isinstance(value, dict) and key == "tables":
        return {name: _anchored(item, folder) for name, item in value.items()}
    if isinstance(value, dict) and key == "predict_from":
        return {name: _anchored(item, folder, "data") for name, item in value.items()}
    if isinstance(value, dict) and key not in NAMED_BY_USER:
        return {name: _anchored(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, folder, key) for item in value]
    if key not in PATH_KEYS or not isinstance(value, str):
        return value
    if key == "templates":
        _check_templates(folder / value, folder)
    return folder / value


def _own_files(value: Any, folder: Path) -> Any:
    """Such a file is copied into the paper or the archive, and a study may be a stranger's."""
    if isinstance(value, dict):
        return {name: _own_files(item, folder) for name, item in value.items()}
    if isinstance(value, list):
        return [_own_files(item, folder) for item in value]
    if not isinstance(value, str):
        return value
    path = folder / value
    if not path.is_relative_to(folder) or not is_within(path, folder):
        raise refusal(
            f"“{value}” lies outside the study file's folder. Move it into that folder or below.",
            f"“{value}”不在研究文件所在的文件夹中，请把它移入该文件夹或其子文件夹。",
        )
    return path


def _check_templates(templates: Path, home: Path) -> None:
    """Templates can put any file of their folder into the paper, and a study may be a stranger's."""
    if is_within(templates, home) or not templates.is_dir():
        return
    patterns = ("*/*.j2", "*/*/*.j2", "*/terms.toml", "*/*/terms.toml", "shared/*.toml", "styles/*")
    holds_templates = any(any(templates.glob(pattern)) for pattern in patterns)
    if is_within(home, templates) or (not holds_templates and any(templates.iterdir())):
        raise refusal(
            f"The study file names {templates.resolve()} as its templates, which would let it read "
            "other files there. Give the templates a folder of their own, or use --templates.",
            f"研究文件把 {templates.resolve()} 指定为模板文件夹，这会让它读到其中的其他文件。"
            "请把模板放在单独的文件夹中，或改用 --templates 指定。",
        )


def validated[AnySettings: Settings](
    model: type[AnySettings], values: Mapping[str, Any]
) -> AnySettings:
    """The settings, or a refusal that names the first wrong one."""
    try:
        return model(**values)
    except ValidationError as error:
        # A misspelt key is the cause of a missing one.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] == "missing")
        raise InputError(_explain(problems[0], model)) from error


def _explain(problem: Any, model: type[Settings]) -> str:
    location = [str(part) for part in problem["loc"]]
    place = ".".join(location)
    if problem["type"] == "missing":
        return say(f"The setting “{place}” is needed.", f"缺少设置“{place}”。")
    if problem["type"] != "extra_forbidden":
        reason = problem["msg"]
        return say(f"The setting “{place}” is wrong: {reason}.", f"设置“{place}”有误：{reason}。")
    top_level = [*model.model_fields, *Rendering.model_fields, "questions", "tables"]
    if model is Steps and location[-1] not in Steps.model_fields:
        groups: list[type[Settings]] = [Rendering, *all_settings().values()]
        for group in groups:
            if location[-1] in group.model_fields:
                return say(
                    f"“{location[-1]}” is no setting of a table. "
                    "Move it above the first [table], or under [[questions]].",
                    f"“{location[-1]}”不是表的设置，请移到第一个 [表头] 之前或 [[questions]] 之下。",
                )
    if len(location) > 1 and location[-1] in top_level:
        return say(
            f"“{location[-1]}” stands under [{location[0]}]. Move it above the first [table].",
            f"“{location[-1]}”写在了 [{location[0]}] 之下，请移到第一个 [表头] 之前。",
        )
    if place in Rendering.model_fields:
        return say(
            f"“{place}” is a setting of the whole paper. Move it above the first [[questions]].",
            f"“{place}”是整篇论文的设置，请移到第一个 [[questions]] 之前。",
        )
    kinds = [f'"{name}"' for name, other in all_settings().items() if place in other.model_fields]
    if kinds:
        return say(
            f"“{place}” is a setting of questions with kind = {' or '.join(kinds)}.",
            f"“{place}”只适用于 kind = {' 或 '.join(kinds)} 的问题。",
        )
    inner = INNER_SETTINGS.get(location[0]) if len(location) > 1 else None
    hint = nearest(location[-1], inner.model_fields if inner else top_level)
    return say(f"Unknown setting “{place}”. {hint}", f"没有名为“{place}”的设置。{hint}")
