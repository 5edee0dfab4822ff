"""Takes Titanic to all four formats in both languages, through the installed command.

python titanic.py FILE ENGINE      ENGINE is the PDF engine that this machine should choose
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import docx
import pypdfium2

data, engine = Path(sys.argv[1]), sys.argv[2]
if not data.exists():
    print("Skipped: the shared tables are not here.")
    sys.exit()
with tempfile.TemporaryDirectory() as folder:
    command = ["run", data.resolve(), "--target", "Survived", "--lang", "zh,en", "-o", "out"]
    printed = subprocess.check_output([sys.executable, "-m", "reportgen", *command], cwd=folder)
    assert f"paper.pdf ({engine})".encode() in printed, printed
    for language, word in (("zh", "关键词"), ("en", "Keywords")):
        paper = Path(folder, "out", language, "paper")
        with pypdfium2.PdfDocument(paper.with_suffix(".pdf").read_bytes()) as pdf:
            page = pdf[0]
            texts = [page.get_textpage().get_text_bounded()]
            letters = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
            fonts = {letter.get_font().get_base_name() for letter in letters}
        texts.append("".join(docx.Document(paper.with_suffix(".docx")).element.itertext()))
        texts += [paper.with_suffix(own).read_text(encoding="utf-8") for own in (".md", ".tex")]
        assert all(word in text for text in texts)
        # WeasyPrint embeds the bundled fonts under the style sheet's names.
        bundled = ("Latin", "Song", "Hei", "Signs", "Noto", "STIX", "NewCM", "DejaVu")
        assert all(any(name in font for name in bundled) for font in fonts), fonts
print(f"Titanic: four formats, two languages, {engine}.")
