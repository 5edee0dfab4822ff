"""The settings of a run. Flags, a study file and keyword arguments fill the same model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from reportgen.errors import InputError, nearest, refusal, say
from reportgen.file_names import is_within
from reportgen.results.paper import Paper
from reportgen.results.record import Text, Value
from reportgen.text_files import parse_toml, readable

DEFAULT_MODELS = ("baseline", "linear", "tree", "forest", "boosting")
ADDITIVE_KEYS = ("drop", "keep", "filter", "missing")
PATH_KEYS = ("data", "predict", "templates")


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _comma_separated(value: Any) -> Any:
    parts = value.replace("，", ",").split(",") if isinstance(value, str) else value
    return [part.strip() if isinstance(part, str) else part for part in _listed(parts)]


def _as_text(value: Any) -> Any:
    return readable(str(value)) if isinstance(value, bool | int | float | str) else value


Label = Annotated[str, BeforeValidator(_as_text)]
Labels = Annotated[list[Label], BeforeValidator(_listed)]
Words = Annotated[list[str], BeforeValidator(_comma_separated), Field(min_length=1)]
RowNumbers = Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(_comma_separated)]
Values = Annotated[list[Value], BeforeValidator(_listed), Field(min_length=1)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class ColumnRule(Settings):
    type: Literal["number", "category", "date"] | None = None
    levels: Labels = []
    blank: float | str | None = None
    missing: Labels = []
    impute: Literal["median", "mean", "mode"] = "median"
    impute_by: str | None = None
    convert: dict[str, float] = {}
    case: Literal["merge", "keep"] | None = None
    relabel: dict[str, Label] = {}
    threshold: float | None = None
    bounds: tuple[float | Literal["none"], float | Literal["none"]] | None = None
    name: Text | None = None
    unit: Text | None = None
    labels: dict[str, Text] = {}


class Place(Settings):
    """Where a table lies."""

    data: Any = None
    sheet: Label | None = None
    header: RowNumbers | None = None
    range: Annotated[str, Field(pattern="^[A-Za-z]{1,3}:[A-Za-z]{1,3}$")] | None = None
    encoding: str | None = None


class Join(Place):
    on: Labels = Field(min_length=1)
    to: Labels = []
    pattern: str | None = None
    columns: Labels = []


class Question(Place):
    """One table, one target and how to model it."""

    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    totals: Literal["skip", "keep"] = "skip"
    missing: Labels = []
    blank: float | Literal["zero", "missing"] | None = None
    join: list[Join] = []
    derive: dict[str, str] = {}
    filter: Labels = []
    columns: dict[str, ColumnRule] = {}
    noun: Text | None = None

    target: Label | None = None
    task: Literal["binary", "multiclass", "classification", "regression"] | None = None
    positive: Label | None = None
    drop: Labels = []
    keep: Labels = []
    group: Label | None = None
    time: Label | None = None
    predict: Any = None
    predict_sheet: Label | None = None

    models: Words = list(DEFAULT_MODELS)
    metric: str | None = None
    folds: int = Field(default=5, ge=2, le=20)
    test_size: float = Field(default=0.2, ge=0.05, le=0.5)
    seed: int = Field(default=42, ge=0, lt=2**31)
    search: Literal["grid", "random"] = "grid"
    trials: int = Field(default=30, ge=1)
    space: dict[str, dict[str, Values]] = {}
    class_weight: Literal["auto", "balanced", "none"] = "auto"
    tune_threshold: bool | None = None
    screen: float | None = Field(default=None, ge=0)
    rule_depth: int = Field(default=3, ge=1, le=6)
    shap: bool = False


class Rendering(Settings):
    """How the paper is written. What is unset comes from the results, then from the style."""

    lang: Words | None = None
    formats: Words | None = None
    style: Text | None = None
    length: Literal["brief", "full"] | None = None
    sections: Words | None = None
    templates: Path | None = None
    pdf_engine: Literal["auto", "weasyprint", "typst"] | None = None
    heading_level: int | None = Field(default=None, ge=1, le=3)
    title: Text | None = None
    keywords: Words | dict[str, Words] | None = None
    team: Label | None = None
    problem: str | None = None
    background: Text | None = None
    jobs: int | None = None

    def paper(self, stored: Paper | None = None) -> Paper:
        given = {key: getattr(self, key) for key in Paper.model_fields}
        return Paper(**overlay(dict(stored or Paper()), given))


class Study(Settings):
    questions: list[Question]
    rendering: Rendering

    def rendered_with(self, **changes: Any) -> "Study":
        return self.model_copy(update={"rendering": self.rendering.model_copy(update=changes)})

    def other_targets(self, question: Question) -> list[str]:
        """The targets of the other questions about the same file."""
        is_file = isinstance(question.data, str | Path)
        return [
            own.target
            for own in self.questions
            if own.target
            and (
                own.data is question.data
                or (
                    is_file
                    and isinstance(own.data, str | Path)
                    and Path(own.data) == Path(question.data)
                )
            )
        ]

    @property
    def inputs(self) -> list[Path]:
        named = (
            own
            for q in self.questions
            for own in (q.data, q.predict, *(step.data for step in q.join))
        )
        return [Path(own) for own in named if isinstance(own, str | Path)]


AnySettings = TypeVar("AnySettings", bound=Settings)


def make_study(data: Any, options: Mapping[str, Any]) -> Study:
    """A study from a table or a study file; `options` override the file."""
    from_file = read_toml(Path(data)) if is_toml(data) else {"data": data}
    return study_from(from_file, options)


def study_from(values: Mapping[str, Any], flags: Mapping[str, Any] | None = None) -> Study:
    """A question's own settings override the shared ones, and flags override both."""
    own_flags = {key: value for key, value in (flags or {}).items() if key in Question.model_fields}
    values = overlay(
        values, {key: value for key, value in (flags or {}).items() if key not in own_flags}
    )
    rendering = {key: value for key, value in values.items() if key in Rendering.model_fields}
    shared = {key: value for key, value in values.items() if key not in rendering}
    own = tables_in(shared.pop("questions", None) or [{}], "questions")
    return Study(
        questions=[validated(Question, layered(shared, question, own_flags)) for question in own],
        rendering=validated(Rendering, rendering),
    )


