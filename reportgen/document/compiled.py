"""Keeps compiled templates, since compiling them all takes half a second of every run."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from reportgen.document.library import BUILT_IN

# These files decide what a template is compiled to.
COMPILING_MODULES = ("sandbox.py", "filters.py")


class CompiledTemplates(jinja2.BytecodeCache):
    """In memory, and for later runs in Jinja's own cache in the user's temporary folder."""

    def __init__(self, file_pattern: str) -> None:
        self._code: dict[tuple[str, str], Any] = {}
        self._disk = None
        # Jinja refuses a folder that other users could write to.
        with suppress(OSError, RuntimeError):
            self._disk = jinja2.FileSystemBytecodeCache(pattern=file_pattern)

    def load_bytecode(self, bucket: Any) -> None:
        """Give Jinja the code that it compiled from the same source before, if any."""
        bucket.code = self._code.get((bucket.key, bucket.checksum))
        if bucket.code is None and self._disk:
            with suppress(OSError):
                self._disk.load_bytecode(bucket)
            self._code[bucket.key, bucket.checksum] = bucket.code

    def dump_bytecode(self, bucket: Any) -> None:
        """Keep the code that Jinja has just compiled. A team's own text is not left on the disk."""
        self._code[bucket.key, bucket.checksum] = bucket.code
        if self._disk and Path(bucket.code.co_filename).is_relative_to(BUILT_IN):
            with suppress(OSError):
                self._disk.dump_bytecode(bucket)


@cache
def compiled_templates(environment: str, autoescape: bool) -> CompiledTemplates:
    """Each kind of environment, and each version of it, compiles a template differently."""
    sources = [Path(__file__).with_name(name).read_bytes() for name in COMPILING_MODULES]
    version = repr((environment, autoescape, jinja2.__version__, sources))
    return CompiledTemplates(
        f"reportgen-{hashlib.sha256(version.encode()).hexdigest()[:12]}-%s.cache"
    )
