"""Calls a function in a process of its own, held to limits on time and memory.

This is for native code that users' files steer. Only a process can be stopped at any moment, or
crash alone. Messages are bytes, never pickles.
"""

import os
import pkgutil
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Literal

# Memory fills at a few gigabytes a second, so a process passes its limit by tens of megabytes.
LOOK_SECONDS = 0.01


class Stopped(Exception):
    def __init__(self, why: Literal["time", "memory", "crash"]) -> None:
        super().__init__(why)
        self.why = why


class Confined:
    """The process ends at `stop()`, when this is dropped, or with the process that made it."""

    def __init__(self, function: Callable[[bytes], bytes]) -> None:
        # Imported here so that an export without a graph does not need it.
        import psutil

        self._line, theirs = Pipe()
        name = f"{function.__module__}:{function.__name__}"
        program = f"from {__name__} import serve; serve({name!r}, {theirs.fileno()})"
        variables = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", program],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | variables,
                # So that Ctrl-C leaves it to finish the request under way.
                start_new_session=True,
            )
        self.pid, self._parent = self._child.pid, os.getpid()
        self.stop = weakref.finalize(self, _stop, self._child, self._line, self._parent)
        self._watched, self._gone = psutil.Process(self.pid), psutil.NoSuchProcess

    @property
    def usable(self) -> bool:
        return self._parent == os.getpid() and self._child.poll() is None

    def resident(self) -> int:
        """Watched in place of a limit on addresses, which macOS does not enforce."""
        with suppress(self._gone):
            return self._watched.memory_info().rss
        return 0

    def call(self, message: bytes | memoryview, seconds: float, most_bytes: int) -> bytes:
        """One at a time."""
        try:
            self._line.send_bytes(b"%f" % max(seconds, 0.001))
            self._line.send_bytes(message)
            while not self._line.poll(LOOK_SECONDS):
                if self.resident() > most_bytes:
                    raise Stopped("memory")
            return self._line.recv_bytes()
        except (EOFError, OSError):
            self.stop()
            late = self._child.returncode == -signal.SIGALRM
            raise Stopped("time" if late else "crash") from None
        except BaseException:
            # Its answer may still come, and would be taken for the next caller's.
            self.stop()
            raise


def _stop(child: "subprocess.Popen[bytes]", line: Connection, parent: int) -> None:
    if os.getpid() == parent:  # A fork holds a copy of the handle, but the process is not its own.
        child.kill()
        child.communicate()
    line.close()


def serve(name: str, handle: int) -> None:
    """The confined process's whole program."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    function, line = pkgutil.resolve_name(name), Connection(handle)
    # Left unhandled, the alarm ends the process even in the middle of native code.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    with suppress(EOFError, ConnectionError):
        while True:
            signal.setitimer(signal.ITIMER_REAL, float(line.recv_bytes()))
            reply = function(line.recv_bytes())
            signal.setitimer(signal.ITIMER_REAL, 0)
            line.send_bytes(reply)


def _end_with_parent() -> None:
    """The parent holds the other end of standard input, which closes even if it is killed."""
    os.read(0, 1)
    os._exit(0)
