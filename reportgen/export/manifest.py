"""What an output folder remembers of its files.

The folder may come from another team, so the names in here are checked like any other input.
"""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from reportgen.document.library import BUILT_IN
from reportgen.file_names import checked_relative

PRIVATE = ".reportgen"
MANIFEST = f"{PRIVATE}/manifest.json"
RelativeName = Annotated[str, AfterValidator(checked_relative)]


class Manifest(BaseModel):
    """Tells our untouched files from the user's, and current files from stale ones."""

    model_config = ConfigDict(defer_build=True)

    stamp: str | dict[str, str] | None = None
    """What a batch made the files from."""
    files: dict[RelativeName, str] = {}
    """The digest of each file that we wrote."""
    papers: dict[RelativeName, str] = {}
    """For each document and archive, the digest of the results that it shows."""
    figures: dict[RelativeName, str] = {}
    """For each figure, the digest of its description."""
    templates: str | None = None
    """The user's template folder in the last run."""


def read_manifest(folder: Path) -> Manifest:
    """Without a sound manifest every file counts as the user's, which loses nothing."""
    try:
        return Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except OSError, ValueError:
        return Manifest()


def remembered_templates(folder: Path) -> Path | None:
    """The template folder of the last run, for as long as it exists."""
    name = read_manifest(folder).templates
    if name is None or not Path(name).is_absolute() or not Path(name).is_dir():
        return None
    templates = Path(name)
    here = folder.resolve()
    if templates != templates.resolve():
        return None
    # No run of ours writes among the templates themselves. That is how another team's folder would
    # bring its own, and have them read its neighbours.
    for holder in (here, *here.parents):
        if holder.parent != templates:
            continue
        if (holder / "terms.toml").exists() or (BUILT_IN / holder.name).is_dir():
            return None
    return templates
