"""Python's garbage collector, tuned for processes that load Dagster or torch."""

import atexit
import gc
from functools import cache


@cache
def collect_garbage_rarely() -> None:
    """Sweeping the objects that those libraries load would take a fifth of a short command."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
