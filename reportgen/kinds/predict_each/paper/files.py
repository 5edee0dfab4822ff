"""The one answer sheet and the one script of several predictions."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from reportgen.kinds.predict.paper.files import prediction_columns
from reportgen.kinds.predict.paper.script import script_plan
from reportgen.kinds.predict_each.records import EachAnswer
from reportgen.kinds.protocol import Script, Sheet, SupportingFile, answer_rows


def supporting_files(answer: EachAnswer) -> list[SupportingFile]:
    """The script, and the answer sheet if any row was to be predicted."""
    template = "code/predict_each/reproduce.py.j2"
    files: list[SupportingFile] = [Script("reproduce.py", template, partial(_plans, answer))]
    if answer.n_requested:
        files.append(Sheet("predictions.csv", partial(sheet_rows, answer)))
    return files


def _plans(answer: EachAnswer) -> dict[str, Any]:
    return {"plans": [script_plan(member) for member in answer.members]}


def sheet_rows(answer: EachAnswer) -> list[Sequence[Any]]:
    """With several targets, first a column named after each, and then their further columns."""
    main: dict[str, list[Any]] = {}
    further: dict[str, list[Any]] = {}
    for target in answer.targets:
        main[target if answer.has_several_targets else "prediction"] = [None] * answer.n_requested
    for part in answer.parts:
        if part.answer.predictions is None:
            continue
        target = part.answer.target
        for name, cells in prediction_columns(part.answer).items():
            columns = main if name == "prediction" else further
            if answer.has_several_targets:
                name = target if name == "prediction" else f"{target}_{name}"
            column = columns.setdefault(name, [None] * answer.n_requested)
            for position, cell in zip(part.positions, cells, strict=True):
                column[position] = cell
    # A further column must not hide a target of the same name.
    further = {f"{name} (2)" if name in main else name: cells for name, cells in further.items()}
    return answer_rows(answer.identifiers, main | further)
