"""results.json as text, and back."""

import json
from typing import Any

from reportgen.results.document import SCHEMA_VERSION, Document
from reportgen.results.migrations import MIGRATIONS

FILE_NAME = "results.json"


class NewerResults(ValueError):
    """Written by a later release than this one."""


def to_json(results: Document) -> str:
    values = results.model_dump(mode="json")
    ordered = {"schema_version": values.pop("schema_version"), **values}
    return json.dumps(ordered, ensure_ascii=False, allow_nan=False, indent=1) + "\n"


def from_json(text: str) -> Document:
    values = json.loads(text)
    version = values.get("schema_version") if isinstance(values, dict) else None
    if not isinstance(version, int):
        raise ValueError("it has no schema_version")
    if version > SCHEMA_VERSION:
        raise NewerResults(version)
    try:
        for earlier in range(version, SCHEMA_VERSION):
            MIGRATIONS[earlier](values)
    except (LookupError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
        raise ValueError(f"it is not a whole file of format {version} ({error})") from error
    return Document.model_validate(values | {"schema_version": SCHEMA_VERSION})


def json_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **Document.model_json_schema(),
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
