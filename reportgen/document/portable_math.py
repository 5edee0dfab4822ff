"""Respells the LaTeX that teams commonly write in the forms that all four formats can set."""

import re

from reportgen.language.fonts import CJK

COMMANDS = {
    "bm": r"\boldsymbol",
    "cfrac": r"\dfrac",
    "nicefrac": r"\tfrac",
    "sfrac": r"\tfrac",
    "Bbb": r"\mathbb",
    "mathds": r"\mathbf",
    "mathbbm": r"\mathbf",
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    "coloneqq": ":=",
    "degree": r"{}^{\circ}",
    "celsius": r"{}^{\circ}\mathrm{C}",
    "hdots": r"\ldots",
    "upmu": r"\mu",
    "lt": "<",
    "gt": ">",
    "lparen": "(",
    "rparen": ")",
    **dict.fromkeys(("nonumber", "notag", "allowbreak", "ensuremath", "mathclap"), ""),
}
# The paper numbers each displayed formula once, so the environments that number themselves go.
ENVIRONMENTS = {
    **dict.fromkeys(("align", "flalign", "eqnarray"), "aligned"),
    **dict.fromkeys(("gather", "multline"), "gathered"),
    **dict.fromkeys(("equation", "subequations"), ""),
    "dcases": "cases",
}
OLD_FONTS = {"rm": "mathrm", "bf": "mathbf", "it": "mathit", "cal": "mathcal", "sf": "mathsf"}
# Text in which braces nest once at most.
GROUP = r"(?:[^{}]|\{[^{}]*\})*"
TAG_OR_LABEL = re.compile(r"\\(?:tag\*?|label)\s*\{[^{}]*\}")
BEGIN_OR_END = re.compile(r"\\(begin|end)\s*\{([a-z]+)\*?\}")
# Such as {\rm d}.
OLD_FONT = re.compile(rf"(?<!\\)\{{\s*\\({'|'.join(OLD_FONTS)})(?![A-Za-z])\s*({GROUP})\}}")
# Such as {a \over b}.
OLD_FRACTION = re.compile(r"(?<!\\)\{([^{}]*)\\over(?![A-Za-z])([^{}]*)\}")
COMMAND = re.compile(r"\\(?:([A-Za-z]+)|.)")
BLANK_LINES = re.compile(r"\n\s*\n")
# Text is matched first, so that the Chinese inside it is left as it is.
TEXT_OR_CHINESE = re.compile(
    rf"\\(?:text(?!color|style)[a-z]*|mbox|hbox)\s*\{{{GROUP}\}}|(?P<chinese>(?:{CJK.pattern})+)"
)
STRUCTURE = re.compile(r"\\(?:begin|end)(?![A-Za-z])|\\.|[{}&]", re.DOTALL)


def portable(tex: str) -> str:
    """The same formula in commands that every format knows, and without a number of its own."""
    tex = TAG_OR_LABEL.sub("", tex)
    tex = BEGIN_OR_END.sub(_environment, tex)
    tex = OLD_FONT.sub(_font, tex)
    tex = OLD_FRACTION.sub(r"{\\frac{\1}{\2}}", tex)
    tex = COMMAND.sub(_command, tex)
    tex = TEXT_OR_CHINESE.sub(_chinese_as_text, tex)
    return _with_rows_enclosed(BLANK_LINES.sub("\n", tex).strip())


def _chinese_as_text(found: re.Match[str]) -> str:
    """XeLaTeX's fonts for mathematics have no Chinese."""
    return f"{{\\text{{{found[0]}}}}}" if found["chinese"] else found[0]


def _with_rows_enclosed(tex: str) -> str:
    """Typora breaks a line at any double backslash, but LaTeX only inside an environment."""
    depth = 0
    outermost = set()
    for token in STRUCTURE.findall(tex):
        if token in ("{", r"\begin"):
            depth += 1
        elif token in ("}", r"\end"):
            depth -= 1
        elif depth == 0:
            outermost.add(token)
    if "\\\\" not in outermost:
        return tex
    name = "aligned" if "&" in outermost else "gathered"
    rows = tex.removesuffix("\\\\")
    return f"\\begin{{{name}}}{{}}{rows} \\end{{{name}}}"


def _font(found: re.Match[str]) -> str:
    font, content = found.groups()
    return f"{{\\{OLD_FONTS[font]}{{{content}}}}}"


def _command(found: re.Match[str]) -> str:
    return COMMANDS.get(found[1], found[0])


def _environment(found: re.Match[str]) -> str:
    side, name = found.groups()
    if name not in ENVIRONMENTS:
        return found[0]
    if not ENVIRONMENTS[name]:
        return ""
    return f"\\{side}{{{ENVIRONMENTS[name]}}}"
