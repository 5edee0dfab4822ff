"""A team's picture without the names that cameras and editors write into it."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from reportgen.errors import refusal

# All that bears on how the picture looks.
KEPT_INFO = ("transparency", "icc_profile")
JPEG_QUALITY = 95


def anonymous_picture(file: Path) -> tuple[str, bytes]:
    """The suffix and the content of the picture, turned upright and without its metadata."""
    content = io.BytesIO()
    try:
        with Image.open(file, formats=["PNG", "JPEG"]) as image:
            image.load()
            upright = ImageOps.exif_transpose(image)
            kept = {name: image.info[name] for name in KEPT_INFO if name in image.info}
            upright.info = {}
            if image.format == "PNG":
                upright.save(content, "PNG", **kept)
                return ".png", content.getvalue()
            upright.save(content, "JPEG", quality=JPEG_QUALITY, subsampling=0, **kept)
            return ".jpg", content.getvalue()
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise refusal(
            f"{file.name} is not a whole PNG or JPEG picture, nor a CSV table. Save it as one.",
            f"{file.name} 不是完整的 PNG、JPEG 图片或 CSV 表格，请另存为这些格式。",
        ) from error