def tables_in(value: Any, key: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise refusal(f"Start each of the {key} with [[{key}]].", f"每一项请以 [[{key}]] 开头。")
    return value


def layered(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later settings override earlier ones, but a later list must not bring a dropped column back."""
    merged: dict[str, Any] = {}
    for layer in layers:
        both = (key for key in ADDITIVE_KEYS if merged.get(key) and layer.get(key))
        merged = overlay(
            merged, {**layer, **{key: _listed(merged[key]) + _listed(layer[key]) for key in both}}
        )
    return merged


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with the set values of `changes`; tables are merged key by key."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = overlay(merged[key], value)
        elif value is not None:
            merged[key] = value
    return merged


def is_toml(data: Any) -> bool:
    return isinstance(data, str | Path) and Path(data).suffix.lower() == ".toml"


def read_toml(path: Path) -> dict[str, Any]:
    """A study or batch file, with its paths made relative to its own folder."""
    return _anchored(parse_toml(path), path.parent)


def _anchored(value: Any, folder: Path, key: str = "") -> Any:
    if isinstance(value, dict) and key not in ("columns", "derive"):
        return {name: _anchored(item, folder, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, folder, key) for item in value]
    if key == "templates" and isinstance(value, str):
        _check_templates(folder / value, folder)
    return folder / value if key in PATH_KEYS and isinstance(value, str) else value


def _check_templates(templates: Path, home: Path) -> None:
    """Templates can put any file of their folder into the paper, and a study may be a stranger's."""
    if is_within(templates, home) or not templates.is_dir():
        return
    holds_templates = any(templates.glob("*/*.j2")) or any(
        any(templates.glob(pattern)) for pattern in ("*/terms.toml", "shared/*.toml", "styles/*")
    )
    if is_within(home, templates) or (not holds_templates and any(templates.iterdir())):
        raise refusal(
            f"The study file names {templates.resolve()} as its templates, which would let it read "
            "other files there. Give the templates a folder of their own, or use --templates.",
            f"研究文件把 {templates.resolve()} 指定为模板文件夹，这会让它读到其中的其他文件。"
            "请把模板放在单独的文件夹中，或改用 --templates 指定。",
        )


def validated(model: type[AnySettings], values: Mapping[str, Any]) -> AnySettings:
    try:
        return model(**values)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0])) from error


def _explain(problem: Any) -> str:
    location = [str(part) for part in problem["loc"]]
    place = ".".join(location)
    if problem["type"] != "extra_forbidden":
        reason = problem["msg"]
        return say(f"The setting “{place}” is wrong: {reason}.", f"设置“{place}”有误：{reason}。")
    top_level = [*Question.model_fields, *Rendering.model_fields, "questions"]
    if len(location) > 1 and location[-1] in top_level:
        return say(
            f"“{location[-1]}” stands under [{location[0]}]. Move it above the first [table].",
            f"“{location[-1]}”写在了 [{location[0]}] 之下，请移到第一个 [表头] 之前。",
        )
    inner = {"columns": ColumnRule.model_fields, "join": Join.model_fields}
    hint = nearest(location[-1], inner.get(location[0], top_level))
    return say(f"Unknown setting “{place}”. {hint}", f"没有名为“{place}”的设置。{hint}")
