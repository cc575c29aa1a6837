"""The whole product, started as an operator starts it, on loopback and in a temporary folder."""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("mlrounds"))
ROOT = Path(__file__).parents[1]


def wait_for(condition, seconds=120, every=0.02):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(every)
    return value


def free_ports():
    """The first of two in a row, below the range that the system hands to clients."""
    while True:
        port = random.SystemRandom().randrange(20_000, 30_000, 2)
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 1)),
        ):
            return port


def clean_environment(data_dir, **variables):
    """The shell's, without anything that could point at a real site."""
    ours = ("MLROUNDS_", "DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return {**kept, "MLROUNDS_DATA_DIR": str(data_dir), **variables}


class Stack:
    def __init__(self, folder, *flags, data_dir=None, **variables):
        self.folder, self.flags = Path(folder), flags
        self.data_dir = data_dir or self.folder / "data"
        self.env = clean_environment(self.data_dir, **variables)
        self.port = free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        self.predict_url = f"http://127.0.0.1:{self.port + 1}"
        self.process = None

    @property
    def output(self):
        """All that the latest start has printed."""
        return (self.folder / "output.txt").read_text(encoding="utf-8")

    @property
    def processes(self):
        up = psutil.Process(self.process.pid)
        return [up, *up.children(recursive=True)]

    def started_with(self, argument):
        found = []
        for process in self.processes:
            # A short-lived one may have ended since it was listed.
            with suppress(psutil.NoSuchProcess):
                if argument in process.cmdline():
                    found.append(process)
        return found

    def start(self):
        """Returns once both servers answer."""
        with (self.folder / "output.txt").open("wb") as output:
            self.process = subprocess.Popen(
                [COMMAND, "up", "--port", str(self.port), *self.flags],
                env=self.env,
                cwd=self.folder,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        self._wait_for(lambda: "is ready at" in self.output)

    def wait_for_worker(self):
        self._wait_for(lambda: any(self.data_dir.glob("worker-*.pulse")))

    def _wait_for(self, condition):
        wait_for(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    def stop(self):
        if self.process is None or self.process.poll() is not None:
            return
        self.process.terminate()
        try:
            self.process.wait(40)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            raise

    def run(self, *arguments):
        """Another `mlrounds` command on the same data."""
        return subprocess.run(
            [COMMAND, *arguments],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def script(self, module, *arguments):
        """Starts one of this checkout's modules with the site's settings, and pipes to it."""
        return subprocess.Popen(
            [sys.executable, "-m", module, *map(str, arguments)],
            env=self.env | {"DJANGO_SETTINGS_MODULE": "config.settings.site"},
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def printed_by(self, module, *arguments):
        """The JSON that a script prints."""
        script = self.script(module, *arguments)
        printed, _ = script.communicate()
        assert script.returncode == 0, f"{module} failed"
        return json.loads(printed)

    def add_user(self, email, *flags):
        """Its password and API token."""
        added = self.run("adduser", email, "--new-password", *flags)
        assert added.returncode == 0, added.stderr
        lines = added.stdout.splitlines()
        password = next(line for line in lines if line.startswith("Password:")).split()[-1]
        return password, lines[-1]


@contextmanager
def running_stack(*flags, demo=False, **variables):
    """`flags` go to `mlrounds up`, and `variables` into its environment."""
    with tempfile.TemporaryDirectory(prefix="mlrounds-stack-") as folder:
        stack = Stack(folder, *flags, *([] if demo else ["--no-demo"]), **variables)
        try:
            stack.start()
            stack.wait_for_worker()
            yield stack
        except BaseException:
            print(stack.output, file=sys.stderr)
            raise
        finally:
            stack.stop()


def gone(process):
    """Whether a psutil process has ended, even if nobody has collected its status yet."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
