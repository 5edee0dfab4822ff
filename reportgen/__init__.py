"""Turns a table into a Chinese or English modelling paper."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.api import Results, analyze, from_model, load, render
    from reportgen.batching import batch
    from reportgen.errors import InputError, OutputError, ReportgenError

__all__ = [
    "InputError",
    "OutputError",
    "ReportgenError",
    "Results",
    "analyze",
    "batch",
    "from_model",
    "load",
    "render",
]


def __getattr__(name: str) -> Any:
    """The names are imported on first use, which keeps `reportgen --help` quick."""
    import importlib

    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("reportgen")
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute '{name}'")
    if name.endswith("Error"):
        home = "errors"
    elif name == "batch":
        home = "batching"
    else:
        home = "api"
    return getattr(importlib.import_module(f"reportgen.{home}"), name)


def __dir__() -> list[str]:
    return __all__
