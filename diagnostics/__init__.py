"""The science of ML Rounds: arrays and frames in, frozen results out."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from diagnostics.diagnosis import diagnose
    from diagnostics.errors import Refused
    from diagnostics.forecasting import forecast

__all__ = ["Refused", "diagnose", "forecast"]

# Imported on first use: the prediction server lives here too, and must not pay for scikit-learn.
_HOMES = {"Refused": "errors", "diagnose": "diagnosis", "forecast": "forecasting"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'diagnostics' has no attribute {name!r}")
    if name == "diagnose":
        # OpenMP reads this as scikit-learn loads. Left to spin, its idle threads starve the fits
        # that run beside them.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    return getattr(import_module(f"diagnostics.{_HOMES[name]}"), name)
