"""Settings for processes that are ours alone: the command line's, and the helpers."""

import gc
import os
import sys
import warnings
from typing import Any

SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def tune_this_process() -> None:
    # The work is spread over processes, so the libraries need not start threads of their own.
    os.environ.update(SINGLE_THREADED)
    # Imports and typesetting make millions of objects that all stay.
    gc.set_threshold(200_000, 20, 100)
    # The threads that hand tasks to helpers should not wait long behind a running fit.
    sys.setswitchinterval(0.001)
    warnings.showwarning = _show_warning


def _show_warning(message: Any, *place: Any, show: Any = warnings.showwarning, **more: Any) -> None:
    """scikit-learn empties the warning filters for a moment in every small job. Another thread
    that sees them so makes it complain, once per tree, and no filter can stop that."""
    if "should be used with `sklearn.utils.parallel.Parallel`" not in str(message):
        show(message, *place, **more)
