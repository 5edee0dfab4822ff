"""Sets a Word file's styles, heading numbers and page from the style's values."""

from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt

from reportgen.document.columns import is_short
from reportgen.document.edition import Edition
from reportgen.export.shells import render_shell

# The id of the list that numbers the headings.
HEADING_NUMBERS = 900
MOST_TITLE_CHARACTERS = 255
HEADER_DISTANCE = Mm(13)
SPACE_AFTER_TABLE = Pt(9)
# Word insists on the order of its settings.
SETTINGS_AFTER_COMPAT = (
    "w:docVars",
    "w:rsids",
    "m:mathPr",
    "w:attachedSchema",
    "w:themeFontLang",
    "w:clrSchemeMapping",
    "w:shapeDefaults",
    "w:decimalSymbol",
    "w:listSeparator",
)


def field_runs(instruction: str, shown: str) -> str:
    """The XML of a field such as PAGE, which reads `shown` until Word updates it."""
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return _field_mark("begin") + code + _field_mark("separate") + _run(shown) + _field_mark("end")


def _field_mark(kind: str) -> str:
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def _run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def finish(path: Path, edition: Edition, title: str, header: list[str], restyle: bool) -> None:
    """With the user's own reference document, its styles and its page stand."""
    document = docx.Document(str(path))
    shell = parse_xml(render_shell(edition, "word.xml.j2", {"numbers": HEADING_NUMBERS}, xml=True))
    _merge_styles(document, shell.findall(qn("w:style")), restyle)
    _number_headings(document, shell.find(qn("w:abstractNum")))
    if restyle:
        _set_page(document.sections[0], edition, header)
    for table in document.tables:
        _set_table(table)
    _leave_compatibility_mode(document.settings.element)
    properties = document.core_properties
    properties.author = ""
    properties.last_modified_by = ""
    properties.title = title[:MOST_TITLE_CHARACTERS]
    document.save(str(path))


def _leave_compatibility_mode(settings: Any) -> None:
    """Word takes a file that names no version for one of Word 2007, and disables features."""
    compat = settings.find(qn("w:compat"))
    if compat is None:
        compat = parse_xml(f"<w:compat {nsdecls('w')}/>")
        settings.insert_element_before(compat, *SETTINGS_AFTER_COMPAT)
    for setting in compat.findall(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            compat.remove(setting)
    mode = 'w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"'
    compat.append(parse_xml(f"<w:compatSetting {nsdecls('w')} {mode}/>"))


def _merge_styles(document: Any, our_styles: list[Any], restyle: bool) -> None:
    styles = document.styles.element
    for style in our_styles:
        old = styles.get_by_id(style.styleId)
        if old is None:
            styles.append(style)
        elif restyle or _is_bare(old):
            styles.remove(old)
            styles.append(style)


def _is_bare(style: Any) -> bool:
    """pandoc adds a bare style for each name that the reference document lacks."""
    if style.pPr is not None or style.rPr is not None:
        return False
    return style.type == WD_STYLE_TYPE.PARAGRAPH and style.styleId != "Normal"


def _number_headings(document: Any, levels: Any) -> None:
    numbering = document.part.numbering_part.element
    numbering.insert(0, levels)
    link = f'<w:abstractNumId w:val="{HEADING_NUMBERS}"/>'
    numbering.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="{HEADING_NUMBERS}">{link}</w:num>'))


def _set_page(section: Any, edition: Edition, header: list[str]) -> None:
    page = edition.style["page"]
    section.page_width = Mm(page["width"])
    section.page_height = Mm(page["height"])
    for side in ("top", "bottom", "left", "right"):
        setattr(section, f"{side}_margin", Mm(page[side]))
    section.header_distance = section.footer_distance = HEADER_DISTANCE
    section.gutter = 0
    number = field_runs("PAGE", "1")
    if page["header"]:
        team, before, between, after = map(_run, map(escape, header))
        total = field_runs("NUMPAGES", "1")
        runs = f"{team}<w:r><w:tab/></w:r>{before}{number}{between}{total}{after}"
        _fill(section.header, "Header", runs)
    else:
        _fill(section.footer, "Footer", number)


def _fill(margin: Any, style: str, runs: str) -> None:
    old = margin.paragraphs[0]._p
    new = parse_xml(f'<w:p {nsdecls("w")}><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>')
    old.getparent().replace(old, new)


def _set_table(table: Any) -> None:
    """Rows do not split, a short table stays on one page, and cells get their own text style."""
    rows = table._tbl.tr_lst
    last = len(rows) - 1
    is_layout = table._tbl.tblPr.style == "Layout"
    text_style = "LayoutText" if is_layout else "TableText"
    short = is_short(len(rows) - 1, " | ".join(cell.text for cell in table._cells))
    table.alignment = WD_TABLE_ALIGNMENT.CENTER
    for position, row in enumerate(rows):
        row.get_or_add_trPr().insert(0, parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        # A long table may break, but leaves no single row alone at either end.
        keeps_with_next = position < last and (short or position in (0, 1, last - 1))
        for paragraph in row.iter(qn("w:p")):
            paragraph.style = text_style
            paragraph.get_or_add_pPr().keepNext_val = keeps_with_next or None
    following = next(table._tbl.itersiblings(qn("w:p")), None)
    if not is_layout and following is not None:
        following.get_or_add_pPr().spacing_before = SPACE_AFTER_TABLE
