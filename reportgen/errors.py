"""The errors that users see, and the language that messages are given in."""

import difflib
import locale
import os
from collections.abc import Iterable


class ReportgenError(Exception):
    """A failure with one message that names its cause and its cure."""

    exit_status = 1


class InputError(ReportgenError, ValueError):
    """The data, the settings or a template cannot be used as they are."""

    exit_status = 2


class OutputError(ReportgenError):
    """A document or the output folder could not be written."""


def message_language() -> str:
    variables = ("REPORTGEN_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
    name = next(filter(None, map(os.environ.get, variables)), locale.setlocale(locale.LC_CTYPE))
    return "zh" if name.lower().startswith(("zh", "chinese")) else "en"


def say(english: str, chinese: str) -> str:
    return chinese if message_language() == "zh" else english


def refusal(english: str, chinese: str) -> InputError:
    return InputError(say(english, chinese))


def altered_results(text: str) -> InputError:
    """For a stored word that would be printed as code, and that no run could have stored."""
    return refusal(
        f"These results were altered: reportgen never writes “{text[:60]}” there. "
        "Run the analysis again.",
        f"结果文件被改动过：reportgen 不会在该处写入“{text[:60]}”。请重新运行分析。",
    )


def quoted(names: Iterable[object], most: int = 12) -> str:
    shown = [f"“{name}”" for name in names]
    return say(", ", "、").join(shown[:most]) + (" …" if len(shown) > most else "")


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known names, or all of them if none is close."""
    by_case = {candidate.casefold(): candidate for candidate in known}
    if close := difflib.get_close_matches(name.casefold(), by_case, n=3, cutoff=0.5):
        names = quoted(by_case[match] for match in close)
        return say(f"Did you mean {names}?", f"是否想写 {names}？")
    names = quoted(by_case.values(), most=30)
    return say(f"Choose from {names}.", f"可选：{names}。")


def choose(name: str, known: Iterable[str], english: str, chinese: str) -> str:
    """Return `name` if it is known; the last two arguments say what kind of thing it is."""
    options = list(known)
    if name not in options:
        hint = nearest(name, options)
        raise refusal(f"Unknown {english} “{name}”. {hint}", f"没有名为“{name}”的{chinese}。{hint}")
    return name
