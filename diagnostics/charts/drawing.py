"""Draws charts in a process of its own, which is this file run as a script.

vl-convert holds Python's global lock while it draws, so in the site's process every other request
would stand still for each chart.
"""

import json
import signal
import subprocess
import sys
import threading
from functools import cache

# The process holds 80 MiB, and takes half a second to start again.
IDLE_SECONDS = 60.0

_one_at_a_time = threading.Lock()
_timers: list[threading.Timer] = []


def draw(spec: str, config: object) -> str:
    with _one_at_a_time:
        if _drawer().poll() is not None:
            _drawer.cache_clear()
        drawer = _drawer()
        _end_when_idle(drawer)
        assert drawer.stdin and drawer.stdout
        print(json.dumps([spec, config]), file=drawer.stdin, flush=True)
        if not (answer := drawer.stdout.readline()):
            # Its own error is in the log. The next chart starts another.
            raise RuntimeError(f"The process that draws charts ended with status {drawer.wait()}.")
    return str(json.loads(answer))


def _end_when_idle(drawer: subprocess.Popen[str]) -> None:
    def end() -> None:
        with _one_at_a_time:
            if timer in _timers:
                drawer.kill()
                drawer.wait()

    while _timers:
        _timers.pop().cancel()
    _timers.append(timer := threading.Timer(IDLE_SECONDS, end))
    timer.daemon = True
    timer.start()


@cache
def _drawer() -> subprocess.Popen[str]:
    command = [sys.executable, "-P", __file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _serve() -> None:
    """Ends with its parent, whose end of the pipe the system then closes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    import vl_convert

    for line in sys.stdin:
        spec, config = json.loads(line)
        svg = vl_convert.vegalite_to_svg(spec, config=config, allowed_base_urls=[])
        print(json.dumps(svg), flush=True)


if __name__ == "__main__":
    _serve()
