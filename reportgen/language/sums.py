"""Sets a long sum as a displayed equation of several lines."""

from collections.abc import Iterable

# A line holds about so many printed characters.
LINE_CHARACTERS = 58
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def broken_sum(left: str, pieces: list[str], widths: Iterable[int]) -> str:
    """`pieces` are the summands in LaTeX, with their signs; `widths` count printed characters."""
    lines = [""]
    used = 0
    for piece, width in zip(pieces, widths, strict=True):
        if used and used + width > LINE_CHARACTERS:
            lines.append("")
            used = 0
        lines[-1] += f" {piece}"
        used += width + 1
    if len(lines) == 1:
        return f"{left} ={lines[0]}"
    # Not aligned, since LibreOffice prints the marks of alignment.
    body = r" \\".join(lines)
    return rf"\begin{{gathered}} {left} ={body} \end{{gathered}}"
