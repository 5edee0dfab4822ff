"""Settings for processes that are ours alone: the command line's, and the helpers."""

import gc
import os
import sys

SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def tune_this_process() -> None:
    """Set the interpreter up for a run's work. A caller's own process is left alone."""
    # The work is spread over processes, so the libraries need not start threads of their own.
    os.environ.update(SINGLE_THREADED)
    # Imports and typesetting make millions of objects that all stay.
    gc.set_threshold(200_000, 20, 100)
    # loky's threads, which hand tasks to helpers, should not wait long behind a running fit.
    sys.setswitchinterval(0.001)
