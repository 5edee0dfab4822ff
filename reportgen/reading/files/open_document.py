"""The merged cells of an .ods file, which the workbook reader does not report."""

import io
import zipfile
from xml.etree.ElementTree import Element, fromstring

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_spreadsheet(raw: bytes) -> bool:
    return b"opendocument.spreadsheet" in raw[:200] or (
        b"content.xml" in raw[-4000:] and b"xl/" not in raw[-4000:]
    )


def merged_ranges(raw: bytes, sheet: str) -> list[tuple[int, int, int, int]]:
    """Top, left, bottom and right, from 0."""
    content = zipfile.ZipFile(io.BytesIO(raw)).read("content.xml")
    if b"-spanned=" not in content:
        return []
    tables = fromstring(content).iter(f"{TABLE}table")
    table = next(own for own in tables if own.get(f"{TABLE}name") == sheet)
    ranges, top = [], 0
    for row in table.iter(f"{TABLE}table-row"):
        left = 0
        for cell in row:
            down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
            if down > 1 or across > 1:
                ranges.append((top, left, top + down - 1, left + across - 1))
            left += _count(cell, "columns-repeated")
        top += _count(row, "rows-repeated")
    return ranges


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))
