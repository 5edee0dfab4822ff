"""The merged cells of an .ods file, which the workbook reader does not report."""

import io
import zipfile
from xml.etree.ElementTree import Element, fromstring

from reportgen.reading.files.grid import MergedRange

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_spreadsheet(raw: bytes) -> bool:
    """Whether a zip file is an .ods: by its declared type, or else by its list of members."""
    if b"opendocument.spreadsheet" in raw[:200]:
        return True
    members = raw[-4000:]
    return b"content.xml" in members and b"xl/" not in members


def merged_ranges(raw: bytes, sheet: str) -> list[MergedRange]:
    """The ranges of this sheet whose cells span several rows or columns."""
    content = zipfile.ZipFile(io.BytesIO(raw)).read("content.xml")
    if b"-spanned=" not in content:
        return []
    tables = fromstring(content).iter(f"{TABLE}table")
    table = next(table for table in tables if table.get(f"{TABLE}name") == sheet)
    ranges = []
    top = 0
    for row in table.iter(f"{TABLE}table-row"):
        left = 0
        for cell in row:
            down = _count(cell, "rows-spanned")
            across = _count(cell, "columns-spanned")
            if down > 1 or across > 1:
                ranges.append((top, left, top + down - 1, left + across - 1))
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")
    return ranges


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
