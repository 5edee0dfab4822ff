"""Respells the LaTeX that teams commonly write in the forms that all four formats can set."""

import re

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


def portable(tex: str) -> str:
    tex = re.sub(r"\\(?:tag\*?|label)\s*\{[^{}]*\}", "", tex)
    tex = re.sub(r"\\(begin|end)\s*\{([a-z]+)\*?\}", _environment, tex)
    tex = re.sub(
        rf"(?<!\\)\{{\s*\\({'|'.join(OLD_FONTS)})(?![A-Za-z])\s*({GROUP})\}}",
        lambda own: f"{{\\{OLD_FONTS[own[1]]}{{{own[2]}}}}}",
        tex,
    )
    tex = re.sub(r"(?<!\\)\{([^{}]*)\\over(?![A-Za-z])([^{}]*)\}", r"{\\frac{\1}{\2}}", tex)
    tex = re.sub(r"\\(?:([A-Za-z]+)|.)", _command, tex)
    return re.sub(r"\n\s*\n", "\n", tex).strip()


def _command(found: re.Match[str]) -> str:
    return COMMANDS.get(found[1], found[0])


def _environment(found: re.Match[str]) -> str:
    side, name = found.groups()
    if name not in ENVIRONMENTS:
        return found[0]
    return f"\\{side}{{{ENVIRONMENTS[name]}}}" if ENVIRONMENTS[name] else ""
