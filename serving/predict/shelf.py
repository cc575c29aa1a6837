"""The predictors held in memory, each loaded when it is first asked for."""

import logging
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.core.files.storage import default_storage

from diagnostics.predictor import Predictor
from serving.predict.routes import Route

RETRY_SECONDS = 5.0

log = logging.getLogger(__name__)


@dataclass
class _Place:
    predictor: Predictor | None = None
    retry_at: float = 0.0
    # A lock for each file, so that a slow load holds up only its own callers.
    loading: threading.Lock = field(default_factory=threading.Lock)


class Shelf:
    def __init__(self) -> None:
        self._places: dict[str, _Place] = {}

    def get(self, name: str) -> Predictor | None:
        """The predictor stored under this name, or None while it cannot be loaded."""
        place = self._places.get(name) or self._places.setdefault(name, _Place())
        if place.predictor is None:
            with place.loading:
                if place.predictor is None and time.monotonic() >= place.retry_at:
                    place.predictor = _load(name)
                    place.retry_at = time.monotonic() + RETRY_SECONDS
        return place.predictor

    def keep_only(self, routes: Mapping[str, Route]) -> None:
        served = {route.predictor for route in routes.values() if not route.stopped}
        for name in set(self._places) - served:
            del self._places[name]


def _load(name: str) -> Predictor | None:
    try:
        with default_storage.open(name) as file:
            return Predictor.load(file)
    except Exception:  # Each storage backend raises its own kinds, and all mean the same here.
        log.exception("Cannot load the predictor %s", name)
        return None
