"""What the prediction server does once, before it forks, so that its workers share the result."""

import gc
import sys

import django
from django.urls import resolve

from diagnostics.predictor import warm_up

# DRF and Numba import these if they can, for features that no prediction uses.
_OPTIONAL = ("django.contrib.postgres", "markdown", "pygments", "requests", "scipy", "yaml")


def prepare() -> None:
    """Imports every view and compiles every loop."""
    hidden = [name for name in _OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        django.setup()
        resolve("/healthz")
        warm_up()
    finally:
        for name in hidden:
            del sys.modules[name]
    # The collector would otherwise walk all these objects, and copy the pages that workers share.
    gc.freeze()
