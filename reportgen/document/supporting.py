"""The files that go with the results, under the names that tell the questions apart."""

import json
from dataclasses import replace
from pathlib import PurePosixPath

from reportgen.kinds import kind_named
from reportgen.kinds.protocol import Sheet, SupportingFile, TextFile
from reportgen.results.answer import Answer
from reportgen.results.document import Document

ANSWERS = "answers.xlsx"
RUN_ALL = "run_all.py"


def files_of(answer: Answer, position: int) -> dict[str, SupportingFile]:
    """The files of the question at this position, by their usual names without the suffix."""
    files = {}
    for file in kind_named(answer.kind).files(answer):
        # A file in a folder keeps its suffix, since solve.py and solve.m may lie side by side.
        key = file.name if "/" in file.name else PurePosixPath(file.name).stem
        files[key] = replace(file, name=_tagged(file.name, position))
    return files


def all_files(results: Document) -> list[tuple[Answer, SupportingFile]]:
    """Every question's files, each with its answer."""
    pairs = []
    for position, answer in enumerate(results.questions):
        pairs += [(answer, file) for file in files_of(answer, position).values()]
        if answer.handed_on:
            text = json.dumps(answer.handed_on, ensure_ascii=False)
            pairs.append((answer, TextFile(f"answer_{answer.name}.json", text)))
    return pairs


def programs(results: Document) -> list[str]:
    """Each question's script and the team's own Python programs, in the study's order."""
    names = []
    for position, answer in enumerate(results.questions):
        for key, file in files_of(answer, position).items():
            if key == "reproduce" or (isinstance(file, TextFile) and file.name.endswith(".py")):
                names.append(file.name)
    return names


def hand_in_names(results: Document) -> list[str]:
    """The files that gather what several questions give."""
    if len(results.questions) == 1:
        return []
    has_answers = any(isinstance(file, Sheet) for _, file in all_files(results))
    wanted = {ANSWERS: has_answers, RUN_ALL: programs(results)}
    return [name for name in wanted if wanted[name]]


def _tagged(name: str, position: int) -> str:
    """The second question's rules.py is rules_q2.py, and its own_code/a.py is own_code_q2/a.py."""
    if position == 0:
        return name
    first, *inner = map(PurePosixPath, name.split("/"))
    return PurePosixPath(first.with_stem(f"{first.stem}_q{position + 1}"), *inner).as_posix()
