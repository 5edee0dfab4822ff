"""results.json as text, and back.

In the file, the first question's keys stand at the top level and the others in `other_questions`.
"""

import json
import operator
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, create_model

from reportgen.errors import refusal
from reportgen.kinds import all_kinds, kind_named
from reportgen.results.answer import Answer
from reportgen.results.document import SCHEMA_VERSION, Document
from reportgen.results.migrations import MIGRATIONS
from reportgen.results.paper import Paper
from reportgen.text_files import read_text

FILE_NAME = "results.json"


class NewerResults(ValueError):
    """Written by a later release than this one."""


def to_json(results: Document) -> str:
    """The text of results.json."""
    values = results.model_dump(mode="json")
    first, *others = values.pop("questions")
    stored = {"schema_version": SCHEMA_VERSION, **first, **values, "other_questions": others}
    return json.dumps(stored, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def from_json(text: str) -> Document:
    """Results of this format or an earlier one. Raises ValueError."""
    values = json.loads(text)
    if not isinstance(values, dict) or not isinstance(values.get("schema_version"), int):
        raise ValueError("it has no schema_version")
    version = values.pop("schema_version")
    if version > SCHEMA_VERSION:
        raise NewerResults(f"format {version}")
    try:
        for earlier in range(version, SCHEMA_VERSION):
            MIGRATIONS[earlier](values)
        versions = values.pop("versions")
        paper = values.pop("paper", Paper())
        others = values.pop("other_questions", [])
        questions = [_answer(question) for question in (values, *others)]
    except (LookupError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
        raise ValueError(f"it is not a whole file of format {version} ({error})") from error
    return Document(versions=versions, paper=paper, questions=questions)


def _answer(values: dict[str, Any]) -> Answer:
    if values["kind"] not in [kind.name for kind in all_kinds()]:
        raise NewerResults(f"kind “{str(values['kind'])[:40]}”")
    return kind_named(values["kind"]).record.model_validate(values)


def load(path: Path) -> Document:
    """Open a results.json, or the folder that holds one."""
    file = path if path.suffix == ".json" else path / FILE_NAME
    if path.is_dir() and not file.exists():
        raise refusal(
            f"{path} has no results.json. Give the folder that `run -o` wrote, not one inside it.",
            f"{path} 中没有 results.json。请指定 run -o 所写的文件夹，而不是其中的子文件夹。",
        )
    text = read_text(file)
    try:
        return from_json(text)
    except NewerResults as error:
        raise refusal(
            f"{file} comes from a newer reportgen ({error}). Upgrade reportgen to open it.",
            f"{file} 由更新版本的 reportgen 生成（{error}），请升级后再打开。",
        ) from error
    except ValueError as error:
        reason = " ".join(str(error).split())[:160]
        raise refusal(
            f"{file} is damaged: {reason}. Run the analysis again.",
            f"{file} 已损坏：{reason}。请重新运行分析。",
        ) from error


def json_schema() -> dict[str, Any]:
    """The JSON Schema of results.json."""
    records = [kind.record for kind in all_kinds()]
    any_record: Any = reduce(operator.or_, records)
    files = []
    for record in records:
        file = create_model(
            f"ResultsStartingWith{record.__name__}",
            __base__=record,
            schema_version=(int, ...),
            versions=(dict[str, str], ...),
            paper=(Paper, Paper()),
            other_questions=(list[any_record], []),
        )
        files.append(file)
    schema = TypeAdapter(reduce(operator.or_, files)).json_schema()
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
