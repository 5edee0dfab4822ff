"""Keeps commands out of the parts of a document that reach LaTeX as they were written.

TeX has many ways to spell "read that file", so the commands that may pass are listed, not those
that may not.
"""

import re

from reportgen.document.pandoc import Node, attributes_of, node
from reportgen.document.portable_math import portable
from reportgen.errors import refusal

# Most symbols, such as \alpha and \le, come from latex2mathml's table.
COMMANDS = """
    frac dfrac tfrac cfrac genfrac binom dbinom tbinom over atop choose sqrt
    left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm
    text textrm textbf textit textsf texttt textup textnormal textsuperscript textsubscript emph
    mbox hbox fbox boxed operatorname mathop mathbin mathrel mathord mathopen mathclose mathpunct
    mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak mathscr mathnormal
    bm boldsymbol pmb rm bf it cal sf tt Bbb color textcolor LaTeX TeX
    displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits
    tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
    hat widehat tilde widetilde bar vec dot ddot dddot acute grave breve check mathring
    overline underline overbrace underbrace overrightarrow overleftarrow overleftrightarrow
    overset underset stackrel substack sideset xrightarrow xleftarrow cancel not
    quad qquad hspace vspace enspace thinspace medspace thickspace negthinspace space kern mkern
    phantom hphantom vphantom smash strut mathstrut hfill
    arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd hom inf ker lg lim liminf
    limsup ln log max min Pr sec sin sinh sup tan tanh argmax argmin mod bmod pmod pod
    hline cline multicolumn cr newline intertext tag notag nonumber label ref eqref
    ldots cdots vdots ddots iff implies impliedby colon backslash prime circ coloneqq
    varDelta varGamma varLambda varOmega varPhi varPi varPsi varSigma varTheta varUpsilon varXi
    alpha beta gamma delta eta lambda mu sigma Delta sum partial times in le ge cdot
    hdotsfor textcircled boldmath hskip rule raisebox buildrel root of vcenter nobreakspace
    aa AA ae AE oe OE ss o O l L i j c d b k r u v H S P textdegree textperthousand
"""
ENVIRONMENTS = """
    aligned alignedat array cases rcases gathered
    split subarray matrix bmatrix Bmatrix pmatrix smallmatrix vmatrix Vmatrix
"""
_COMMANDS = frozenset(COMMANDS.split())
_ENVIRONMENTS = frozenset(ENVIRONMENTS.split())
# A backslash takes the letters after it, or else one other character.
TOKEN = re.compile(r"\\(begin|end)\s*\{([A-Za-z]+)\*?\}|\\([A-Za-z]+)|\\.|[{}]", re.DOTALL)
ESCAPE_OR_COMMENT = re.compile(r"\\.|%[^\n]*\n|%", re.DOTALL)
# The names of figures, sections and works end up in labels, identifiers and file names.
KEY = re.compile(r"[\w:.+-]+")
MOST_QUOTED_CHARACTERS = 80


def check_tex(tex: str) -> None:
    """Refuse LaTeX that has a command which is not listed, or groups that do not pair up."""
    # ^^5c is TeX's other way to write a backslash.
    if "^^" in tex:
        _refuse("^^", tex)
    opened: list[str] = []
    for token in TOKEN.finditer(tex):
        side, environment, name = token.groups()
        # \begin{input} would run \input.
        if environment and environment not in _ENVIRONMENTS:
            _refuse(token[0], tex)
        if name and name not in _COMMANDS and not _is_symbol(name):
            _refuse(token[0], tex)
        group = environment or "{"
        if token[0] == "{" or side == "begin":
            opened.append(group)
        elif token[0] == "}" or side == "end":
            if not opened or opened[-1] != group:
                _refuse_unpaired(tex)
            opened.pop()
    # A group that is left open would take in a code listing after it, and run that.
    if opened:
        _refuse_unpaired(tex)


def _without_comments(tex: str) -> str:
    """A % on the last line would hide the formula's end. It can only mean per cent."""

    def replaced(found: re.Match[str]) -> str:
        if found[0] == "%":
            return r"\%"
        return "\n" if found[0].startswith("%") else found[0]

    return ESCAPE_OR_COMMENT.sub(replaced, tex)


def _is_symbol(name: str) -> bool:
    from latex2mathml.symbols_parser import convert_symbol

    return convert_symbol(f"\\{name}") is not None


def _excerpt(tex: str) -> str:
    return " ".join(tex.split())[:MOST_QUOTED_CHARACTERS]


def _refuse(command: str, tex: str) -> None:
    shown = _excerpt(tex)
    raise refusal(
        f"“{shown}” uses {command}. Only LaTeX's usual commands for mathematics are allowed, so "
        "that a formula cannot read files. Check the spelling, or write a macro out in full.",
        f"“{shown}”中用到了 {command}。为防止公式读取文件，只允许常用的 LaTeX 数学命令。"
        "请检查拼写，或把自定义宏展开。",
    )


def _refuse_unpaired(tex: str) -> None:
    shown = _excerpt(tex)
    raise refusal(
        f"In “{shown}”, the braces or \\begin and \\end do not pair up.",
        f"“{shown}”中的花括号或 \\begin、\\end 不配对。",
    )


def checked_node(element: Node) -> Node:
    """A node of pandoc's tree, unless its formula or its key could do harm."""
    if element["t"] == "Math":
        mode, written = element["c"]
        tex = portable(_without_comments(written))
        check_tex(tex)
        return node("Math", [mode, tex])
    if element["t"] in ("Div", "Span", "Image"):
        key = attributes_of(element).pairs.get("key")
        if key is not None and not KEY.fullmatch(key):
            raise refusal(
                f"“{key}” cannot name a section, a figure or a work. Use letters, digits and -.",
                f"“{key}”不能用作章节、图表或文献的名称，请只使用文字、数字和 -。",
            )
    return element
