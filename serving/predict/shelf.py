"""The predictors held in memory: each loaded when first asked for, and all within one budget."""

import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.core.files.storage import default_storage

from diagnostics import limits
from diagnostics.errors import Refused
from diagnostics.predictor import Predictor
from serving.predict.routes import Route

RETRY_SECONDS = 5.0
# Most models load within this, and so take over in the refresh that first sees them.
QUICK_LOAD_SECONDS = 0.2

log = logging.getLogger(__name__)


def largest_model() -> int:
    """Half the budget, so that no model empties the shelf, and two versions fit side by side."""
    return int(settings.PREDICT_MEMORY_MB * limits.MB // 2)


@dataclass(eq=False)
class _Place:
    size: int
    predictor: Predictor | None = None
    used: float = 0.0
    retry_at: float = 0.0
    # A lock for each file, so that a slow load holds up only its own callers.
    loading: threading.Lock = field(default_factory=threading.Lock)


class Shelf:
    def __init__(self) -> None:
        self._places: dict[str, _Place] = {}
        self._answering: Mapping[str, Route] = {}

    def get(self, route: Route) -> Predictor | None:
        """None while it cannot be loaded."""
        place = self._places.get(route.predictor) or self._place(route)
        place.used = time.monotonic()
        return place.predictor or self._fill(place, route.predictor)

    def holds(self, route: Route) -> bool:
        place = self._places.get(route.predictor)
        return place is not None and place.predictor is not None

    def follow(self, wanted: Mapping[str, Route]) -> Mapping[str, Route]:
        """The routes to answer by: a version in use stays until its successor is loaded."""
        before = self._answering
        changing = [
            new
            for slug, new in wanted.items()
            if slug in before and self.holds(before[slug]) and not (new.stopped or self.holds(new))
        ]
        self._load_aside(changing)
        waiting = {
            it.slug: _with_model(it, before[it.slug]) for it in changing if not self.holds(it)
        }
        self._answering = {**wanted, **waiting}
        needed = {it.predictor for it in (*wanted.values(), *waiting.values()) if not it.stopped}
        for name in set(self._places) - needed:
            del self._places[name]
        return self._answering

    def _place(self, route: Route) -> _Place:
        return self._places.setdefault(route.predictor, _Place(route.memory_bytes))

    def _load_aside(self, routes: list[Route]) -> None:
        idle = [route for route in routes if not self._place(route).loading.locked()]
        loads = [threading.Thread(target=self.get, args=[route], daemon=True) for route in idle]
        for load in loads:
            load.start()
        deadline = time.monotonic() + QUICK_LOAD_SECONDS
        for load in loads:
            load.join(max(deadline - time.monotonic(), 0))

    def _fill(self, place: _Place, name: str) -> Predictor | None:
        with place.loading:
            if (predictor := place.predictor) or time.monotonic() < place.retry_at:
                return predictor
            if place.size > largest_model():
                log.error("The predictor %s needs over half of MLROUNDS_PREDICT_MEMORY_MB.", name)
            else:
                # A file that has failed before must load first, or each retry would evict others.
                if not place.retry_at:
                    self._make_room(place)
                predictor = _load(name)
            if predictor:
                self._make_room(place)
            place.predictor, place.used = predictor, time.monotonic()
            place.retry_at = 0 if predictor else place.used + RETRY_SECONDS
            return predictor

    def _make_room(self, newcomer: _Place) -> None:
        """The least recently used go first. A request under way keeps its own reference."""
        held = [place for place in list(self._places.values()) if place.predictor]
        over = newcomer.size + sum(it.size for it in held) - settings.PREDICT_MEMORY_MB * limits.MB
        for place in sorted(held, key=lambda place: place.used):
            if over <= 0:
                return
            place.predictor, over = None, over - place.size


def _with_model(route: Route, old: Route) -> Route:
    return replace(
        route,
        version_id=old.version_id,
        version=old.version,
        predictor=old.predictor,
        memory_bytes=old.memory_bytes,
    )


def _load(name: str) -> Predictor | None:
    try:
        with default_storage.open(name) as file:
            predictor = Predictor.load(file)
        # Some of a model is only built by its first prediction.
        with suppress(Refused):
            predictor.predict_rows([{column.name: None for column in predictor.inputs}])
    except Exception:  # Each storage backend raises its own kinds, and all mean the same here.
        log.exception("Cannot load the predictor %s", name)
        return None
    return predictor
