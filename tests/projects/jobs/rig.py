"""A real worker, and a stand-in for the site that queues its jobs."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil

from tests.stack import COMMAND, clean_environment, wait_for

ROOT = Path(__file__).parents[3]
MEMORY_MB = 600


class Rig:
    def __init__(self, folder, redis=None, **variables):
        self.folder, self.redis = folder, redis
        self.env = clean_environment(
            folder,
            PYTHONPATH=str(ROOT),
            DJANGO_SETTINGS_MODULE="config.settings.site",
            MLROUNDS_JOB_MEMORY_MB=str(MEMORY_MB),
            MLROUNDS_JOB_SILENCE_SECONDS="2",
            **variables,
        )
        self.worker = None
        self._desk = subprocess.Popen(
            [sys.executable, "-m", "tests.projects.jobs.desk"],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.ask("publish", 0)

    def ask(self, *request):
        print(json.dumps(request), file=self._desk.stdin, flush=True)
        return json.loads(self._desk.stdout.readline())

    def start_worker(self, **variables):
        """Unless one is running."""
        if self.worker is None or self.worker.poll() is not None:
            self.worker = subprocess.Popen([COMMAND, "serve", "worker"], env=self.env | variables)

    def stop_worker(self):
        if self.worker is not None:
            self.worker.terminate()
            self.worker.wait(60)

    def queue(self, kind):
        return self.ask("queue", kind)[0]

    def look(self, job):
        row = self.ask("look", job)
        return SimpleNamespace(results=len(row.pop("project__about")), **row)

    def ended(self, job):
        wait_for(lambda: self.look(job).status not in ("queued", "running"), every=0.005)
        return self.look(job)

    def holding(self, job):
        """The process and temporary file of a "hold" job, once it runs."""
        pid, scrap = wait_for(lambda: self.look(job).stage).split(maxsplit=1)
        return psutil.Process(int(pid)), Path(scrap)

    def let_go(self, job):
        (self.folder / f"go-{self.look(job).project}").touch()

    def close(self):
        self.stop_worker()
        self._desk.communicate()
