"""The errors that users see, and the language that messages are given in."""

import difflib
import locale
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

LANGUAGE_VARIABLES = ("REPORTGEN_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
MOST_SUGGESTIONS = 3
LEAST_SIMILARITY = 0.5
MOST_CHOICES = 30


class ReportgenError(Exception):
    """A failure with one message that names its cause and its cure."""

    exit_status = 1
    question: int | None = None
    """The position of the question that it is about, where that is known."""


class InputError(ReportgenError, ValueError):
    """The data, the settings or a template cannot be used as they are."""

    exit_status = 2


class OutputError(ReportgenError):
    """A document or the output folder could not be written."""


@contextmanager
def about_question(position: int) -> Iterator[None]:
    """Marks an error as one of this question's, so that the page can show it there."""
    try:
        yield
    except ReportgenError as error:
        error.question = position
        raise


def message_language() -> str:
    """`zh` where the environment asks for Chinese, and otherwise `en`."""
    is_chinese = _locale_name().lower().startswith(("zh", "chinese"))
    return "zh" if is_chinese else "en"


def speak(language: str) -> None:
    """From now on, this process gives its messages in this language."""
    os.environ[LANGUAGE_VARIABLES[0]] = "zh" if language == "zh" else "en"


def _locale_name() -> str:
    for variable in LANGUAGE_VARIABLES:
        name = os.environ.get(variable)
        if name:
            return name
    return locale.setlocale(locale.LC_CTYPE)


def say(english: str, chinese: str) -> str:
    """Whichever of the two texts is in the language of messages."""
    return chinese if message_language() == "zh" else english


def refusal(english: str, chinese: str) -> InputError:
    """The error to raise for unusable input, in the language of messages."""
    return InputError(say(english, chinese))


def altered_results(text: str) -> InputError:
    """For a stored word that would be printed as code, and that no run could have stored."""
    return refusal(
        f"These results were altered: reportgen never writes “{text[:60]}” there. "
        "Run the analysis again.",
        f"结果文件被改动过：reportgen 不会在该处写入“{text[:60]}”。请重新运行分析。",
    )


def quoted(names: Iterable[object], most: int = 12) -> str:
    """The first `most` names in quotation marks, as a list for a message."""
    shown = [f"“{name}”" for name in names]
    text = say(", ", "、").join(shown[:most])
    if len(shown) > most:
        text += " …"
    return text


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known names, or all of them if none is close."""
    by_case = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), by_case, MOST_SUGGESTIONS, LEAST_SIMILARITY)
    if close:
        names = quoted(by_case[match] for match in close)
        return say(f"Did you mean {names}?", f"是否想写 {names}？")
    names = quoted(by_case.values(), most=MOST_CHOICES)
    return say(f"Choose from {names}.", f"可选：{names}。")


def choose(name: str, known: Iterable[str], english: str, chinese: str) -> str:
    """Return `name` if it is known; the last two arguments say what kind of thing it is."""
    options = list(known)
    if name not in options:
        hint = nearest(name, options)
        raise refusal(f"Unknown {english} “{name}”. {hint}", f"没有名为“{name}”的{chinese}。{hint}")
    return name
