"""Reads the text files that users save, with a clear message when that fails."""

import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.errors import InputError, nearest, refusal

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

STRICT_ENCODINGS = ["utf_8", "gb2312"]
ENCODINGS = [*STRICT_ENCODINGS, "gb18030", "big5", "utf_16", "cp1252"]


def parse_toml(path: Path) -> dict[str, Any]:
    """A TOML file's content. The refusal names the usual slips."""
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise refusal(
            f"{path} is not valid TOML: {error}. Use straight quotes, not “curly” ones. "
            "Put keys that are not plain English in quotes, "
            "and write Windows paths and patterns in 'single quotes'.",
            f"{path} 不是有效的 TOML：{error}。引号、逗号等须用英文标点；中文键名须加英文引号，"
            "Windows 路径和正则表达式请用'英文单引号'。",
        ) from error


def read_text(path: Path) -> str:
    """A text file that the user may have saved from Notepad."""
    try:
        return decode(path.read_bytes(), path)[0].replace("\r\n", "\n")
    except OSError as error:
        raise unreadable(path, error) from error


def decode(raw: bytes, path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file, and the name of its encoding."""
    from charset_normalizer import from_bytes

    if encoding is not None:
        try:
            return raw.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise refusal(
                f"{path.name} cannot be read with the encoding “{encoding}”: {error}.",
                f"无法用编码“{encoding}”读取 {path.name}：{error}。",
            ) from error
    readings = from_bytes(raw, cp_isolation=ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(readings, key=_strict_first, default=None)
    if match is None:
        raise refusal(
            f"{path.name} is not text in a usual encoding. Save it as UTF-8, or give --encoding.",
            f"无法识别 {path.name} 的文本编码，请另存为 UTF-8，或用 --encoding 指定。",
        )
    # Windows writes GB2312 text with GBK's punctuation.
    if match.encoding == "gb2312":
        return decode(raw, path, "gb18030")
    return str(match), match.encoding


def _strict_first(match: CharsetMatch) -> list[bool]:
    # Tables look nothing like prose, so the library's own ranking takes a GBK file with one or two
    # Chinese words for Big5. The two strict encodings, which hardly fit by chance, go first.
    return [name not in match.could_be_from_charset for name in STRICT_ENCODINGS]


def unreadable(path: Path, error: OSError) -> InputError:
    """The refusal for a file that cannot be opened, with a similar name if it is missing."""
    if isinstance(error, FileNotFoundError):
        beside = [file.name for file in path.parent.glob("*.*")]
        hint = nearest(path.name, beside) if beside else ""
        return refusal(f"There is no file {path}. {hint}", f"找不到文件 {path}。{hint}")
    return refusal(f"Cannot read {path}: {error.strerror}.", f"无法读取 {path}：{error.strerror}。")


def readable(text: str) -> str:
    """Under an ASCII locale, Python keeps a Chinese argument or file name as raw bytes."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
