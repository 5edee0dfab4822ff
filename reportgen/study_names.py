"""Checks the names by which a study's tables and questions use each other."""

from collections.abc import Sequence

from reportgen import limits
from reportgen.errors import choose, refusal
from reportgen.file_names import checked_name
from reportgen.kinds import kind_named
from reportgen.settings.base import Question
from reportgen.settings.steps import Steps
from reportgen.settings.workspace import Workspace


def check_names(questions: Sequence[Question], tables: dict[str, Steps]) -> None:
    """Refuse a name that is taken twice, unknown, or used before it has anything to give."""
    question_names = [checked_name(question.name) for question in questions if question.name]
    _check_distinct([*tables, *question_names])
    for name in tables:
        _check_sources([name], tables, question_names)
    workspace = Workspace(questions, tables)
    answered: set[str | None] = set()
    for question in questions:
        for name in sorted(
            {*workspace.answers_behind(question), *workspace.models_behind(question)} - answered
        ):
            raise refusal(
                f"The answer of “{name}” is used before that question is answered. "
                "Put a question above those that use it.",
                f"问题“{name}”尚未求解，其结果就被引用。请把它写在引用它的问题之前。",
            )
        answered.add(question.name)
    for name in sorted(workspace.used_answers):
        kind = kind_named(workspace.named_questions[name].kind)
        if not kind.answers_rows:
            raise refusal(
                f"“{name}” is a question of the kind {kind.name}, which has no answer for each row. "
                "To share its table, define that under [tables.NAME].",
                f"“{name}”是 {kind.name} 类型的问题，没有逐行的结果。要共用它的表，请在 [tables.名称] 下定义。",
            )


def _check_distinct(names: list[str]) -> None:
    """Each becomes a file's name, and Windows does not tell letter cases apart."""
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise refusal(
                f"Two tables or questions are called “{name}”, or differ only in letter case.",
                f"有两张表或两个问题都叫“{name}”，或名称仅大小写不同。",
            )
        seen.add(name.casefold())


def _check_sources(chain: list[str], tables: dict[str, Steps], questions: list[str]) -> int:
    """Refuse a table that is made from itself, and count the uses of others behind the last one.

    Each table in `chain` is made from the next.
    """
    limits.TABLE_USES.check(len(chain))
    n_uses = 0
    for name in tables[chain[-1]].tables_used():
        if name in chain:
            circle = " → ".join([*chain[chain.index(name) :], name])
            raise refusal(
                f"The table “{name}” is made from itself: {circle}.",
                f"表“{name}”引用了它自己：{circle}。",
            )
        if choose(name, [*tables, *questions], "table", "表") in tables:
            n_uses += 1 + _check_sources([*chain, name], tables, questions)
        limits.TABLE_USES.check(n_uses)
    return n_uses
