"""A prediction's supporting files: its answers, its scripts, and its rules in words."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from reportgen.kinds.predict.paper.script import script_variables
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.protocol import Script, Sheet, SupportingFile, answer_rows


def supporting_files(answer: PredictAnswer) -> list[SupportingFile]:
    """A user's own model gets no reproduce.py: its code is the user's."""
    files: list[SupportingFile] = []
    if answer.split.scheme != "given":
        files.append(
            Script(
                "reproduce.py", "code/predict/reproduce.py.j2", partial(script_variables, answer)
            )
        )
    files.append(Script("rules.py", "code/rules.py.j2"))
    if answer.predictions:
        files.append(Sheet("predictions.csv", partial(prediction_rows, answer)))
    return files


def prediction_rows(answer: PredictAnswer) -> list[Sequence[Any]]:
    """The header and the rows of predictions.csv."""
    assert answer.predictions is not None
    return answer_rows(answer.predictions.identifiers, prediction_columns(answer))


def prediction_columns(answer: PredictAnswer) -> dict[str, Sequence[Any]]:
    """The prediction, then each class's probability or the ends of the interval."""
    predictions = answer.predictions
    assert predictions is not None
    columns: dict[str, Sequence[Any]] = {"prediction": predictions.values}
    for label, probabilities in predictions.probabilities.items():
        columns[f"p_{label}"] = probabilities
    if predictions.lower:
        columns["lower"] = predictions.lower
        columns["upper"] = predictions.upper
    if answer.data.grades:
        as_typed = answer.data.grade_label if answer.data.has_numbered_grades else int
        return {name: [as_typed(number) for number in cells] for name, cells in columns.items()}
    return columns


def rules_text(words: PredictWords) -> str:
    """Every rule as a sentence on a line of its own."""
    lines = []
    for rule in words.answer.rules:
        if isinstance(rule.prediction, str):
            prediction = words.label(rule.prediction)
        else:
            prediction = words.response(rule.prediction)
        sentence = words.term(
            "words.rule",
            model=words.model(rule.model),
            target=words.name(words.answer.target),
            prediction=prediction,
            conditions=words.conditions(rule.conditions),
            rows=words.counted(rule.n_rows),
        )
        lines.append(sentence + "\n")
    return "".join(lines)
