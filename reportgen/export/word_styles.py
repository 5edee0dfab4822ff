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

from reportgen.export.lowering import is_short
from reportgen.writing.edition import Edition
from reportgen.writing.sandbox import Sandbox, located

HEADING_NUMBERS = 900


def field_runs(instruction: str, shown: str) -> str:
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{own}"/></w:r>' for own in ("begin", "separate", "end")
    )
    code = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    return f"{begin}{code}{separate}{_run(shown)}{end}"


def _run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def finish(path: Path, edition: Edition, title: str, header: list[str], restyle: bool) -> None:
    """With the user's own reference document, its styles and its page stand."""
    document = docx.Document(str(path))
    own_styles, numbering = _shell(edition)
    _merge_styles(document, own_styles, restyle)
    _number_headings(document, numbering)
    if restyle:
        _set_page(document.sections[0], edition, header)
    for table in document.tables:
        _set_table(table)
    properties = document.core_properties
    properties.author, properties.last_modified_by, properties.title = "", "", title[:255]
    document.save(str(path))


def _shell(edition: Edition) -> tuple[list[Any], Any]:
    environment = Sandbox(edition.library, autoescape=True)
    with located(environment):
        template = environment.get_template(str(edition.style_file("word.xml.j2")))
        root = parse_xml(
            template.render(
                style=edition.style, terms=edition.terms.values, numbers=HEADING_NUMBERS
            )
        )
    return root.findall(qn("w:style")), root.find(qn("w:abstractNum"))


def _merge_styles(document: Any, own_styles: list[Any], restyle: bool) -> None:
    styles = document.styles.element
    for style in own_styles:
        old = styles.get_by_id(style.styleId)
        # pandoc adds a bare style for each name that the reference document lacks.
        if old is not None and (
            restyle
            or (
                old.pPr is None
                and old.rPr is None
                and old.type == WD_STYLE_TYPE.PARAGRAPH
                and old.styleId != "Normal"
            )
        ):
            styles.remove(old)
            old = None
        if old is None:
            styles.append(style)


def _number_headings(document: Any, levels: Any) -> None:
    numbering = document.part.numbering_part.element
    numbering.insert(0, levels)
    link = f'<w:abstractNumId w:val="{HEADING_NUMBERS}"/>'
    numbering.append(parse_xml(f'<w:num {nsdecls("w")} w:numId="{HEADING_NUMBERS}">{link}</w:num>'))


def _set_page(section: Any, edition: Edition, header: list[str]) -> None:
    page = edition.style["page"]
    section.page_width, section.page_height = Mm(page["width"]), Mm(page["height"])
    for side in ("top", "bottom", "left", "right"):
        setattr(section, f"{side}_margin", Mm(page[side]))
    section.header_distance = section.footer_distance = Mm(13)
    section.gutter = 0
    number = field_runs("PAGE", "1")
    if page["header"]:
        team, before, between, after = (_run(escape(part)) for part in header)
        runs = f"{team}<w:r><w:tab/></w:r>{before}{number}{between}{field_runs('NUMPAGES', '1')}{after}"
        _fill(section.header, "Header", runs)
    else:
        _fill(section.footer, "Footer", number)


def _fill(margin: Any, style: str, runs: str) -> None:
    old = margin.paragraphs[0]._p
    old.getparent().replace(
        old,
        parse_xml(f'<w:p {nsdecls("w")}><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'),
    )


def _set_table(table: Any) -> None:
    """Rows do not split, a short table stays on one page, and cells get their own text style."""
    rows, layout = table._tbl.tr_lst, table._tbl.tblPr.style == "Layout"
    short = is_short(len(rows) - 1, " | ".join(cell.text for cell in table._cells))
    table.alignment = WD_TABLE_ALIGNMENT.CENTER
    for at, row in enumerate(rows):
        row.get_or_add_trPr().insert(0, parse_xml(f"<w:cantSplit {nsdecls('w')}/>"))
        stays = at < len(rows) - 1 and (short or at in (0, 1, len(rows) - 2))
        for paragraph in row.iter(qn("w:p")):
            paragraph.style = "LayoutText" if layout else "TableText"
            paragraph.get_or_add_pPr().keepNext_val = stays or None
    following = next(table._tbl.itersiblings(qn("w:p")), None)
    if not layout and following is not None:
        following.get_or_add_pPr().spacing_before = Pt(9)
