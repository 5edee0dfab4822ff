"""Puts figures into a PDF after its layout, so that drawing and typesetting can run side by side."""

import base64
import io
import struct
import time
from pathlib import Path
from typing import Any

from PIL import Image

from reportgen.writing.numbering import Numbered

PNG_SIGNATURE, CHUNK_FRAME = 8, 12
PATIENCE_SECONDS = 0.6


def placeholder(position: int) -> str:
    """A picture one pixel high, whose width says which figure it stands for."""
    file = io.BytesIO()
    Image.new("RGB", (position + 1, 1)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def fill_in(pdf: Any, document: Numbered, folder: Path) -> None:
    """A PNG's compressed data is valid in a PDF as it stands, which also spares encoding it again."""
    names, deadline = list(document.charts), time.monotonic() + PATIENCE_SECONDS
    for stream in pdf.objects:
        facts = getattr(stream, "extra", {})
        if (
            facts.get("Subtype") == "/Image"
            and facts["Height"] == 1
            and facts["Width"] <= len(names)
        ):
            png = _drawn(names[facts["Width"] - 1], document, folder, deadline)
            facts["Width"], facts["Height"] = struct.unpack_from("!II", png, PNG_SIGNATURE + 8)
            facts["DecodeParms"]["Columns"] = facts["Width"]
            stream.stream = [_image_data(png)]


def _drawn(name: str, document: Numbered, folder: Path, deadline: float) -> bytes:
    """A figure that is very late is drawn here: all workers might be waiting like this one."""
    path = folder / "figures" / f"{name}.png"
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    if path.exists():
        return path.read_bytes()
    from reportgen.figures.painter import encoded

    return encoded(document.charts[name], document.edition.look, [".png"])[0]


def _image_data(png: bytes) -> bytes:
    parts, at = [], PNG_SIGNATURE
    while at < len(png):
        size, kind = struct.unpack_from("!I4s", png, at)
        parts += [png[at + 8 : at + 8 + size]] if kind == b"IDAT" else []
        at += size + CHUNK_FRAME
    return b"".join(parts)
