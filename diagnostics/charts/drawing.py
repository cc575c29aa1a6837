"""Draws charts in a process of its own.

vl-convert holds Python's global lock while it draws, so in the site's process every other request
would stand still for each chart.
"""

import json
import threading
from functools import cache

from diagnostics import limits
from diagnostics.confinement import Confined

# The process holds 80 MiB, and takes half a second to start again.
IDLE_SECONDS = 60.0
MOST_SECONDS, MOST_BYTES = 60.0, limits.GB

_one_at_a_time = threading.Lock()
_timers: list[threading.Timer] = []


def draw(spec: str, config: object) -> str:
    """Raises `Stopped` if the process ends. Its own error is then in the log."""
    with _one_at_a_time:
        if not _drawer().usable:
            _drawer.cache_clear()
        _end_when_idle(drawer := _drawer())
        return drawer.call(json.dumps([spec, config]).encode(), MOST_SECONDS, MOST_BYTES).decode()


def _end_when_idle(drawer: Confined) -> None:
    def end() -> None:
        with _one_at_a_time:
            if timer in _timers:
                drawer.stop()

    while _timers:
        _timers.pop().cancel()
    _timers.append(timer := threading.Timer(IDLE_SECONDS, end))
    timer.daemon = True
    timer.start()


@cache
def _drawer() -> Confined:
    return Confined(_svg)


def _svg(message: bytes) -> bytes:
    import vl_convert

    spec, config = json.loads(message)
    return vl_convert.vegalite_to_svg(spec, config=config, allowed_base_urls=[]).encode()
