"""Puts a script's comments and docstrings into the paper's language, from LANG/comments.toml."""

import io
import re
import tokenize
from collections.abc import Iterator, Mapping

# A translation may come from another team, and must not end the comment that holds it.
UNSAFE = re.compile(r'["\\\x00-\x1f]')


def comments_in(script: str) -> Iterator[tuple[tokenize.TokenInfo, str]]:
    """Each comment and docstring, with its text on one line."""
    starts_statement = True
    for token in tokenize.generate_tokens(io.StringIO(script).readline):
        if token.type == tokenize.COMMENT:
            yield token, token.string.removeprefix("#").strip()
            continue
        if starts_statement and token.type == tokenize.STRING and token.string.startswith('"""'):
            yield token, " ".join(token.string.strip('"').split())
        if token.type != tokenize.NL:
            starts_statement = token.type in (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def translated(script: str, translations: Mapping[str, str]) -> str:
    """A comment without a translation stays as it is."""
    if not translations:
        return script
    lines = script.split("\n")
    for token, text in reversed(list(comments_in(script))):
        if text not in translations:
            continue
        (first, start), (last, end) = token.start, token.end
        parts = [UNSAFE.sub(" ", line) for line in str(translations[text]).split("\n")]
        if token.type == tokenize.COMMENT:
            new = "# " + " ".join(parts)
        else:
            new = '"""' + ("\n" + " " * start).join(parts) + '"""'
        lines[first - 1 : last] = [lines[first - 1][:start] + new + lines[last - 1][end:]]
    return "\n".join(lines)
